"""A run's events. They are numbered under the run's lock, so a reader never sees a gap."""

import json
from collections.abc import Sequence
from uuid import UUID

from assetpilot.domain.runs import Event, Run, with_deltas_joined
from assetpilot.store import old_copies
from assetpilot.store.transaction import Transaction


def append(tx: Transaction, run_id: UUID, events: Sequence[Event]) -> list[Event]:
    """Returns them with their ids."""
    if not events:
        return []
    # Not by RETURNING, since a tool's database role may add events and not read them.
    last = tx.value(
        """WITH counted AS (UPDATE runs SET last_event = last_event + :count WHERE id = :run RETURNING last_event),
           stored AS (
               INSERT INTO run_events
               SELECT :run, last_event - :count + place, name, CAST(data AS json)
               FROM counted, unnest(CAST(:names AS text[]), CAST(:data AS text[]))
                   WITH ORDINALITY AS added (name, data, place))
           SELECT last_event FROM counted""",
        run=run_id,
        count=len(events),
        names=[event.name for event in events],
        data=[json.dumps(event.data) for event in events],
    )
    return [Event(event.name, event.data, id) for id, event in enumerate(events, last - len(events) + 1)]


def after(tx: Transaction, run_id: UUID, last_seen: int, limit: int | None = 500) -> list[Event]:
    rows = tx.rows(
        "SELECT name, data, id FROM run_events WHERE run_id = :run AND id > :seen ORDER BY id LIMIT :limit",
        limit=limit,
        run=run_id,
        seen=last_seen,
    )
    if rows and rows[-1]["name"] == "done":
        # Imported here, since every tool's function loads this module, and none reads events.
        from assetpilot.store.runs.run_views import run_detail

        rows[-1]["data"]["unsupported"] = run_detail(tx, run_id).unsupported
    return [Event(**row) for row in rows]


def shown_after(tx: Transaction, run: Run, last_seen: int) -> list[Event]:
    """The next ones, without what has since been hidden. A secret may lie across two pieces of streamed text."""
    if old_copies.may_quote_secrets(tx, run.created_at):
        whole = with_deltas_joined(after(tx, run.id, 0, None))
        stored = [event.data for event in whole]
        if (shown := old_copies.without_secrets(tx, stored)) != stored:
            return [event._replace(data=data) for event, data in zip(whole, shown, strict=True) if event.id > last_seen]
    return after(tx, run.id, last_seen)
