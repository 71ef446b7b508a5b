"""Maintenance and freezes as an iCalendar feed."""

from datetime import timedelta

from icalendar import Calendar, Event

from assetpilot.domain.clock import Clock
from assetpilot.domain.plain_text import plain
from assetpilot.domain.secrets import redact
from assetpilot.domain.windows import DAY, Window
from assetpilot.store.inventory.bookings import Booking, during, freezes_during
from assetpilot.store.transaction import Row, Transaction

DAYS_BACK, DAYS_AHEAD = timedelta(90), timedelta(400)


def calendar_feed(tx: Transaction, clock: Clock) -> bytes:
    """Repeats are listed one by one, since iCalendar's own rule skips a month that lacks the day."""
    first, last = clock.today() - DAYS_BACK, clock.today() + DAYS_AHEAD
    feed = Calendar()
    for name, value in (
        ("prodid", "-//AssetPilot//EN"),
        ("version", "2.0"),
        ("x-wr-calname", "AssetPilot maintenance"),
    ):
        feed.add(name, value)
    events = [_task(booking, clock) for booking in during(tx, Window.of_days(first, last, clock.zone), clock)]
    for fields in (*events, *map(_freeze, freezes_during(tx, first, last))):
        event = Event()
        for key, given in (fields | {"dtstamp": clock.now()}).items():
            if given:
                event.add(key, plain(redact(given)) if isinstance(given, str) else given)
        feed.add_component(event)
    return bytes(feed.to_ical())


def _task(booking: Booking, clock: Clock) -> Row:
    task, (day, last) = booking.task, booking.window.days(clock.zone)
    work = "Maintenance" if task["kind"] == "other" else task["kind"].replace("_", " ").capitalize()
    start, end = booking.window if task["starts_at"] else (day, last + DAY)
    lines = [
        f"A repeat of task {task['task_id']}, not yet booked." if booking.foreseen else f"Task {task['task_id']}.",
        "The asset goes down." if task["takes_down"] else "The asset stays up.",
        task["assignee"] and f"Assigned to {task['assignee']}.",
        task["notes"],
    ]
    return {
        # A task keeps its id when it is moved, so that a calendar moves its event.
        "uid": f"task-{task['task_id']}{'' if str(day) == task['due_on'] else f'-{day}'}@assetpilot",
        "summary": f"{work}: {task['asset']['name']} ({task['asset']['tag']})",
        "dtstart": start,
        "dtend": end,
        "description": "\n".join(filter(None, lines)),
        "status": "TENTATIVE" if booking.foreseen else "CONFIRMED",
    }


def _freeze(freeze: Row) -> Row:
    return {
        "uid": f"freeze-{freeze['id']}@assetpilot",
        "summary": f"Freeze: {freeze['name']}",
        "dtstart": freeze["starts_on"],
        "dtend": min(freeze["ends_on"], freeze["ends_on"].max - DAY) + DAY,
        "description": freeze["notes"],
        "transp": "TRANSPARENT",
    }
