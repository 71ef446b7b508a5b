from datetime import date
from typing import Any

from pydantic import Field

from assetpilot.domain.fields import Day, Text
from assetpilot.domain.graph.propagation import propagate
from assetpilot.domain.records import Bounded
from assetpilot.domain.wording import listing
from assetpilot.tools.answers.change_report import Assessment, Risk, Task
from assetpilot.tools.answers.impact_report import Impact, describe_outcome, empty_locations, resolve_failures
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.scheduling import Times


class IntendedWork(Times, Paged):
    assets: list[Text] = Field(min_length=1, max_length=50, description="Tags, serials, names or location:NAME.")
    on: Day | None = Field(None, description="From today to a year from today.")


class Checked(Page, Risk):
    on: date
    booked: Bounded[Task] = Field(description="The open tasks, and their repeats, that overlap the change.")
    impact: Impact = Field(description="Of the change and those tasks together, at the worst moment.")
    note: str | None = Field(None, description="What a safe change still costs.", exclude_if=lambda note: not note)


@tool(title="Check a planned change", effect=Effect.READ, toolset="maintenance")
def check_change(request: IntendedWork, context: ToolContext) -> Checked:
    """Whether assets can be taken down together, for a day or between two times. Books nothing. The verdict is
    `clash` if redundancy runs out because of other bookings, assets out of service, or several assets in this
    change; `outage` if an asset takes something down on any day, or other work takes a service down then; else
    `safe`, as far as `warnings` allow. `safe_days` avoid the clash, but not an outage.
    """
    tx, limit, offset = context.tx, context.list_limit, request.offset
    window = request.window(request.on, context)
    assets, locations = resolve_failures(tx, request.assets, "asset")
    found = Assessment(context, assets, window)
    risk = found.risk(offset)
    booked = Bounded[Task](total=len(found.booked), items=list(map(found.task, found.booked[offset:][:limit])))
    outcome = propagate(found.graph, [*assets, *found.change.worst])
    impact = describe_outcome(tx, assets[offset:][:limit], outcome, limit, offset, found.standing, assets)
    impact.locations = locations
    impact.warnings += empty_locations(locations)
    risk.warnings = impact.warnings
    lists = {name: Bounded[Any](total=total, items=getattr(impact, name)) for name, total in impact.counts}
    failed = Bounded[Any](total=len(assets), items=impact.failed)
    rest = more(offset, clashes=risk.clashes, booked=booked, failed=failed, unavailable=impact.unavailable, **lists)
    day, note = window.days(context.clock.zone)[0], _still_degraded(impact) if risk.verdict == "safe" else None
    return Checked(**dict(risk), on=day, booked=booked, impact=impact, note=note, more=rest)


def _still_degraded(impact: Impact) -> str | None:
    if not impact.degraded:
        return None
    names = listing([node.name for node in impact.degraded], impact.counts.degraded)
    return f"It is safe, but {names} would run degraded, with less redundancy."
