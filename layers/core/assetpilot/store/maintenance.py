"""Maintenance tasks."""

from datetime import date

from assetpilot.domain.records import Bounded, MaintenanceKind, MaintenanceTask
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Transaction

OPEN = "status IN ('scheduled', 'in_progress')"
_COLUMNS = "id, kind, due_on, status, repeat_months"


def tasks_of(tx: Transaction, asset_id: int, limit: int, offset: int = 0) -> Bounded[MaintenanceTask]:
    """Open tasks, soonest first, and then closed ones, latest first."""
    where = Conditions()
    where.add("asset_id = :id", id=asset_id)
    order = f"CASE WHEN {OPEN} THEN due_on END NULLS LAST, due_on DESC, id"
    return Bounded[MaintenanceTask](**page_of(tx, _COLUMNS, "maintenance_tasks", where, order, limit, offset))


def book(
    tx: Transaction, asset_ids: list[int], kind: MaintenanceKind, due_on: date, repeat_months: int | None
) -> dict[int, int]:
    """Task ids by asset id. An asset that already has this task open is left out."""
    rows = tx.rows(
        f"""INSERT INTO maintenance_tasks (asset_id, kind, due_on, repeat_months)
            SELECT unnest(CAST(:ids AS integer[])), :kind, :due_on, :repeat_months
            ON CONFLICT (asset_id, kind, due_on) WHERE {OPEN} DO NOTHING
            RETURNING asset_id, id""",
        ids=asset_ids,
        kind=kind,
        due_on=due_on,
        repeat_months=repeat_months,
    )
    return {row["asset_id"]: row["id"] for row in rows}
