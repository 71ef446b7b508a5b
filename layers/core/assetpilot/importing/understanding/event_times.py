"""When things happened, as a history gives it: a day, with or without a time."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, tzinfo

from assetpilot.domain import written_dates
from assetpilot.domain.fields import DateOrder
from assetpilot.domain.keys import FULL_WIDTH
from assetpilot.importing.report import quote
from assetpilot.importing.understanding import units
from assetpilot.importing.understanding.sheet import NO_VALUE, Sheet

_NO_TIME = NO_VALUE | {"no", "not yet", "not returned", "still out", "out", "open", "outstanding"}
_HAS_TIME = re.compile(r"\d:\d\d|^\d{5}[.,]\d+$")
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d")


class EventTimes:
    """A day without a time is kept as its first moment, so local midnight stands for some time on that day."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone

    def read(self, sheet: Sheet, field: str, indexes: Iterable[int]) -> dict[int, datetime]:
        texts, order = sheet.prose(field), sheet.options.date_order or units.date_order(sheet.title(field) or "")
        moments: dict[int, datetime] = {}
        parsed: dict[str, datetime | None] = {}
        for index in indexes:
            if not (text := texts[index]) or text.lower() in _NO_TIME:
                continue
            try:
                if text not in parsed:
                    parsed[text] = self._parse(text.translate(FULL_WIDTH), order)
            except ValueError as fault:
                sheet.error(index, field, f"{quote(text)} " + str(fault))
                continue
            if moment := parsed[text]:
                moments[index] = moment
        return moments

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()

    def is_same(self, one: datetime, other: datetime) -> bool:
        """As far as can be told. A file may give fewer decimals of a second than are stored."""
        if abs((one - other).total_seconds()) < 1:
            return True
        return self.day(one) == self.day(other) and (self._is_whole_day(one) or self._is_whole_day(other))

    def is_before(self, one: datetime, other: datetime) -> bool:
        return one < other and not self.is_same(one, other)

    def _is_whole_day(self, moment: datetime) -> bool:
        return moment.astimezone(self._zone).time() == time()

    def _parse(self, text: str, order: DateOrder | None) -> datetime | None:
        if not _HAS_TIME.search(text):
            day = written_dates.parse_date(text, order)
            return datetime.combine(day, time(), self._zone) if day else None
        # The general parser takes many times as long, and most systems write this form.
        if (iso := _ISO_TIME.match(text)) and written_dates.parse_date(iso[1], order):
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                return written_dates.parse_moment(text, order, self._zone)
            return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)
        return written_dates.parse_moment(text, order, self._zone)
