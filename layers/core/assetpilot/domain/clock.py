"""The time as the inventory sees it, and the currency that it counts in."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo


@dataclass(frozen=True)
class Clock:
    zone: tzinfo = UTC
    frozen_at: datetime | None = None
    currency: str | None = None
    """That of an amount which names none. It travels with the zone, since both say where the company is."""

    def now(self) -> datetime:
        return self.frozen_at or datetime.now(UTC)

    def local_now(self) -> datetime:
        return self.now().astimezone(self.zone)

    def today(self) -> date:
        return self.local_now().date()

    def in_words(self, moment: datetime) -> str:
        """As in 2026-11-12 22:00 CET."""
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"
