"""A run's flags, worked out when it is read.

A stored flag could be a piece of an address or a secret, which an erasure that looks for the whole would miss.
"""

from collections.abc import Sequence
from uuid import UUID

from assetpilot.domain.grounding.citations import unsupported
from assetpilot.domain.grounding.given import Exchange
from assetpilot.store.runs import run_steps
from assetpilot.store.secrecy import hidden_since
from assetpilot.store.transaction import Row, Transaction


def unsupported_in(tx: Transaction, run_id: UUID, answer: str) -> list[str]:
    """Most answers rest on their own run, and then no earlier run is read."""
    own = _exchanges(tx, tx.rows("SELECT id, opening, created_at FROM runs WHERE id = :id", id=run_id))
    if not (cited := unsupported(answer, own)):
        return []
    # Each mode has a history of its own, so a replay's results support no live answer.
    earlier = tx.rows(
        """SELECT r.id, r.opening, r.created_at FROM runs r JOIN runs this USING (conversation_id, mode)
           WHERE this.id = :id AND r.position < this.position ORDER BY r.position""",
        id=run_id,
    )
    return unsupported(answer, [*_exchanges(tx, earlier), *own]) if earlier else cited


def _exchanges(tx: Transaction, runs: Sequence[Row]) -> list[Exchange]:
    """Without hidden secrets, or the absence of a flag would confirm a guess at one."""
    steps, since = run_steps.of_runs(tx, (run["id"] for run in runs)), hidden_since(tx)
    exchanges = []
    for run in runs:
        opening, own_steps = run["opening"], steps[run["id"]]
        if run["created_at"] < since:
            opening, own_steps = run_steps.without_secrets(tx, opening, own_steps)
        exchanges.append(Exchange(opening, own_steps))
    return exchanges
