"""A table seen through one kind's fields. Values are read a column at a time, and faults are reported."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import partial
from typing import TypeVar

from assetpilot.domain.fields import MAX_TEXT
from assetpilot.importing import dates, money
from assetpilot.importing.cells import FULL_WIDTH, scientific, value_of
from assetpilot.importing.columns import EXTRA_PREFIX, PROBLEMS_COLUMN, field_of, spelling_key
from assetpilot.importing.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.report import Problems, quote, some_of
from assetpilot.importing.table import Table

Value = TypeVar("Value")

# These are nobody's date or number, though they could be something's name.
_NO_VALUE = {"na", "none", "nan", "nat", "unknown", "tbd", "?"}


class Sheet:
    """Rows are addressed by their index, from 0. Those whose numbers are `left_out` have none."""

    def __init__(
        self, table: Table, kind: Kind, options: ImportOptions, problems: Problems, left_out: Collection[int] = ()
    ) -> None:
        self.options = options
        self.header = table.header
        self.numbers = [number for number in table.numbers if number not in left_out]
        self._rows = [cells for number, cells in zip(table.numbers, table.rows, strict=True) if number not in left_out]
        self._table = table
        self._problems = problems
        self._columns = ColumnMap(options)
        self._positions = self._columns.positions(table.header, kind)
        self._faulty: set[int] = set()
        self.unrecognised = self._name_other_columns(kind)

    def __len__(self) -> int:
        return len(self.numbers)

    def title(self, field: str) -> str | None:
        return self._table.header[self._positions[field]] if field in self._positions else None

    def adopt(self, field: str, titles: Iterable[str]) -> None:
        """Read the first of these unrecognised columns as the field, unless a mapping says otherwise."""
        if self._columns.covers(self.title(field) or ""):
            return
        free = {
            spelling_key(self.header[at]): name
            for name, at in reversed(self.unrecognised.items())
            if not self._columns.covers(self.header[at])
        }
        if name := next((free[key] for key in map(spelling_key, titles) if key in free), None):
            at = self.unrecognised.pop(name)
            if field in self._positions:
                self.unrecognised[self.header[self._positions[field]]] = self._positions[field]
            self._positions[field] = at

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
        return [value_of(cells[at]) for cells in self._rows]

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
        order = self.options.date_order or dates.column_order(self._evidence(field, texts))
        return self._parsed(field, texts, partial(dates.parse_date, order=order))

    def amounts(self, field: str) -> list[Decimal | None]:
        texts = self._figures(field)
        distinct = set(filter(None, texts))
        if len(currencies := money.currencies(distinct)) > 1:
            mixed = f"Amounts in {some_of(currencies)} are stored as plain numbers, without conversion."
            self._problems.add("warning", None, self.title(field), mixed)
        numerals = self._table.numerals
        mark = money.column_mark({text for text in self._evidence(field, texts) if text not in numerals})
        return self._parsed(field, texts, lambda text: money.parse_money(text, "." if text in numerals else mark))

    def extra(self, index: int) -> dict[str, str]:
        cells = self._rows[index]
        return {name: value for name, at in self.unrecognised.items() if (value := value_of(cells[at]))}

    def _evidence(self, field: str, texts: list[str | None]) -> Iterable[str]:
        """Rows that are left out still show how their column is written."""
        if len(self) < len(self._table.rows) and (at := self._positions.get(field)) is not None:
            texts = [cells[at] for cells in self._table.rows]
        return filter(None, texts)

    def _figures(self, field: str) -> list[str | None]:
        texts = [text and text.translate(FULL_WIDTH) for text in self.prose(field)]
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
            if title == PROBLEMS_COLUMN:
                continue
            name = title.removeprefix(EXTRA_PREFIX) or f"column {at + 1}"
            if name in named or title in map(self.title, self._positions):
                name = f"{title} (column {at + 1})"
            named[name] = at
            if (field := field_of(title, kind)) and not any(
                map(self._columns.covers, (title, self.title(field) or ""))
            ):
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
