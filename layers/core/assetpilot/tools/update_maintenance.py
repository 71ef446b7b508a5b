from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import MAX_ID, WHOLE, Day
from assetpilot.domain.months import next_repeat
from assetpilot.domain.records import AssetStatus, MaintenanceTask
from assetpilot.store import maintenance
from assetpilot.store.assets import lock_assets
from assetpilot.store.maintenance import AssetTask
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.due_dates import a_year_from, require_between


class TaskUpdate(ToolInput):
    task: Annotated[int, Field(ge=1, le=MAX_ID), WHOLE] = Field(description="An id from list_maintenance or get_asset.")
    action: Literal["start", "finish", "cancel", "move"]
    due_on: Day | None = Field(None, description="Only for move: from today to a year from today.")


class Updated(BaseModel):
    task: AssetTask
    asset_status_before: AssetStatus
    next_task: MaintenanceTask | None = Field(description="The repeat that finishing this task booked.")


@tool(title="Update a maintenance task", effect=Effect.DESTRUCTIVE)
def update_maintenance(request: TaskUpdate, context: ToolContext) -> Updated:
    """Start, finish, cancel or move an open task. Starting puts the asset in `maintenance`, and closing its last
    started task restores it. Finishing a repeating task books the next; cancelling it ends the series, and moving
    it moves the series.
    """
    if (request.action == "move") != (request.due_on is not None):
        raise invalid_fields([("due_on", "Give it to move a task, and only then")])
    tx, today = context.tx, context.clock.today()
    lock_assets(tx, [_stored(tx, request.task)["asset_id"]])
    # Read again, since whoever held the lock may have changed or removed it.
    kept_day = _stored(tx, request.task)["repeat_day"]
    task = maintenance.get_task(tx, request.task, today)
    if task.status in ("done", "cancelled") or (task.status, request.action) == ("in_progress", "start"):
        message = f"Task {task.id} of {task.asset.tag} is already {task.status.replace('_', ' ')}."
        raise AssetPilotError("conflict", message, task=task.id, status=task.status)

    following = None
    if request.due_on:
        _move(tx, task, request.due_on, today)
    elif request.action == "start":
        _start(tx, task)
    else:
        maintenance.set_status(tx, task.id, "done" if request.action == "finish" else "cancelled")
        if task.status == "in_progress":
            maintenance.return_to_service(tx, task.asset.id)
        if request.action == "finish" and task.repeat_months and task.asset.status != "retired":
            booked = maintenance.book_repeat(tx, task, *next_repeat(task.due_on, task.repeat_months, kept_day, today))
            following = maintenance.get_task(tx, booked, today)
    updated = maintenance.get_task(tx, task.id, today)
    return Updated(task=updated, asset_status_before=task.asset.status, next_task=following)


def _stored(tx: Transaction, task_id: int) -> Row:
    if row := maintenance.stored_task(tx, task_id):
        return row
    raise AssetPilotError(
        "not_found", f"There is no maintenance task with id {task_id}. list_maintenance gives the ids."
    )


def _start(tx: Transaction, task: AssetTask) -> None:
    asset = task.asset
    if asset.status in ("retired", "lost"):
        message = f"{asset.tag} is {asset.status}, so no work on it can start."
        raise AssetPilotError("not_available", message, tag=asset.tag, status=asset.status)
    maintenance.set_status(tx, task.id, "in_progress")
    maintenance.take_out_of_service(tx, asset.id)


def _move(tx: Transaction, task: AssetTask, due_on: date, today: date) -> None:
    if due_on == task.due_on:
        return
    require_between(due_on, today, a_year_from(today))
    if other := maintenance.open_task_like(tx, task, due_on):
        message = f"{task.asset.tag} already has this kind of task on {due_on}: task {other}."
        raise AssetPilotError("conflict", message, task=other)
    maintenance.move(tx, task.id, due_on)
