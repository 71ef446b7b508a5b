from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.records import AssetRef, MaintenanceKind
from assetpilot.store.assets import lock_assets
from assetpilot.store.graph import describe
from assetpilot.store.maintenance import book
from assetpilot.store.references import ASSET, resolve
from assetpilot.tools.change_report import assess
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.due_dates import a_year_from, require_between


class Booking(ToolInput):
    assets: list[Text] = Field(min_length=1, max_length=50, description="Tags, serials or full names.")
    kind: MaintenanceKind
    due_on: Day = Field(description="From today to a year from today.")
    repeat_months: Annotated[int, Field(ge=1, le=120), WHOLE] | None = Field(
        None, description="Months between repeats. Leave out for a one-off task."
    )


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
    warning: str | None = Field(description="What check_change says of these assets on this day.")


@tool(title="Schedule maintenance", effect=Effect.WRITE)
def schedule_maintenance(request: Booking, context: ToolContext) -> Booked:
    """Book one maintenance task for each asset. If any asset is unknown, nothing is booked. Retired assets,
    and those that already have this task on this day, are skipped and reported. Pass on any `warning`: the tasks
    are booked regardless, so use check_change first for assets that others depend on.
    """
    tx, today = context.tx, context.clock.today()
    require_between(request.due_on, today, a_year_from(today))
    ids = [resolve(tx, ASSET, reference)["id"] for reference in request.assets]
    lock_assets(tx, ids)
    assets = describe(tx, ids)
    wanted = [each for each in dict.fromkeys(ids) if assets[each]["status"] != "retired"]
    tasks = book(tx, wanted, request.kind, request.due_on, request.repeat_months)
    warning = assess(context, wanted, request.due_on).warning

    result = Booked(**request.model_dump(exclude={"assets"}), scheduled=[], skipped=[], warning=warning)
    for position, asset_id in enumerate(ids):
        asset = AssetRef(**assets[asset_id])
        if asset_id in ids[:position]:
            result.skipped.append(Skipped(asset=asset, reason="listed_twice"))
        elif asset_id in tasks:
            result.scheduled.append(Scheduled(task_id=tasks[asset_id], asset=asset))
        else:
            result.skipped.append(Skipped(asset=asset, reason="already_scheduled" if asset_id in wanted else "retired"))
    return result
