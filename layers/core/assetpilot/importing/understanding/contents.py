"""What a column holds, judged by a sample of its values."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cached_property

from assetpilot.domain.fields import DateOrder
from assetpilot.domain.keys import FULL_WIDTH
from assetpilot.domain.kinds import maintenance
from assetpilot.domain.written_dates import DoubtfulOrder, column_order, parse_date
from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.headers.senses import Contents
from assetpilot.importing.headers.words import words_of
from assetpilot.importing.reading.cells import SPREADSHEET_ERRORS, value_of
from assetpilot.importing.reading.table import Rows
from assetpilot.importing.understanding import money, units
from assetpilot.importing.understanding.foreign_labels import NO, YES, in_english
from assetpilot.importing.understanding.mentions import EMAIL, stands_for_nobody
from assetpilot.importing.understanding.sheet import NO_VALUE
from assetpilot.importing.understanding.statuses import is_status

SAMPLE = 200
LONGEST_NAME = 120
_FLAGS = {word.lower() for word in ("true", "false", "yes", "no", "y", "n", "x", *YES, *NO)}
# These name a part of a company, and no person.
_NO_PERSON = """it ict hr team dept department group service services desk helpdesk support office operations ops sales
    finance marketing engineering resources success management infrastructure security facilities legal company
    corporate personal owned inc ltd llc corp gmbh ag sa sas sl equipe direction dsi informatique ressources abteilung
    vertrieb equipo departamento recursos sistemas"""
_NO_PERSONS_WORDS = frozenset(_NO_PERSON.split())


class Sample:
    """The first rows of a table and others from all through it, without their blanks."""

    def __init__(self, rows: Rows, today: date) -> None:
        self._all, self._today = rows, today

    @cached_property
    def rows(self) -> list[list[str]]:
        step = len(self._all) // SAMPLE + 1
        return self._all[:SAMPLE] + self._all[SAMPLE::step]

    def values(self, at: int) -> list[str]:
        return [text for cells in self.rows if (text := _value(cells[at]))]

    def share(self, at: int, contents: Contents) -> float | None:
        """How many of its different values are such, from 0 to 1. None if it has no values."""
        values = self.values(at)
        if contents in ("person", "full name", "email", "username"):
            values = [text for text in values if not _is_nobody(text)]
        if not (different := set(values)):
            return 1 if contents == "date or blank" else None
        if contents == "code" and len(different) < len(values):
            return 0
        if contents == "coming date":
            return float(self._days(at) is not None and not self.has_mostly_passed(at))
        return sum(map(_TESTS[contents], different)) / len(different)

    def has_mostly_passed(self, at: int) -> bool:
        """At least half of its dates are today's or earlier, or may be."""
        days = [min(each) for text in self.values(at) if (each := readings(text))]
        return bool(days) and sum(day <= self._today for day in days) * 2 >= len(days)

    def _days(self, at: int) -> dict[str, date] | None:
        """The day of each text in the whole column. None if any is not plainly a date, and so would be an error."""
        texts = {text for cells in self._all if (text := _value(cells[at]))}
        order = column_order(texts)
        try:
            return {text: day for text in texts if (day := parse_date(text, order))}
        except ValueError:
            return None


def _value(cell: str) -> str | None:
    text = value_of(cell.translate(FULL_WIDTH))
    return text if text and text.lower() not in NO_VALUE and text not in SPREADSHEET_ERRORS else None


def readings(text: str) -> list[date]:
    """The days that it may mean, with the day or the month first."""
    orders: tuple[DateOrder, ...] = ("dmy", "mdy")
    days = []
    for order in orders:
        with suppress(ValueError):
            days.append(parse_date(text, order))
    return [day for day in days if day]


def _is_nobody(text: str) -> bool:
    return stands_for_nobody(in_english("assets", "custodian", text) or text)


def _is_text(text: str) -> bool:
    # Digits alone may be a day's number, and are as likely a tag.
    return len(text) <= LONGEST_NAME and text.lower() not in _FLAGS and (text.isdecimal() or not _is_date(text))


def _is_date(text: str) -> bool:
    try:
        parse_date(text, None)
    except ValueError as fault:
        return isinstance(fault, DoubtfulOrder)
    return True


def _is_length(text: str) -> bool:
    try:
        units.parse_length(text, "days", 600)
    except ValueError:
        return False
    return True


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_label(text: str) -> bool:
    return _is_text(text) and any(map(str.isalpha, text))


def _is_email(text: str) -> bool:
    return bool(re.fullmatch(EMAIL, text)) and _is_text(text)


def _is_person(text: str) -> bool:
    """A directory's path to a person is no name."""
    return _is_label(text) and not text.upper().startswith("CN=")


def _is_full_name(text: str) -> bool:
    if _is_email(text):
        return True
    parts = text.split()
    is_shaped = 2 <= len(parts) <= 5 and not (parts[0].islower() or parts[-1].islower() or _has_digit(text))
    return is_shaped and _is_label(text) and _NO_PERSONS_WORDS.isdisjoint(words_of(text))


def _is_status(text: str) -> bool:
    return is_status(in_english("assets", "status", text) or text)


def is_choice(field: str, text: str) -> bool:
    """It is one of the values of that field of a maintenance task."""
    spellings = (word for value, words in maintenance.KIND[field].choices.items() for word in (value, *words))
    return spelling_key(in_english("maintenance", field, text) or text) in map(spelling_key, spellings)


_TESTS: dict[Contents, Callable[[str], bool]] = {
    "anything": lambda text: True,
    "text": _is_text,
    "label": _is_label,
    # With digits, a "type" is more likely a model.
    "category": lambda text: _is_label(text) and not _has_digit(text),
    "code": lambda text: _is_text(text) and _has_digit(text) and len(text) <= 24 and " " not in text,
    "person": _is_person,
    "full name": _is_full_name,
    "email": _is_email,
    # The account of a computer ends in a dollar sign.
    "username": lambda text: _is_label(text) and " " not in text and not text.endswith("$") and len(text) < 32,
    "date": _is_date,
    "date or blank": _is_date,
    "work": lambda text: is_choice("kind", text),
    "amount": money.is_amount,
    "length": _is_length,
    "count": lambda text: bool(re.fullmatch(r"\d[\d.,' ]*(E\+\d+)?", text)),
    "flag": lambda text: text.lower() in _FLAGS or bool(in_english("assets", "encrypted", text)),
    "status": _is_status,
    "known status": _is_status,
    "version": _has_digit,
}
