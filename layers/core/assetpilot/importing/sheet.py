"""A table seen through one kind's fields. Values are read a column at a time, and faults are reported."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from functools import partial
from typing import TypeVar

from assetpilot.domain.fields import MAX_TEXT
from assetpilot.importing import dates, money
from assetpilot.importing.cells import scientific, value_of
from assetpilot.importing.columns import field_of, field_positions, spelling_key
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.report import Problems, quote, some_of
from assetpilot.importing.table import Table

Value = TypeVar("Value")

# These are nobody's date or number, though they could be something's name.
_NO_VALUE = {"na", "none", "nan", "nat", "unknown", "tbd", "?", "0000-00-00", "0000-00-00 00:00:00"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


class Sheet:
    """Rows are addressed by their index, from 0."""

    def __init__(self, table: Table, kind: Kind, options: ImportOptions, problems: Problems) -> None:
        self.options = options
        self.numbers = table.numbers
        self._table = table
        self._problems = problems
        self._positions = field_positions(table.header, kind)
        self._faulty: set[int] = set()
        self.unrecognised = self._name_other_columns(kind)

    def __len__(self) -> int:
        return len(self.numbers)

    def title(self, field: str) -> str | None:
        return self._table.header[self._positions[field]] if field in self._positions else None

    def error(self, index: int, field: str | None, message: str) -> None:
        self._faulty.add(index)
        self._problems.add("error", self.numbers[index], field and self.title(field), message)

    def warn(self, index: int, field: str | None, message: str) -> None:
        self._problems.add("warning", self.numbers[index], field and self.title(field), message)

    def is_faulty(self, index: int) -> bool:
        return index in self._faulty

    def require(self, *fields: str) -> None:
        for field in fields:
            for index, text in enumerate(self.prose(field)):
                if text is None:
                    self.error(index, field, "A value is needed.")

    def prose(self, field: str) -> list[str | None]:
        """Text that may be long and have several lines."""
        if (at := self._positions.get(field)) is None:
            return [None] * len(self)
        return [value_of(cells[at]) for cells in self._table.rows]

    def text(self, field: str) -> list[str | None]:
        return self._parsed(field, self.prose(field), _label)

    def full_names(self, whole: str, first: str, last: str) -> list[str | None]:
        parts = zip(self.text(whole), self.text(first), self.text(last), strict=True)
        names = [name or " ".join(filter(None, halves)) or None for name, *halves in parts]
        return self._parsed(last, names, _label)

    def choices(self, field: str, words: Mapping[str, tuple[str, ...]]) -> list[str | None]:
        """`words` gives each allowed value its other spellings."""
        meanings = {spelling_key(word): value for value in words for word in (value, *words[value])}

        def choose(text: str) -> str:
            if (value := meanings.get(spelling_key(text))) is None:
                raise ValueError(f"is not one of {', '.join(words)}.")
            return value

        return self._parsed(field, self.prose(field), choose)

    def whole_numbers(self, field: str, least: int, most: int, unit: str = "") -> list[int | None]:
        def count(text: str) -> int:
            digits = re.fullmatch(rf"(\d{{1,9}})(?:[.,]00?)?(?: ?{unit}s?)?", text, re.IGNORECASE)
            number = Decimal(digits[1]) if digits else scientific(text)
            if number is None or not least <= number <= most or number % 1:
                raise ValueError(f"is not a whole number{unit and f' of {unit}s'} from {least} to {most:,}.")
            return int(number)

        return self._parsed(field, self._figures(field), count)

    def dates(self, field: str) -> list[date | None]:
        texts = self._figures(field)
        order = self.options.date_order or dates.column_order(filter(None, texts))
        return self._parsed(field, texts, partial(dates.parse_date, order=order))

    def amounts(self, field: str) -> list[Decimal | None]:
        texts = self._figures(field)
        distinct = set(filter(None, texts))
        if len(currencies := money.currencies(distinct)) > 1:
            mixed = f"Amounts in {some_of(currencies)} are stored as plain numbers, without conversion."
            self._problems.add("warning", None, self.title(field), mixed)
        return self._parsed(field, texts, partial(money.parse_money, mark=money.column_mark(distinct)))

    def extra(self, index: int) -> dict[str, str]:
        cells = self._table.rows[index]
        return {name: value for name, at in self.unrecognised.items() if (value := value_of(cells[at]))}

    def _figures(self, field: str) -> list[str | None]:
        texts = [text and text.translate(_FULL_WIDTH) for text in self.prose(field)]
        return [None if text and text.lower() in _NO_VALUE else text for text in texts]

    def _parsed(self, field: str, texts: list[str | None], parse: Callable[[str], Value]) -> list[Value | None]:
        values: dict[str | None, Value] = {}
        faults: dict[str | None, str] = {}
        for text in set(filter(None, texts)):
            try:
                values[text] = parse(text)
            except ValueError as fault:
                faults[text] = f"{quote(text)} {fault}"
        for index, each in enumerate(texts if faults else ()):
            if each in faults:
                self.error(index, field, faults[each])
        return [values.get(each) for each in texts]

    def _name_other_columns(self, kind: Kind) -> dict[str, int]:
        named: dict[str, int] = {}
        for at, title in enumerate(self._table.header):
            if at in self._positions.values() or not (title or any(cells[at] for cells in self._table.rows)):
                continue
            name = title or f"column {at + 1}"
            if name in named or name in map(self.title, self._positions):
                name = f"{title} (column {at + 1})"
            named[name] = at
            if field := field_of(title, kind):
                note = f"Two columns could be {field}. It is read from column {self._positions[field] + 1}."
                self._problems.add("warning", self._table.header_row, title, note)
        return named


def _label(text: str) -> str:
    if "\n" in text:
        if re.search(r"[,;\t|]", text):
            raise ValueError("runs over several lines. Is a quote not closed?")
        text = " ".join(text.split())
    if len(text) > MAX_TEXT:
        raise ValueError(f"is over {MAX_TEXT} characters long.")
    return text
