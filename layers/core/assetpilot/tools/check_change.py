from datetime import date
from typing import Any

from pydantic import Field

from assetpilot.domain.fields import Day, Text
from assetpilot.domain.propagation import MAX_DEPTH, propagate
from assetpilot.domain.records import Bounded
from assetpilot.store.bookings import booked_on
from assetpilot.store.graph import StoredGraph
from assetpilot.store.references import ASSET, resolve
from assetpilot.tools.change_report import Risk, Task, assess
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.due_dates import a_year_from, require_between
from assetpilot.tools.fitting import Page, Paged, more
from assetpilot.tools.impact_report import Impact, describe_outcome


class Plan(Paged):
    assets: list[Text] = Field(min_length=1, max_length=50, description="Tags, serials or full names.")
    on: Day = Field(description="From today to a year from today.")


class Checked(Page, Risk):
    on: date
    booked: Bounded[Task] = Field(description="The open tasks that are due that day.")
    impact: Impact = Field(description="Of the change and those tasks together.")


@tool(title="Check a planned change", effect=Effect.READ)
def check_change(request: Plan, context: ToolContext) -> Checked:
    """Whether assets can be taken down together on a day. Books nothing. The verdict is `safe`; `outage` if an
    asset takes something down on any day; or `clash` if redundancy runs out because of the day's other bookings,
    assets out of service, or several assets in this change. `safe_days` avoid the clash, but not an outage.
    """
    tx, today, limit, offset = context.tx, context.clock.today(), context.list_limit, request.offset
    require_between(request.on, today, a_year_from(today))
    assets = list(dict.fromkeys(resolve(tx, ASSET, reference)["id"] for reference in request.assets))
    risk = assess(context, assets, request.on, offset)
    tasks = booked_on(tx, request.on)
    booked = Bounded[Task](total=len(tasks), items=[Task(**task) for task in tasks[offset : offset + limit]])
    outcome = propagate(StoredGraph(tx), [*assets, *(task["asset"]["id"] for task in tasks)], MAX_DEPTH)
    impact = describe_outcome(tx, assets[offset : offset + limit], outcome, limit, offset)
    lists = {name: Bounded[Any](total=total, items=getattr(impact, name)) for name, total in impact.counts}
    failed = Bounded[Any](total=len(assets), items=impact.failed)
    rest = more(offset, clashes=risk.clashes, booked=booked, failed=failed, **lists)
    return Checked(**dict(risk), on=request.on, booked=booked, impact=impact, more=rest)
