"""Puts the day's reminders in the outbox. It may run any number of times a day, and says nothing twice."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from assetpilot.domain.channels import BORROWER, LOAN_EVENTS, Channel
from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds import REMINDERS
from assetpilot.inventory import checking
from assetpilot.inventory.finding import Lookup
from assetpilot.notifying.matches import CHECKING_SECONDS
from assetpilot.settings import Settings
from assetpilot.store.audit import proposals
from assetpilot.store.database import Database
from assetpilot.store.inventory import checks
from assetpilot.store.jobs import queue
from assetpilot.store.notifying import channels, reminders
from assetpilot.store.transaction import Row, Transaction

ITEMS_IN_MESSAGE = 500


def remind(db: Database, settings: Settings) -> None:
    now = settings.clock.local_now()
    clock = replace(settings.clock, frozen_at=now)  # So that the day cannot change between two look-ups.
    with db.transaction() as tx:
        found = cache(lambda event: _needing_attention(tx, event, clock))
        checked = cache(lambda: _checks_in_digest(tx, clock))
        # Locked, so that two workers do not both find a reminder unsent.
        for channel in channels.listed(tx, lock=True):
            if channel.off_since is None and _is_time(channel, now, settings.reminder_hour):
                _Reminding(tx, channel, clock, settings.reminder_repeat_days, found, checked).run()


def _needing_attention(tx: Transaction, event: str, clock: Clock) -> list[Row]:
    """Each has a `subject`, which names it from one day to the next."""
    kind, reminder = REMINDERS[event]
    shape = {**reminder.shape, "subject": "id"}
    if reminder.dated_by:
        shape["subject_date"] = reminder.dated_by
    items = Lookup(tx, kind.name, clock, reminder.where(clock.today())).rows(shape, sort=reminder.sort)
    for item in items:
        item["subject"] = str(item["subject"])
        if reminder.dated_by:
            item["subject"] += f" {item.pop('subject_date')}"
    return items


def _checks_in_digest(tx: Transaction, clock: Clock) -> list[Row]:
    outcomes = checking.run(tx, clock, checks.listed(tx), checking.counted, CHECKING_SECONDS)
    return [
        {"id": each.check.id, "name": each.check.name, "state": each.state, "matches": each.matches, "note": each.note}
        for each in outcomes
        if each.state != "off"
    ]


def _is_time(channel: Channel, now: datetime, hour: int) -> bool:
    """From the hour on. Before it, only for a new channel, or one whose last day was missed."""
    yesterday = (now - timedelta(days=1)).replace(hour=hour, minute=0, second=0, microsecond=0)
    return now.hour >= hour or channel.reminded_at is None or channel.reminded_at < yesterday


class _Reminding:
    def __init__(
        self,
        tx: Transaction,
        channel: Channel,
        clock: Clock,
        repeat_days: int,
        found: Callable[[str], list[Row]],
        checked: Callable[[], list[Row]],
    ) -> None:
        self._tx, self._channel, self._clock, self._found = tx, channel, clock, found
        self._checked, self._now = checked, clock.local_now()
        self._long_ago = clock.today() - timedelta(days=repeat_days)

    def run(self) -> None:
        channel = self._channel
        wanted = [event for event in REMINDERS if event in channel.events]
        loans = [event for event in wanted if event in LOAN_EVENTS]
        if channel.address == BORROWER:
            self._by_borrower(loans)
        else:
            for event in wanted:
                # A program wants to know whom to write to. A team's channel wants one list.
                if event in loans and channel.type == "webhook":
                    self._by_borrower([event])
                else:
                    self._as_list(event)
        if "digest" in channel.events:
            self._digest()
        reminders.note_reminded(self._tx, channel.id, self._now)

    def _news(self, event: str) -> list[Row]:
        current = [item["subject"] for item in self._found(event)]
        told = reminders.told_since(self._tx, self._channel.id, event, self._long_ago, current)
        return [item for item in self._found(event) if item["subject"] not in told]

    def _as_list(self, event: str) -> None:
        news = self._news(event)
        size = ITEMS_IN_MESSAGE if self._channel.type == "webhook" else max(len(news), 1)
        for start in range(0, len(news), size):
            self._send(event, news[start : start + size])
        self._note(event, news)

    def _by_borrower(self, events: list[str]) -> None:
        """One who has news is told of all their loans, so that their reminders stay together."""
        borrowers = {item["person"]["id"] for event in events for item in self._news(event)}
        held: dict[int, list[Row]] = defaultdict(list)
        for event in events:
            theirs = [item for item in self._found(event) if item["person"]["id"] in borrowers]
            for item in theirs:
                held[item["person"]["id"]].append(item)
            self._note(event, theirs)
        for items in held.values():
            self._send(
                "checkout.overdue" if items[0]["days_overdue"] else "checkout.due", items, person=items[0]["person"]
            )

    def _digest(self) -> None:
        tx, day, since = self._tx, self._now.date(), self._now - timedelta(days=1)
        if reminders.told_since(tx, self._channel.id, "digest", day - timedelta(days=1), ["digest"]):
            return
        data = {
            "day": day,
            "attention": {event: len(self._found(event)) for event in REMINDERS},
            "checks": self._checked(),
            "approvals_waiting": proposals.with_status(tx, "pending", self._now, 1).total,
            "jobs_failed": queue.count_lately_failed(tx),
            "changes": reminders.count_changes(tx, since),
            "not_covered": {
                kind.name: Lookup(tx, kind.name, self._clock, reminder.not_covered).count()
                for kind, reminder in REMINDERS.values()
                if reminder.not_covered
            },
        }
        channels.send(tx, self._channel, "digest", self._now, data)
        self._note("digest", [{"subject": "digest"}])

    def _send(self, event: str, items: list[Row], **more: Row) -> None:
        shown = [
            {name: value for name, value in item.items() if name != "subject"} for item in items[:ITEMS_IN_MESSAGE]
        ]
        channels.send(self._tx, self._channel, event, self._now, {"total": len(items), "items": shown, **more})

    def _note(self, event: str, items: list[Row]) -> None:
        if items:
            reminders.note_sent(
                self._tx, self._channel.id, event, [item["subject"] for item in items], self._now.date()
            )
