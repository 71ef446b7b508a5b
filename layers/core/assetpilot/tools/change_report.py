"""The risk of taking assets down on a day. Checking a change and booking one both report this."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.clashes import Change
from assetpilot.domain.propagation import Node, type_of
from assetpilot.domain.records import AssetRef, AssetStatus, Bounded, MaintenanceKind, NodeRef
from assetpilot.domain.wording import count
from assetpilot.store import bookings, graph, subgraphs
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.due_dates import a_year_from
from assetpilot.tools.impact_report import RANK

DAYS_PROPOSED = 3
NAMED_IN_WARNING = 3


class Task(BaseModel):
    task_id: int
    kind: MaintenanceKind
    asset: AssetRef


class Absent(AssetRef):
    status: AssetStatus


class Clash(BaseModel):
    node: NodeRef = Field(description="What goes down.")
    group: str
    up: int
    min_up: int
    changed: Bounded[AssetRef] = Field(description="The assets of this change that take members away.")
    bookings: Bounded[Task] = Field(description="The day's other tasks that do.")
    out_of_service: Bounded[Absent]


class Risk(BaseModel):
    verdict: Literal["safe", "outage", "clash"]
    warning: str | None
    clashes: Bounded[Clash]
    safe_days: list[date] = Field(description="After a clash, the nearest days that have none.")


def assess(context: ToolContext, assets: Sequence[Node], on: date, offset: int = 0) -> Risk:
    tx, today, limit = context.tx, context.clock.today(), context.list_limit
    latest = a_year_from(today)
    change = Change(subgraphs.surroundings(tx, assets), assets, bookings.needed_assets_by_day(tx, today, latest), on)
    levels = graph.criticalities(tx, (group.source for group in change.clashes))
    groups = sorted(change.clashes, key=lambda g: (RANK[levels.get(g.source)], abs(g.source), g.source, g.name))
    tasks = bookings.booked_on(tx, on) if groups else []

    def described(start: int, length: int, each: int) -> list[Clash]:
        chosen = [(group, change.involved(group)) for group in groups[start : start + length]]
        if not chosen:
            return []
        records = graph.describe(
            tx, {n for group, by in chosen for n in (group.source, *by.changed, *by.out_of_service)}
        )
        clashes = []
        for group, involved in chosen:
            booked = set(involved.booked)
            fields = {
                "node": records[group.source],
                "changed": _first([records[node] for node in involved.changed], each),
                "bookings": _first([task for task in tasks if task["asset"]["id"] in booked], each),
                "out_of_service": _first([records[node] for node in involved.out_of_service], each),
            }
            clashes.append(Clash(group=group.name, up=change.up(group), min_up=group.min_up, **fields))
        return clashes

    safe_days = change.days_without_clash(on, today, latest)[:DAYS_PROPOSED] if groups else []
    sentences = [_sentence(clash, on) for clash in described(0, NAMED_IN_WARNING, NAMED_IN_WARNING)]
    if groups:
        if len(groups) > len(sentences):
            sentences.append(f"{count(len(groups) - len(sentences), 'more group')} would give way too.")
        days = ", ".join(map(str, safe_days))
        sentences.append(f"Nearest days without a clash: {days}." if days else "No other day avoids a clash.")
    if change.unavoidable:
        sentences.append(f"On any day, this change takes down {_counted(change.unavoidable)}.")
    return Risk(
        verdict="clash" if groups else "outage" if change.unavoidable else "safe",
        warning=" ".join(sentences) or None,
        clashes=Bounded[Clash](total=len(groups), items=described(offset, limit, limit)),
        safe_days=safe_days,
    )


def _first(items: list[Row], limit: int) -> Any:
    return {"total": len(items), "items": items[:limit]}


def _counted(nodes: set[Node]) -> str:
    kinds = Counter(map(type_of, nodes))
    return " and ".join(count(kinds[kind], kind) for kind in ("service", "asset") if kinds[kind])


def _sentence(clash: Clash, on: date) -> str:
    causes = [
        *(f"{asset.name} is in this change" for asset in clash.changed.items),
        *(f"{t.asset.name} is booked for {t.kind.replace('_', ' ')} (task {t.task_id})" for t in clash.bookings.items),
        *(f"{asset.name} is out of service ({asset.status})" for asset in clash.out_of_service.items),
    ]
    if unnamed := clash.changed.total + clash.bookings.total + clash.out_of_service.total - len(causes):
        causes.append(f"and {unnamed:,} more")
    return (
        f'On {on}, {clash.node.name} would go down, with {clash.up} of "{clash.group}" up and {clash.min_up} needed: '
        f"{', '.join(causes)}."
    )
