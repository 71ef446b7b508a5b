from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.waves import Planner
from assetpilot.domain.records import MaintenanceKind, is_none
from assetpilot.domain.sentences import advice, field_name
from assetpilot.domain.windows import Window, read_moment
from assetpilot.domain.wording import listing
from assetpilot.store.inventory import graph, maintenance, subgraphs
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.bookings import lock_calendar
from assetpilot.tools.answers.change_report import Assessment, frozen
from assetpilot.tools.answers.unknowns import Unknowns
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.scheduling import Details, local, require_ahead
from assetpilot.tools.plan_maintenance import MAX_ASSETS, Selection, named_assets

MAX_WAVES = 100
Wave = Annotated[list[Text], Field(min_length=1, max_length=MAX_ASSETS)]


class Rollout(Details, Selection):
    waves: list[Wave] | None = Field(
        None, max_length=MAX_WAVES, description="Instead of assets or where: your own waves."
    )
    kind: MaintenanceKind
    due_on: Day | None = Field(None, description="The first wave's day. Without a time, each wave takes a day.")
    starts_at: Text | None = Field(None, description="A local time: 2026-03-03T22:00, or 22:00 beside due_on.")
    minutes_per_wave: Annotated[int, Field(ge=1, le=1440), WHOLE] | None = Field(
        None, description="Needed with starts_at."
    )


class BookedWave(BaseModel):
    due_on: date
    starts_at: datetime | None = Field(exclude_if=is_none)
    ends_at: datetime | None = Field(exclude_if=is_none)
    assets: list[str]
    warning: str | None = Field(description="A clash with other work, or a freeze.")


class BookedPlan(BaseModel):
    tasks: int
    waves: list[BookedWave]
    warnings: list[str]


@tool(title="Book a rolling plan", effect=Effect.WRITE, toolset="maintenance", timeout=60)
def schedule_plan(request: Rollout, context: ToolContext) -> BookedPlan:
    """Book the waves of plan_maintenance one after another, as one change: all of it or none. Give the same assets
    or where, or the waves themselves. A wave that would use up redundancy is refused. Pass on every warning.
    """
    tx, zone = context.tx, context.clock.zone
    lock_calendar(tx)
    details, standing = request.details(context), subgraphs.Standing(tx)
    waves, planner, notes = _waves(request, context, standing)
    assets = [asset for wave in waves for asset in wave]
    lock_assets(tx, assets)
    records, windows = graph.describe(tx, assets), _windows(request, len(waves), context)
    if gone := [each["tag"] for each in records.values() if each["status"] in ("retired", "lost")]:
        raise AssetPilotError(
            "not_available", f"Nothing was booked. Leave out what is retired or lost: {listing(gone)}."
        )

    booked = []
    for wave, window in zip(waves, windows, strict=True):
        day, (start, end) = (
            window.days(zone)[0],
            (local(each, context) if request.starts_at else None for each in window),
        )
        tasks = maintenance.book(tx, wave, request.kind, day, None, details | {"starts_at": start, "ends_at": end})
        if taken := [records[asset]["tag"] for asset in wave if asset not in tasks]:
            raise AssetPilotError(
                "conflict",
                f"Nothing was booked. This kind of task is open {window.describe(zone)} for {listing(taken)}.",
            )
        found = Assessment(context, wave, window)
        meets_others = found.change.clashes or found.change.down_anyway
        warning = found.risk().warning if meets_others else " ".join(frozen(context, window)) or None
        tags = [records[asset]["tag"] for asset in wave]
        booked.append(BookedWave(due_on=day, starts_at=start, ends_at=end, assets=tags, warning=warning))
    unknowns = Unknowns(tx, standing)
    if unavoidable := sorted(planner.taken_alone(), reverse=True):
        notes.insert(0, f"In any order, this takes down {unknowns.names(unavoidable)}.")
    return BookedPlan(tasks=len(assets), waves=booked, warnings=notes + unknowns.no_dependents(assets))


def _waves(
    request: Rollout, context: ToolContext, standing: subgraphs.Standing
) -> tuple[list[list[Node]], Planner, list[str]]:
    if request.waves and (request.assets or request.where):
        raise invalid_fields([("waves", "Give only one of waves, assets and where")])
    waves = [named_assets(context, wave) for wave in request.waves or ()]
    assets, notes = ([asset for wave in waves for asset in wave], []) if waves else request.chosen(context)
    if len(set(assets)) < len(assets) or len(assets) > MAX_ASSETS:
        raise invalid_fields([("waves", f"Give each asset once, and at most {MAX_ASSETS:,}")])
    planner = Planner(subgraphs.downstream(context.tx, assets, standing), assets)
    for number, wave in enumerate(waves, 1):
        if not planner.is_safe(wave) or len(wave) > (request.max_at_once or MAX_ASSETS):
            message = f"Nothing was booked. Wave {number} takes too much down." + advice("plan_again")
            raise AssetPilotError("conflict", message, wave=number)
    if len(waves := waves or planner.plan(request.max_at_once).waves) > MAX_WAVES:
        raise invalid_fields(
            [("max_at_once", f"That makes {len(waves):,} waves, and at most {MAX_WAVES} are booked at once")]
        )
    return waves, planner, notes


def _windows(request: Rollout, number: int, context: ToolContext) -> list[Window]:
    zone = context.clock.zone
    if request.starts_at and request.minutes_per_wave:
        start, step = (
            read_moment("starts_at", request.starts_at, request.due_on, zone),
            timedelta(minutes=request.minutes_per_wave),
        )
        return [require_ahead(Window(start + n * step, start + (n + 1) * step), context) for n in range(number)]
    if request.starts_at or request.minutes_per_wave or not request.due_on:
        timed = field_name("starts_at") + " and " + field_name("minutes_per_wave")
        raise invalid_fields([("starts_at", "Give " + field_name("due_on") + " alone, or " + timed)])
    first = require_ahead(Window.of_days(request.due_on, request.due_on, zone), context)
    return [require_ahead(first.moved_to(request.due_on + timedelta(n), zone), context) for n in range(number)]
