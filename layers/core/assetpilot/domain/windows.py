"""Stretches of time for maintenance. Days and clock times are those of the inventory's time zone."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.months import next_repeat

LONGEST = timedelta(days=31)
DAY = timedelta(days=1)
Item = TypeVar("Item")


class Window(NamedTuple):
    """From `start` up to, but not including, `end`. Both are in UTC, since Python compares local times by the clock."""

    start: datetime
    end: datetime

    @classmethod
    def of(cls, start: datetime, end: datetime) -> Self:
        return cls(start.astimezone(UTC), end.astimezone(UTC))

    @classmethod
    def of_days(cls, first: date, last: date, zone: tzinfo) -> Self:
        first, last = (min(max(day, date.min + 2 * DAY), date.max - 2 * DAY) for day in (first, last))
        return cls.of(datetime.combine(first, time(), zone), datetime.combine(last + DAY, time(), zone))

    def overlaps(self, other: "Window") -> bool:
        return self.start < other.end and other.start < self.end

    def days(self, zone: tzinfo) -> tuple[date, date]:
        """The first and the last that it touches."""
        return self.start.astimezone(zone).date(), (self.end - timedelta.resolution).astimezone(zone).date()

    def moved_to(self, day: date, zone: tzinfo) -> Self:
        """The same clock times, starting on another day."""
        start, end = (each.astimezone(zone) for each in self)
        moved = self.of(start + (day - start.date()), end + (day - start.date()))
        # On the night when the clocks go forward, the hour that it took may not exist.
        return moved if moved.start < moved.end else self.of(moved.start, moved.start + (self.end - self.start))

    def describe(self, zone: tzinfo) -> str:
        (first, last), (start, end) = self.days(zone), (each.astimezone(zone) for each in self)
        if self == self.of_days(first, last, zone):
            return f"on {first}" if first == last else f"from {first} to {last}"
        hours = f"on {first} from {start:%H:%M} to {end:%H:%M}"
        if end.date() > first + DAY or self.end - self.start >= DAY:
            return f"{hours} on {end.date()}"
        return hours


def read_window(day: date | None, starts_at: str | None, ends_at: str | None, zone: tzinfo) -> Window:
    """A day alone is all of it. A time alone is on that day, and an end that is no later is on the next."""
    if not (starts_at or ends_at):
        if day is None:
            raise invalid_fields([("starts_at", "Give a day, or a start and an end")])
        return Window.of_days(day, day, zone)
    if not (starts_at and ends_at):
        raise invalid_fields([("ends_at" if starts_at else "starts_at", "Give both a start and an end, or neither")])
    start = read_moment("starts_at", starts_at, day, zone)
    if day not in (None, first := start.astimezone(zone).date()):
        raise invalid_fields([("starts_at", f"It is on {first}, but the day given is {day}")])
    end = read_moment("ends_at", ends_at, first, zone, after=start)
    if not start < end <= start + LONGEST:
        raise invalid_fields([("ends_at", f"It must be after the start, and within {LONGEST.days} days of it")])
    return Window(start, end)


def read_moment(field: str, text: str, day: date | None, zone: tzinfo, after: datetime | None = None) -> datetime:
    """In UTC. With `after` it is an end, so a date alone includes that day."""
    try:
        if clock := re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", text):
            if day is None:
                raise ValueError("A time alone needs a day beside it")
            local = datetime.combine(day, time()) + timedelta(hours=int(clock[1]), minutes=int(clock[2]))
            if int(clock[2]) > 59 or local > datetime.combine(day + DAY, time()):
                raise ValueError("It is not a time of day")
            return in_utc(local + DAY if after and local.replace(tzinfo=zone) <= after else local, zone)
        if not (shape := re.fullmatch(r"(?:19|2\d)\d\d-\d\d-\d\d([T ]\d.+)?", text)):
            raise ValueError("Give a local time as YYYY-MM-DDTHH:MM, or HH:MM beside a day")
        if shape[1]:
            return in_utc(datetime.fromisoformat(text), zone)
        return Window.of_days(date.fromisoformat(text), date.fromisoformat(text), zone)[bool(after)]
    except (ValueError, OverflowError) as fault:
        raise invalid_fields([(field, str(fault))]) from None


def in_utc(moment: datetime, zone: tzinfo) -> datetime:
    """Raises ValueError for a local time that the clocks skip or repeat."""
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.astimezone(UTC) > second.astimezone(UTC):
        raise ValueError(f"{moment:%Y-%m-%d %H:%M} does not exist in {zone}, since the clocks go forward then")
    if first.astimezone(UTC) < second.astimezone(UTC):
        either = f"{first.isoformat()} or {second.isoformat()}"
        raise ValueError(f"That time comes twice in {zone}, since the clocks go back. Choose another, or give {either}")
    return first.astimezone(UTC)


def repeats(due_on: date, months: int | None, kept_day: int | None, first: date, last: date) -> Iterator[date]:
    """The later days of a series, from `first` to `last`."""
    day = first - DAY
    while months and (day := next_repeat(due_on, months, kept_day, day)[0]) <= last and day < date.max:
        yield day


def moments(window: Window, others: Iterable[tuple[Window, Item]]) -> list[frozenset[Item]]:
    """Each different set of the others that is under way together at some time within the window."""
    starting: dict[datetime, list[tuple[datetime, Item]]] = {window.start: []}
    edges = set(window)
    for other, item in others:
        if window.overlaps(other):
            start, end = max(other.start, window.start), min(other.end, window.end)
            starting.setdefault(start, []).append((end, item))
            edges |= {start, end}
    found, under_way = {}, list[tuple[datetime, Item]]()
    for start, _ in pairwise(sorted(edges)):
        under_way = [each for each in under_way if each[0] > start] + starting.get(start, [])
        found[frozenset(item for _, item in under_way)] = True
    return list(found)
