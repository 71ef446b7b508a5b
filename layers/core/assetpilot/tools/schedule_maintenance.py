from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.records import AssetRef, MaintenanceKind, is_none
from assetpilot.domain.windows import Window
from assetpilot.domain.wording import listing
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.bookings import during, lock_calendar
from assetpilot.store.inventory.graph import describe
from assetpilot.store.inventory.maintenance import book
from assetpilot.store.inventory.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.scheduling import Details, Times, cautions, local


class Booking(Details, Times):
    assets: list[Text] = Field(min_length=1, max_length=50, description="Tags, serials or full names.")
    kind: MaintenanceKind
    due_on: Day | None = Field(None, description="From today to a year from today.")
    repeat_months: Annotated[int, Field(ge=1, le=120), WHOLE] | None = Field(
        None, description="Leave out for a one-off task."
    )
    takes_down: bool = Field(True, description="False if the asset stays up, as in most inspections.")


class Scheduled(BaseModel):
    task_id: int
    asset: AssetRef


class Skipped(BaseModel):
    asset: AssetRef
    reason: Literal["retired", "listed_twice", "already_scheduled"]


class Booked(BaseModel):
    kind: MaintenanceKind
    due_on: date
    repeat_months: int | None
    scheduled: list[Scheduled]
    skipped: list[Skipped]
    warning: str | None = Field(description="What check_change says of these assets at this time.")
    warnings: list[str] = Field([], description="What that cannot know.", exclude_if=lambda given: not given)
    starts_at: datetime | None = Field(None, exclude_if=is_none)
    ends_at: datetime | None = Field(None, exclude_if=is_none)


@tool(title="Schedule maintenance", effect=Effect.WRITE, toolset="maintenance")
def schedule_maintenance(request: Booking, context: ToolContext) -> Booked:
    """Book one maintenance task for each asset, for a day or between two times.
    If any asset is unknown, nothing is booked. Retired assets,
    and those that already have this task at this time, are skipped and reported. Pass on any `warning`: the tasks
    are booked regardless, so use check_change first for assets that others depend on.
    """
    tx, window = context.tx, request.window(request.due_on, context)
    due_on = window.days(context.clock.zone)[0]
    times = (
        {"starts_at": local(window.start, context), "ends_at": local(window.end, context)} if request.starts_at else {}
    )
    ids = [resolve(tx, ASSET, reference)["id"] for reference in request.assets]
    lock_calendar(tx)
    details = request.details(context)
    lock_assets(tx, ids)
    assets = describe(tx, ids)
    wanted = [each for each in dict.fromkeys(ids) if assets[each]["status"] != "retired"]
    tasks = book(tx, wanted, request.kind, due_on, request.repeat_months, details | times)
    warning, warnings = cautions(context, wanted, window, request.takes_down, request.repeat_months)
    warnings += _overlaps(context, tasks, request.kind, window)

    series = request.model_dump(include={"kind", "repeat_months"})
    result = Booked(**series, **times, due_on=due_on, scheduled=[], skipped=[], warning=warning, warnings=warnings)
    for position, asset_id in enumerate(ids):
        asset = AssetRef(**assets[asset_id])
        if asset_id in ids[:position]:
            result.skipped.append(Skipped(asset=asset, reason="listed_twice"))
        elif asset_id in tasks:
            result.scheduled.append(Scheduled(task_id=tasks[asset_id], asset=asset))
        else:
            result.skipped.append(Skipped(asset=asset, reason="already_scheduled" if asset_id in wanted else "retired"))
    return result


def _overlaps(context: ToolContext, booked: dict[int, int], kind: MaintenanceKind, window: Window) -> list[str]:
    """Other times are no repeat, so they are booked. If they overlap, a move may have been meant."""
    tags = {
        each.task["asset"]["tag"]
        for each in during(context.tx, window, context.clock, booked)
        if each.task["kind"] == kind and each.task["task_id"] != booked[each.asset]
    }
    return [f"This overlaps another task of the same kind for {listing(sorted(tags))}. Both stand."] if tags else []
