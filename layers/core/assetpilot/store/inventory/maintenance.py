"""Booking and changing maintenance tasks."""

from datetime import date

from assetpilot.domain.records import AssetTask, MaintenanceKind, MaintenanceStatus
from assetpilot.domain.windows import Window
from assetpilot.store.query import OPEN
from assetpilot.store.transaction import Row, Transaction

DETAILS = ("starts_at", "ends_at", "takes_down", "assignee_id", "notes", "cost", "currency")
# Two open tasks that agree in these are the same work.
_SLOT = "asset_id, kind, due_on, starts_at, ends_at"


def book(
    tx: Transaction,
    asset_ids: list[int],
    kind: MaintenanceKind,
    due_on: date,
    repeat_months: int | None,
    details: Row | None = None,
) -> dict[int, int]:
    """Task ids by asset id. An asset that already has this task open, with the same times, is left out."""
    rows = tx.rows(
        f"""INSERT INTO maintenance_tasks (asset_id, kind, due_on, repeat_months, {", ".join(DETAILS)})
            SELECT unnest(CAST(:ids AS integer[])), :kind, :due_on, :repeat_months, :{", :".join(DETAILS)}
            ON CONFLICT ({_SLOT}) WHERE {OPEN} DO NOTHING
            RETURNING asset_id, id""",
        ids=asset_ids,
        kind=kind,
        due_on=due_on,
        repeat_months=repeat_months,
        **dict.fromkeys(DETAILS) | {"takes_down": True} | (details or {}),
    )
    return {row["asset_id"]: row["id"] for row in rows}


def stored_task(tx: Transaction, task_id: int) -> Row | None:
    return tx.row("SELECT asset_id, repeat_day FROM maintenance_tasks WHERE id = :id", id=task_id)


def open_task_like(tx: Transaction, task: AssetTask, due_on: date, times: Window | None) -> int | None:
    """Another open task of the same asset and kind, on that day and with those times."""
    found: int | None = tx.value(
        f"""SELECT id FROM maintenance_tasks WHERE asset_id = :asset AND id <> :id AND {OPEN}
                AND (kind, due_on, starts_at, ends_at) IS NOT DISTINCT FROM (:kind, :due_on, :start, :end)""",
        id=task.id,
        asset=task.asset.id,
        kind=task.kind,
        due_on=due_on,
        start=times and times.start,
        end=times and times.end,
    )
    return found


def set_status(tx: Transaction, task_id: int, status: MaintenanceStatus) -> None:
    tx.execute("UPDATE maintenance_tasks SET status = :status WHERE id = :id", id=task_id, status=status)


def finish(tx: Transaction, task_id: int, day: date) -> None:
    tx.execute("UPDATE maintenance_tasks SET status = 'done', completed_on = :day WHERE id = :id", id=task_id, day=day)


def move(tx: Transaction, task_id: int, due_on: date, times: Window | None) -> None:
    """In one statement, since the new day with the old times may be another task's."""
    tx.execute(
        """UPDATE maintenance_tasks SET due_on = :day, starts_at = :start, ends_at = :end,
               repeat_day = CASE WHEN due_on = :day THEN repeat_day END
           WHERE id = :id""",
        id=task_id,
        day=due_on,
        start=times and times.start,
        end=times and times.end,
    )


def book_repeat(
    tx: Transaction, task: AssetTask, due_on: date, repeat_day: int | None, times: Window | None = None
) -> int:
    """A one-off task that is already booked for that time carries the series on. A retired assignee does not."""
    booked: int = tx.value(
        f"""INSERT INTO maintenance_tasks AS t (asset_id, kind, due_on, repeat_months, repeat_day, {", ".join(DETAILS)})
            SELECT asset_id, kind, :due_on, repeat_months, :day, :start, :end, takes_down,
                   (SELECT id FROM people WHERE id = assignee_id AND retired_on IS NULL), notes, NULL, NULL
            FROM maintenance_tasks WHERE id = :id
            ON CONFLICT ({_SLOT}) WHERE {OPEN} DO UPDATE
            SET repeat_months = coalesce(t.repeat_months, excluded.repeat_months),
                repeat_day = CASE WHEN t.repeat_months IS NULL THEN excluded.repeat_day ELSE t.repeat_day END
            RETURNING id""",
        id=task.id,
        due_on=due_on,
        start=times and times.start,
        end=times and times.end,
        day=repeat_day,
    )
    return booked
