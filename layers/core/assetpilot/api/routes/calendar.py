"""The maintenance calendar: tasks that share a time are one entry, and each entry says whether it clashes."""

from collections import defaultdict
from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import Day
from assetpilot.domain.records import Bounded
from assetpilot.domain.windows import Window
from assetpilot.store.inventory import bookings
from assetpilot.store.inventory.bookings import Booking
from assetpilot.tools.answers.change_report import assess
from assetpilot.tools.contract import ToolContext

MOST_DAYS, MOST_CHECKED, TASKS_SHOWN = 62, 100, 10
# So many ids still fit in the address of a list.
MOST_IDS = 500

router = APIRouter(tags=["inventory"])


class CalendarQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    first: Day
    last: Day


class BookedTask(BaseModel):
    id: int
    tag: str
    name: str


class CalendarEntry(BaseModel):
    first: date
    last: date
    starts_at: datetime | None = Field(description="Null if it takes the whole day.")
    ends_at: datetime | None
    kind: str
    takes_down: bool
    foreseen: bool = Field(description="Repeats of these tasks, not yet booked.")
    overdue: bool = Field(description="It has ended, and its tasks are still open.")
    tasks: Bounded[BookedTask]
    task_ids: list[int] | None = Field(description="Of all its tasks. Null if there are over 500.")
    due_days: list[date] = Field(description="When its tasks are due. For repeats, those are earlier days.")
    verdict: Literal["safe", "outage", "clash", "unchecked", "no_dependents"] | None = Field(
        description="Null if it is over, or takes nothing down."
    )
    warning: str | None


class CalendarFreeze(BaseModel):
    id: int
    name: str
    starts_on: date
    ends_on: date


class Calendar(BaseModel):
    entries: list[CalendarEntry]
    freezes: list[CalendarFreeze]


@router.get("/calendar")
def get_calendar(
    installation: TheInstallation, caller: TheCaller, query: Annotated[CalendarQuery, Query()]
) -> Data[Calendar]:
    """Open tasks, their repeats and the freezes. The first 100 entries that could clash are checked."""
    if not 0 <= (query.last - query.first).days < MOST_DAYS:
        raise invalid_fields([("last", f"Ask for 1 to {MOST_DAYS} days")])
    clock, entries, checked = installation.clock, list[dict[str, object]](), 0
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        alike: dict[tuple[Window, str, bool, bool], list[Booking]] = defaultdict(list)
        for each in bookings.during(tx, Window.of_days(query.first, query.last, clock.zone), clock):
            alike[each.window, each.task["kind"], each.task["takes_down"], each.foreseen].append(each)
        needed = bookings.needed_assets(tx)
        for (window, kind, takes_down, foreseen), group in sorted(alike.items(), key=lambda pair: pair[0]):
            assets = [each.asset for each in group if each.asset in needed]
            told: dict[str, str | None] = {"verdict": None, "warning": None}
            if takes_down and window.end > clock.now():
                told |= {"verdict": "unchecked" if assets else "no_dependents"}
                if assets and checked < MOST_CHECKED:
                    checked += 1
                    told = assess(ToolContext(tx, caller, clock), assets, window).model_dump(include=set(told))
            tasks = [each.task["asset"] | {"id": each.task["task_id"]} for each in group[:TASKS_SHOWN]]
            is_timed = group[0].task["starts_at"] and window != Window.of_days(*window.days(clock.zone), clock.zone)
            entries.append(
                dict(zip(("first", "last"), window.days(clock.zone), strict=True))
                | dict(zip(("starts_at", "ends_at"), window if is_timed else (None, None), strict=True))
                | {"kind": kind, "takes_down": takes_down, "foreseen": foreseen, **told}
                | {
                    "overdue": window.end <= clock.now() and not foreseen,
                    "tasks": {"total": len(group), "items": tasks},
                    "task_ids": [each.task["task_id"] for each in group] if len(group) <= MOST_IDS else None,
                    "due_days": sorted({each.task["due_on"] for each in group}),
                }
            )
        freezes = bookings.freezes_during(tx, query.first, query.last)
    return Data(data=Calendar.model_validate({"entries": entries, "freezes": freezes}))
