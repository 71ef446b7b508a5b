from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.kinds import maintenance
from assetpilot.domain.records import AssetTask, MaintenanceKind, MaintenanceStatus
from assetpilot.domain.where import Clause, clause, filters
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory.bookings import freezes_during
from assetpilot.store.inventory.references import ASSET, LOCATION, PERSON, resolve
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.scheduling import in_local_time


class TaskCriteria(Paged):
    status: Literal["open", "all", MaintenanceStatus] = Field("open", description="Open is scheduled or in progress.")
    overdue: bool | None = Field(None, description="Open, and past its end.")
    asset: Text | None = Field(None, description="A tag, serial or full name.")
    location: Text | None = Field(None, description="A name, or part of it.")
    kind: MaintenanceKind | None = None
    assignee: Text | None = Field(None, description="A name, email or username.")
    due_from: Day | None = Field(None, description="Due on this day or later.")
    due_until: Day | None = Field(None, description="Due on this day or earlier.")
    limit: Annotated[int, Field(ge=1, le=50), WHOLE] = 25

    def conditions(self, tx: Transaction) -> list[Clause]:
        where = filters(
            ("asset_id", "eq", resolve(tx, ASSET, self.asset)["id"] if self.asset else None),
            ("asset.location_id", "eq", resolve(tx, LOCATION, self.location)["id"] if self.location else None),
            ("assignee_id", "eq", resolve(tx, PERSON, self.assignee)["id"] if self.assignee else None),
            ("kind", "eq", self.kind),
            ("due_on", "ge", self.due_from),
            ("due_on", "le", self.due_until),
            ("overdue", "eq", self.overdue),
        )
        if self.status == "open":
            where.append(maintenance.IS_OPEN)
        elif self.status != "all":
            where.append(clause("status", "eq", self.status))
        return where


class Freeze(BaseModel):
    name: str
    starts_on: date
    ends_on: date


class Tasks(Page):
    total: int
    tasks: list[AssetTask]
    freezes: list[Freeze] = Field([], description="In that period, or from today.", exclude_if=lambda given: not given)


@tool(title="List maintenance", effect=Effect.READ, toolset="maintenance")
def list_maintenance(request: TaskCriteria, context: ToolContext) -> Tasks:
    """Maintenance tasks that meet all of the given filters: open ones soonest first, then closed ones latest first.
    A task's `id` is what update_maintenance takes.
    """
    tx = context.tx
    tasks = Lookup(tx, "maintenance", context.clock, request.conditions(tx))
    page = tasks.page(AssetTask, context.limit(request.limit), request.offset, maintenance.BY_URGENCY)
    freezes = freezes_during(tx, request.due_from or context.clock.today(), request.due_until or date.max)
    return Tasks(
        total=page.total,
        tasks=[in_local_time(task, context) for task in page.items],
        freezes=[Freeze(**each) for each in freezes[: context.list_limit]],
        more=more(request.offset, tasks=page),
    )
