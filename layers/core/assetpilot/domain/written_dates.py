"""Dates as people write them. Whether the day or the month comes first is settled for a whole column."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo

from dateutil import parser

from assetpilot.domain.fields import DateOrder
from assetpilot.domain.keys import name_key
from assetpilot.domain.sentences import advice, option
from assetpilot.domain.windows import in_utc

_TIME = r"(?:(?:T|,? +)\d{1,2}[:.]\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.]?)(\d\d|(?<=\D)\d(?=\D))\2(\d\d|(?<=\D)\d){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{{4}}|\d\d)\.?{_TIME}")
_WITH_TIME = re.compile(r"(.{6,30}?)(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|[-+]\d\d(?::?\d\d)?)?)")
# What systems write where they have no date.
_NEVER = re.compile(rf"(0000-00-00|0001[-/.]0?1[-/.]0?1|0?1[-/.]0?1[-/.](000)?1){_TIME}")
_EPOCH = date(1970, 1, 1)
_UNLIKE_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}
# A spreadsheet counts days from here, and shows the count in a cell that has lost its format.
_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d{1,20})?")
_WORD = re.compile(r"([^\W\d_]+)\.?")
_MONTHS = {
    "jan": "janvier janv januar janner jaenner enero ene",
    "feb": "fevrier fevr fev februar febrero",
    "mar": "mars marz maerz mrz marzo",
    "apr": "avril avr abril abr",
    "may": "mai mayo",
    "jun": "juin juni junio",
    "jul": "juillet juil juli julio",
    "aug": "aout agosto ago",
    "sep": "septembre septiembre setiembre",
    "oct": "octobre oktober okt octubre",
    "nov": "novembre noviembre",
    "dec": "decembre dezember dez diciembre dic",
}
_IN_ENGLISH = {name: month for month, names in _MONTHS.items() for name in names.split()}
_IN_ENGLISH |= dict.fromkeys(("de", "del", "er", "le", "den"), "")


class DoubtfulOrder(ValueError):
    """It is a date, but which one depends on whether the day or the month comes first."""


def column_order(texts: Iterable[str]) -> DateOrder | None:
    """The order of most of the dates that can be read in only one way."""
    votes: Counter[DateOrder] = Counter()
    for text in texts:
        if parts := _YEAR_LAST.fullmatch(text):
            first, second = int(parts[1]), int(parts[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                votes["dmy" if first > 12 else "mdy"] += 1
    return votes.most_common(1)[0][0] if votes else None


def has_year_last(text: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(text))


def parse_date(text: str, order: DateOrder | None) -> date | None:
    """Raises ValueError with the rest of a sentence that starts with the text."""
    day = None if _NEVER.fullmatch(text) else _day(text, order)
    return None if day == _EPOCH else day


def as_iso(text: str, order: DateOrder | None) -> str | None:
    """As a custom field stores a date. One that is in that form already keeps its time. Raises as `parse_date` does."""
    day = parse_date(text, order)
    if day is None:
        return None
    return text if text.startswith((f"{day}T", f"{day} ")) else day.isoformat()


def parse_moment(text: str, order: DateOrder | None, zone: tzinfo) -> datetime | None:
    """Without an offset it is a local time. Raises ValueError as `parse_date` does."""
    if (numbered := _from_day_number(text)) and not text.isdecimal():
        return in_utc(numbered, zone)
    if not (parts := _WITH_TIME.fullmatch(text)):
        raise ValueError("needs a day and a time, as in 2026-03-03 22:00.")
    if (day := parse_date(parts[1], order)) is None:
        return None
    try:
        return in_utc(parser.parse(parts[2], default=datetime.combine(day, time())), zone)
    except (ValueError, OverflowError) as fault:
        raise ValueError(f"is not a time that can be used: {fault}.") from None


def _day(text: str, order: DateOrder | None) -> date:
    if parts := _YEAR_FIRST.fullmatch(text):
        return _calendar_day(int(parts[1]), int(parts[3]), int(parts[4]))
    if parts := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, parts.groups())
        if len(parts[3]) == 2:
            year += 2000 if year < 70 else 1900
        order = order or column_order([text])
        day, month = (first, second) if order == "dmy" else (second, first)
        if order is None and day != month and max(day, month) <= 12:
            raise DoubtfulOrder("could be day first or month first." + advice("choose_date_order"))
        if order and day <= 12 < month <= 31:
            fault = f"is not {_ORDER_NAMES[order]}, as the column is read. See " + option("date_order") + "."
            raise DoubtfulOrder(fault)
        return _calendar_day(year, month, day)
    if numbered := _from_day_number(text):
        return numbered.date()
    return _with_month_name(text)


def _from_day_number(text: str) -> datetime | None:
    """Outside the years that two digits can mean, five digits are more likely something else."""
    if not _DAY_NUMBER.fullmatch(text):
        return None
    moment = _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    return moment if 1970 <= moment.year < 2070 else None


def _with_month_name(text: str) -> date:
    """dateutil fills in whatever is missing, which two different defaults give away."""
    names = parser.parserinfo()
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(name_key(word[1]), word[1]), text)
    if len(text) < 60 and any(map(names.month, _WORD.findall(text))):
        try:
            days = {parser.parse(text, default=default, ignoretz=True).date() for default in _UNLIKE_DEFAULTS}
        except (ValueError, ArithmeticError):
            days = set()
        if len(days) == 1:
            return _calendar_day(*days.pop().timetuple()[:3])
    raise ValueError("is not a date. Write it as YYYY-MM-DD.")


def _calendar_day(year: int, month: int, day: int) -> date:
    if year < 1900:
        raise ValueError("is before 1900. Leave the cell blank if there is no date.")
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is not a day in the calendar.") from None
