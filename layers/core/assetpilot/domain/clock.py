"""The time, as the inventory sees it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo


@dataclass(frozen=True)
class Clock:
    zone: tzinfo = UTC
    frozen_at: datetime | None = None

    def now(self) -> datetime:
        return self.frozen_at or datetime.now(UTC)

    def today(self) -> date:
        return self.now().astimezone(self.zone).date()
