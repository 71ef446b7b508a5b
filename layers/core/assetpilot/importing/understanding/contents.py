"""What a column holds, judged by a sample of its values."""

import re
from collections.abc import Callable
from functools import cached_property

from assetpilot.domain.keys import FULL_WIDTH
from assetpilot.domain.written_dates import DoubtfulOrder, parse_date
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

    def __init__(self, rows: Rows) -> None:
        self._all = rows

    @cached_property
    def rows(self) -> list[list[str]]:
        step = len(self._all) // SAMPLE + 1
        return self._all[:SAMPLE] + self._all[SAMPLE::step]

    def values(self, at: int) -> list[str]:
        texts = (value_of(cells[at].translate(FULL_WIDTH)) for cells in self.rows)
        return [text for text in texts if text and text.lower() not in NO_VALUE and text not in SPREADSHEET_ERRORS]

    def share(self, at: int, contents: Contents) -> float | None:
        """How many of its different values are such, from 0 to 1. None if it has no values."""
        values = self.values(at)
        if contents in ("person", "full name", "email", "username"):
            values = [text for text in values if not _is_nobody(text)]
        if not (different := set(values)):
            return None
        if contents == "code" and len(different) < len(values):
            return 0
        return sum(map(_TESTS[contents], different)) / len(different)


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
    "amount": money.is_amount,
    "length": _is_length,
    "count": lambda text: bool(re.fullmatch(r"\d[\d.,' ]*(E\+\d+)?", text)),
    "flag": lambda text: text.lower() in _FLAGS or bool(in_english("assets", "encrypted", text)),
    "status": _is_status,
    "known status": _is_status,
    "version": _has_digit,
}
