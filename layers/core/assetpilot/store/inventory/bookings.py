"""The calendar: when open tasks and their repeats take place, and the freezes."""

from collections.abc import Collection, Iterator
from datetime import date, datetime
from typing import NamedTuple

from assetpilot.domain.clock import Clock
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.windows import LONGEST, Window, repeats
from assetpilot.store.query import OPEN, integer_array
from assetpilot.store.transaction import Row, Transaction


class Booking(NamedTuple):
    """One time at which a task takes place."""

    task: Row
    window: Window
    foreseen: bool = False
    """A repeat that will be booked when the task before it is finished."""

    @property
    def asset(self) -> Node:
        return int(self.task["asset"]["id"])


def lock_calendar(tx: Transaction) -> None:
    """Or two bookings that are made at the same moment would not see each other."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot calendar'))")


def during(tx: Transaction, span: Window, clock: Clock, assets: Collection[Node] | None = None) -> list[Booking]:
    """A retired or lost asset's leftover task will not be carried out, and is left out."""
    first, last = span.days(clock.zone)
    tasks = tx.value(
        f"""SELECT json_agg(task ORDER BY task_id) FROM (
                SELECT t.id AS task_id, kind, due_on, starts_at, ends_at, takes_down, repeat_months, repeat_day,
                       t.notes, t.status, t.status = 'in_progress' AND a.status <> 'maintenance' AS under_way,
                       (SELECT name FROM people WHERE id = assignee_id) AS assignee,
                       json_build_object('id', a.id, 'tag', tag, 'name', name) AS asset
                FROM maintenance_tasks t JOIN assets a ON a.id = asset_id
                WHERE t.{OPEN} AND a.status NOT IN ('retired', 'lost')
                    AND (CAST(:assets AS integer[]) IS NULL OR a.id = ANY (:assets))
                    AND (t.status = 'in_progress' OR due_on <= CAST(:last AS date) + 1
                         AND (due_on >= CAST(:first AS date) - 1 OR repeat_months IS NOT NULL OR ends_at > :start))
            ) task""",
        assets=None if assets is None else integer_array(assets),
        first=first,
        last=last,
        start=span.start,
    )
    return [each for task in tasks or () for each in _times_of(task, first, last, clock) if each.window.overlaps(span)]


def freezes_during(tx: Transaction, first: date, last: date) -> list[Row]:
    sql = "SELECT * FROM freezes WHERE starts_on <= :last AND ends_on >= :first ORDER BY starts_on, id"
    return tx.rows(sql, first=first, last=last)


def needed_assets(tx: Transaction) -> set[Node]:
    """Those with an open task, that something depends on."""
    sql = f"""SELECT DISTINCT asset_id FROM maintenance_tasks t
              WHERE t.{OPEN} AND EXISTS (SELECT FROM dependencies WHERE target = asset_id)"""
    return set(tx.column(sql))


def linked_assets(tx: Transaction) -> list[Node]:
    """Those with an open task, that are at either end of a dependency."""
    ends = " UNION ".join(
        f"SELECT asset_id FROM maintenance_tasks t WHERE t.{OPEN} AND asset_id IN (SELECT {end} FROM dependencies)"
        for end in ("source", "target")
    )
    return tx.value(f"SELECT json_agg(asset_id) FROM ({ends}) linked") or []


def _times_of(task: Row, first: date, last: date, clock: Clock) -> Iterator[Booking]:
    due_on, today = date.fromisoformat(task["due_on"]), clock.today()
    window = Window.of_days(due_on, due_on, clock.zone)
    if task["starts_at"]:
        window = Window.of(*(datetime.fromisoformat(task[end]) for end in ("starts_at", "ends_at")))
    yield Booking(task, window)
    # An import can say that work is under way without saying that its asset is out of service.
    if task["under_way"] and not window.overlaps(all_day := Window.of_days(today, today, clock.zone)):
        yield Booking(task, all_day)
    for day in repeats(due_on, task["repeat_months"], task["repeat_day"], max(today, first - LONGEST), last):
        yield Booking(task, window.moved_to(day, clock.zone), foreseen=True)
