"""The risk of taking assets down for a time. Checking, booking, moving and starting work all report this."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.caching import read_once
from assetpilot.domain.due_dates import a_year_from
from assetpilot.domain.graph.clashes import PlannedOutage
from assetpilot.domain.graph.propagation import Node, type_of
from assetpilot.domain.records import AssetRef, Bounded, MaintenanceKind, NodeRef, is_none
from assetpilot.domain.windows import LONGEST, Window, moments, repeats
from assetpilot.domain.wording import count, listing
from assetpilot.store.inventory import bookings, graph, subgraphs
from assetpilot.store.inventory.bookings import Booking
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.impact_report import RANK
from assetpilot.tools.answers.unknowns import Absent, Unknowns
from assetpilot.tools.contract import ToolContext

DAYS_PROPOSED = 3
NAMED_IN_WARNING = 3


class Task(BaseModel):
    task_id: int
    kind: MaintenanceKind
    asset: AssetRef
    starts_at: datetime | None = Field(None, description="Without times, it takes its whole day.", exclude_if=is_none)
    ends_at: datetime | None = Field(None, exclude_if=is_none)
    takes_down: bool = Field(True, description="Shown only if false.", exclude_if=bool)
    foreseen: bool = Field(False, description="A repeat of that task, not yet booked.", exclude_if=lambda it: not it)


class Clash(BaseModel):
    node: NodeRef = Field(description="What goes down.")
    group: str
    up: int
    min_up: int
    changed: Bounded[AssetRef] = Field(description="The assets of this change that take members away.")
    bookings: Bounded[Task] = Field(description="The other tasks of that time that do.")
    out_of_service: Bounded[Absent] = Field(description="The assets that have taken members away already.")


class Risk(BaseModel):
    verdict: Literal["safe", "outage", "clash"]
    warning: str | None
    warnings: list[str] = Field([], description="What the verdict cannot know.")
    clashes: Bounded[Clash]
    safe_days: list[date] = Field(description="After a clash, the nearest days with neither a clash nor a freeze.")


class Assessment:
    def __init__(self, context: ToolContext, assets: Sequence[Node], window: Window) -> None:
        self._context, self._assets, self._window = context, assets, window
        tx, clock, self._today = context.tx, context.clock, context.clock.today()
        self._on, self._latest = window.days(clock.zone)[0], a_year_from(self._today)
        self.standing = subgraphs.Standing(tx)
        self._unknowns = Unknowns(tx, self.standing)
        # Work on an asset with no dependency either way cannot bear on the risk, and a day may hold thousands of those.
        in_graph = bookings.during(tx, window, clock, bookings.linked_assets(tx))
        down = self._down = [booking for booking in in_graph if booking.task["takes_down"]]
        self.graph = subgraphs.surroundings(tx, {*assets, *(booking.asset for booking in down)}, self.standing)
        needed = {target for targets in self.graph.required.values() for target in targets}
        needed.update(*(group.members for group in self.graph.groups))
        year = Window.of_days(self._today, self._latest + LONGEST, clock.zone)
        later = bookings.during(tx, year, clock, [node for node in needed if node > 0]) if needed else []
        by_day = self._met_on_each_day(each for each in later if each.task["takes_down"])
        by_day[self._on] = moments(window, ((booking.window, booking.asset) for booking in down))
        self.change = PlannedOutage(self.graph, assets, by_day, self._on)

    @read_once
    def booked(self) -> list[Booking]:
        return bookings.during(self._context.tx, self._window, self._context.clock)

    def risk(self, offset: int = 0, repeat_months: int | None = None) -> Risk:
        tx, change, limit = self._context.tx, self.change, self._context.list_limit
        when = self._window.describe(self._context.clock.zone)
        anyway = [node for node in change.down_anyway if node < 0]
        levels = graph.criticalities(tx, [*anyway, *(group.source for group in change.clashes)])
        change.clashes.sort(key=lambda g: (RANK[levels.get(g.source)], abs(g.source), g.source, g.name))
        safe_days = self._safe_days() if change.clashes else []

        sentences = [_sentence(clash, when) for clash in self._clashes(0, NAMED_IN_WARNING, NAMED_IN_WARNING)]
        if change.clashes:
            if (unnamed := len(change.clashes) - len(sentences)) > 0:
                sentences.append(f"{count(unnamed, 'more group')} would give way too.")
            days = ", ".join(map(str, safe_days))
            sentences.append(f"Nearest days without a clash: {days}." if days else "No other day avoids a clash.")
        if change.unavoidable:
            sentences.append(f"On any day, this change takes down {_counted(change.unavoidable)}.")
        if change.down_anyway:
            worst_first = sorted(change.down_anyway, key=lambda node: (RANK[levels.get(node)], abs(node)))
            sentences.append(
                f"With or without this change, other work {when} takes down {_counted(change.down_anyway)}: "
                f"{self._unknowns.names(worst_first)}."
            )
        sentences += frozen(self._context, self._window)
        series = repeats(self._on, repeat_months, None, self._today, self._latest)
        if clashing := [str(day) for day in series if change.clashes_on(day)]:
            sentences.append(f"Its repeat would clash on {listing(clashing)}.")
        return Risk(
            verdict="clash" if change.clashes else "outage" if change.unavoidable or anyway else "safe",
            warning=" ".join(sentences) or None,
            warnings=self._unknowns.no_dependents(self._assets),
            clashes=Bounded[Clash](total=len(change.clashes), items=self._clashes(offset, limit, limit)),
            safe_days=safe_days,
        )

    def task(self, booking: Booking) -> Task:
        times = [
            each.astimezone(self._context.clock.zone) if booking.task["starts_at"] else None for each in booking.window
        ]
        return Task(**booking.task | {"starts_at": times[0], "ends_at": times[1]}, foreseen=booking.foreseen)

    def _met_on_each_day(self, others: Iterable[Booking]) -> dict[date, list[frozenset[Node]]]:
        """What the window would meet, if it began at the same time on another day."""
        zone, near = self._context.clock.zone, dict[date, list[tuple[Window, Node]]]()
        length = self._window.days(zone)[1] - self._on
        for other in others:
            first, last = other.window.days(zone)
            for days in range((last - first + length).days + 1):
                near.setdefault(last - timedelta(days), []).append((other.window, other.asset))
        return {day: moments(self._window.moved_to(day, zone), met) for day, met in near.items()}

    def _safe_days(self) -> list[date]:
        clock, found = self._context.clock, []
        freezes = bookings.freezes_during(self._context.tx, self._today, self._latest + LONGEST)
        for day in self.change.days_without_clash(self._on, self._today, self._latest):
            moved = self._window.moved_to(day, clock.zone)
            first, last = moved.days(clock.zone)
            if moved.end > clock.now() and not any(first <= f["ends_on"] and f["starts_on"] <= last for f in freezes):
                found.append(day)
        return found[:DAYS_PROPOSED]

    def _clashes(self, start: int, length: int, each: int) -> list[Clash]:
        clashes = []
        for group in self.change.clashes[start : start + length]:
            involved = self.change.involved(group)
            absent = sorted({self.standing.unavailable[node] for node in involved.out_of_service})
            records = graph.describe(self._context.tx, {group.source, *involved.changed[:each], *absent[:each]})
            others = set(involved.booked)
            tasks = [booking for booking in self._down if booking.asset in others]
            fields: dict[str, Any] = {
                "node": records[group.source],
                "changed": {
                    "total": len(involved.changed),
                    "items": [records[node] for node in involved.changed[:each]],
                },
                "bookings": {"total": len(tasks), "items": list(map(self.task, tasks[:each]))},
                "out_of_service": {"total": len(absent), "items": [records[node] for node in absent[:each]]},
            }
            clashes.append(Clash(group=group.name, up=self.change.up(group), min_up=group.min_up, **fields))
        return clashes


def assess(context: ToolContext, assets: Sequence[Node], on: date | Window, offset: int = 0) -> Risk:
    window = on if isinstance(on, Window) else Window.of_days(on, on, context.clock.zone)
    return Assessment(context, assets, window).risk(offset)


def frozen(context: ToolContext, window: Window) -> list[str]:
    freezes: list[Row] = bookings.freezes_during(context.tx, *window.days(context.clock.zone))
    return [
        f'It falls within the freeze "{each["name"]}", from {each["starts_on"]} to {each["ends_on"]}.'
        for each in freezes[:NAMED_IN_WARNING]
    ]


def _counted(nodes: set[Node]) -> str:
    kinds = Counter(map(type_of, nodes))
    return " and ".join(count(kinds[kind], kind) for kind in ("service", "asset") if kinds[kind])


def _sentence(clash: Clash, when: str) -> str:
    causes = [
        *(f"{asset.name} is in this change" for asset in clash.changed.items),
        *map(_booked_for, clash.bookings.items),
        *(f"{asset.name} is out of service ({asset.status})" for asset in clash.out_of_service.items),
    ]
    if unnamed := clash.changed.total + clash.bookings.total + clash.out_of_service.total - len(causes):
        causes.append(f"and {unnamed:,} more")
    return (
        f'{when.capitalize()}, {clash.node.name} would go down, with {clash.up} of "{clash.group}" up '
        f"and {clash.min_up} needed: {', '.join(causes)}."
    )


def _booked_for(task: Task) -> str:
    which = f"a repeat of task {task.task_id}" if task.foreseen else f"task {task.task_id}"
    return f"{task.asset.name} is booked for {task.kind.replace('_', ' ')} ({which})"
