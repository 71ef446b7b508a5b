"""Tokens and money, per attempt at a model turn: an attempt that fails is paid for too."""

from datetime import date
from uuid import UUID

from assetpilot.domain.runs import Usage
from assetpilot.store.transaction import Transaction

_COUNTS = list(Usage.model_fields)


def record(
    tx: Transaction, run_id: UUID, step: int, attempt: int, usage: Usage, microdollars: int, billed_on: date | None
) -> None:
    """Replaces the attempt's earlier figures."""
    amounts = [*_COUNTS, "microdollars"]
    tx.execute(
        f"""INSERT INTO model_spend (run_id, step, attempt, billed_on, {", ".join(amounts)})
            VALUES (:run, :step, :attempt, :billed_on, :{", :".join(amounts)})
            ON CONFLICT (run_id, step, attempt) DO UPDATE SET {", ".join(f"{a} = excluded.{a}" for a in amounts)}""",
        run=run_id,
        step=step,
        attempt=attempt,
        billed_on=billed_on,
        microdollars=microdollars,
        **usage.model_dump(),
    )


def usage_by_step(tx: Transaction, run_id: UUID) -> dict[int, Usage]:
    sums = ", ".join(f"sum({name}) AS {name}" for name in _COUNTS)
    rows = tx.rows(f"SELECT step, {sums} FROM model_spend WHERE run_id = :run GROUP BY step", run=run_id)
    return {row["step"]: Usage(**row) for row in rows}


def microdollars_of_run(tx: Transaction, run_id: UUID) -> int:
    return int(tx.value("SELECT coalesce(sum(microdollars), 0) FROM model_spend WHERE run_id = :run", run=run_id))


def microdollars_billed_on(tx: Transaction, day: date) -> int:
    return int(tx.value("SELECT coalesce(sum(microdollars), 0) FROM model_spend WHERE billed_on = :day", day=day))
