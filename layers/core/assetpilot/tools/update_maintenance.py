from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.due_dates import a_year_from, require_between
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import MAX_ID, WHOLE, Day
from assetpilot.domain.months import next_repeat
from assetpilot.domain.records import AssetStatus, AssetTask, MaintenanceTask, is_none
from assetpilot.domain.sentences import advice
from assetpilot.domain.windows import LONGEST, Window
from assetpilot.inventory import rules
from assetpilot.inventory.views import get_task
from assetpilot.store.inventory import maintenance
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.bookings import lock_calendar
from assetpilot.store.inventory.editing import update
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.scheduling import Details, Times, cautions, in_local_time, require_ahead


class TaskUpdate(Details, Times):
    task: Annotated[int, Field(ge=1, le=MAX_ID), WHOLE] = Field(description="An id from list_maintenance or get_asset.")
    action: Literal["start", "finish", "cancel", "move", "edit"]
    due_on: Day | None = Field(None, description="Only for move: from today to a year from today.")
    takes_down: bool | None = Field(None, description="False if the asset stays up.")
    completed_on: Day | None = Field(None, description="If it was done before today.")


class Updated(BaseModel):
    task: AssetTask
    asset_status_before: AssetStatus
    next_task: MaintenanceTask | None = Field(description="The repeat that finishing this task booked.")
    warning: str | None = Field(None, description="What check_change says of its new time.", exclude_if=is_none)
    warnings: list[str] = Field([], description="What that cannot know.", exclude_if=lambda given: not given)


@tool(title="Update a maintenance task", effect=Effect.DESTRUCTIVE, toolset="maintenance")
def update_maintenance(request: TaskUpdate, context: ToolContext) -> Updated:
    """Start, finish, cancel, move or edit an open task. Starting puts the asset in `maintenance`, and closing its
    last started task restores it. Finishing a repeating task books the next; cancelling it ends the series, and
    moving it moves the series. Any action can also set the assignee, notes and cost. Pass on any `warning`: the
    change is made regardless.
    """
    if (request.action == "move") != bool(request.due_on or request.starts_at or request.ends_at):
        raise invalid_fields([("due_on", "Give it, or the times, to move a task, and only then")])
    tx = context.tx
    lock_calendar(tx)
    details = request.details(context)
    lock_assets(tx, [_stored(tx, request.task)["asset_id"]])
    # Read again, since whoever held the lock may have changed or removed it.
    kept_day = _stored(tx, request.task)["repeat_day"]
    before = get_task(tx, request.task, context.clock)
    _require_possible(before, request)
    if request.completed_on:
        _require_completed(before, request, request.completed_on, context.clock.today())
    update(tx, "maintenance_tasks", before.id, details)
    task = get_task(tx, before.id, context.clock)

    following, window = None, None
    if request.action == "move":
        window = _move(context, task, request)
    elif request.action == "start":
        window = _from_now(task, context)
    elif request.action == "edit":
        if request.completed_on:
            maintenance.finish(tx, task.id, request.completed_on)
        window = _window(task, context) if task.takes_down > before.takes_down else None
    elif request.action == "cancel":
        maintenance.set_status(tx, task.id, "cancelled")
    else:
        maintenance.finish(tx, task.id, request.completed_on or context.clock.today())
        if following := _book_repeat(context, task, kept_day):
            window = _window(following, context)
    if window and window.start > context.clock.now() + LONGEST * 12:
        window = None  # Nothing is foreseen so far ahead.
    warning, warnings = cautions(context, [task.asset.id], window, task.takes_down) if window else (None, [])
    if request.action == "start":
        maintenance.set_status(tx, task.id, "in_progress")
    rules.enforce(tx, context.clock.local_now())  # The answer shows the asset's status, which follows the task's.
    return Updated(
        task=in_local_time(get_task(tx, task.id, context.clock), context),
        asset_status_before=task.asset.status,
        next_task=following and in_local_time(following, context),
        warning=f"Of the next task: {warning}" if following and warning else warning,
        warnings=warnings,
    )


def _require_possible(task: AssetTask, request: TaskUpdate) -> None:
    closed = task.status in ("done", "cancelled")
    restarted = task.status == "in_progress" and request.action == "start"
    redefined = task.status != "scheduled" and request.takes_down not in (None, task.takes_down)
    if (closed and request.action != "edit") or restarted or redefined:
        message = f"Task {task.id} of {task.asset.tag} is already {task.status.replace('_', ' ')}."
        raise AssetPilotError("conflict", message, task=task.id, status=task.status)


def _require_completed(task: AssetTask, request: TaskUpdate, day: date, today: date) -> None:
    if not (request.action == "finish" or (request.action == "edit" and task.status == "done")):
        raise invalid_fields([("completed_on", "Give it to finish a task, or to edit one that is done")])
    if day > today:
        raise invalid_fields([("completed_on", f"That is after today, {today}")])


def _window(task: MaintenanceTask, context: ToolContext) -> Window:
    if task.starts_at and task.ends_at:
        return Window.of(task.starts_at, task.ends_at)
    return Window.of_days(task.due_on, task.due_on, context.clock.zone)


def _from_now(task: AssetTask, context: ToolContext) -> Window:
    """For as long as it was booked for, or else for the rest of the day."""
    now, today, booked = context.clock.now(), context.clock.today(), _window(task, context)
    if task.starts_at:
        return Window.of(now, now + (booked.end - booked.start))
    return Window.of(now, Window.of_days(today, today, context.clock.zone).end)


def _book_repeat(context: ToolContext, task: AssetTask, kept_day: int | None) -> AssetTask | None:
    tx, today = context.tx, context.clock.today()
    if not task.repeat_months or task.asset.status == "retired":
        return None
    due_on, day = next_repeat(task.due_on, task.repeat_months, kept_day, today)
    if due_on > date.max - LONGEST * 2:
        return None
    times = _window(task, context).moved_to(due_on, context.clock.zone) if task.starts_at else None
    return get_task(tx, maintenance.book_repeat(tx, task, due_on, day, times), context.clock)


def _stored(tx: Transaction, task_id: int) -> Row:
    if row := maintenance.stored_task(tx, task_id):
        return row
    raise AssetPilotError(
        "not_found", f"There is no maintenance task with id {task_id}." + advice("find_ids", "list_maintenance")
    )


def _move(context: ToolContext, task: AssetTask, request: TaskUpdate) -> Window | None:
    """A new day alone keeps the task's times, and new times alone keep its day."""
    tx, zone, now = context.tx, context.clock.zone, _window(task, context)
    if request.starts_at or request.ends_at:
        time_alone = "-" not in (request.starts_at or "")
        window = request.window(request.due_on or (task.due_on if time_alone else None), context)
    elif request.due_on and request.due_on != task.due_on:
        require_between(request.due_on, context.clock.today(), a_year_from(context.clock.today()))
        window = require_ahead(now.moved_to(request.due_on, zone), context)
    else:
        return None
    due_on, times = window.days(zone)[0], window if task.starts_at or request.starts_at else None
    if other := maintenance.open_task_like(tx, task, due_on, times):
        message = f"{task.asset.tag} already has this kind of task {window.describe(zone)}: task {other}."
        raise AssetPilotError("conflict", message, task=other)
    maintenance.move(tx, task.id, due_on, times)
    return window
