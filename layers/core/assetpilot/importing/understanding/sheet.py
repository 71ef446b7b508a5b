"""A table seen through one kind's fields. Values are read a column at a time, and faults are reported."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, tzinfo
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar, cast

from dateutil.relativedelta import relativedelta

from assetpilot.domain import written_dates
from assetpilot.domain.fields import EXTRA_PREFIX, MAX_TEXT, DateOrder
from assetpilot.domain.keys import FULL_WIDTH
from assetpilot.domain.sentences import advice, choice, field_name, joined
from assetpilot.importing.headers.columns import PROBLEMS_COLUMN, field_of, spelling_key
from assetpilot.importing.headers.mapping import ColumnMap, label_key, value_maps
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.reading.cells import SPREADSHEET_ERRORS, scientific, value_of
from assetpilot.importing.reading.number_formats import FormatSign
from assetpilot.importing.reading.table import TRACES, Table
from assetpilot.importing.report import Problems, quote
from assetpilot.importing.understanding import units
from assetpilot.importing.understanding.foreign_labels import NO, YES, in_english
from assetpilot.importing.understanding.systems import FILE, SourceSystem

Value = TypeVar("Value")

# These are nobody's date or number, though they could be something's name.
NO_VALUE = {"na", "none", "nan", "nat", "unknown", "tbd", "?", "inconnu", "unbekannt", "desconocido", "k.a.", "n/d"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})?")
_FLAGS = {"true": ("Yes", "Y", "1", *YES), "false": ("No", "N", "0", *NO)}


class Sheet:
    """Rows are addressed by their index, from 0. Those whose numbers are `left_out` have none."""

    def __init__(
        self,
        table: Table,
        kind: Kind,
        options: ImportOptions,
        problems: Problems,
        source: SourceSystem = FILE,
        left_out: Collection[int] = (),
        batch: Sequence[int] | None = None,
        quiet: bool = False,
    ) -> None:
        """With `batch`, only the rows at those places in the table. `quiet` says nothing of the header again."""
        self.kind = kind
        self.options = options
        self.source = source
        self.header = table.header
        self.system = table.system
        self.withdrawn = table.withdrawn
        self.numerals = table.numerals
        self.home_currency: str | None = None
        """The installation's."""
        self.amounts_read: dict[str, Sequence[Any]] | None = None
        """A row's amounts are read together and once, since they share a currency."""
        wanted = range(len(table.rows)) if batch is None else batch
        self.places = [at for at in wanted if table.numbers[at] not in left_out]
        self.numbers = [table.numbers[at] for at in self.places]
        self._rows = [table.rows[at] for at in self.places]
        self._table = table
        self._problems = problems
        self._is_first = not quiet and (not wanted or wanted[0] == table.rows.settled.get("first", 0))
        self._batch_start = wanted[0] if wanted else 0
        self._told: set[str] = set()
        self._columns = ColumnMap(options)
        self._positions = self._columns.positions(table.header, kind)
        self._labels = value_maps(options.value_mapping, kind)
        self._values: dict[tuple[str, int], list[str | None]] = {}
        self._faulty: set[int] = set()
        self._custom_dates: dict[str, list[str | None]] = {}
        self.read_as: dict[str, dict[str, str]] = {}
        """For each field, the labels that stand for another value."""
        self.unrecognised = self._name_other_columns(kind)
        self.proposed: dict[str, str] = {}
        """Columns that are not read, and the field that each may be."""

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

    def positions(self) -> dict[str, int]:
        return dict(self._positions)

    def read_columns(self, positions: Mapping[str, int], also_custom: Collection[int]) -> None:
        """Read these columns as the fields, in place of those so far. Any that is no longer read is a custom field."""
        custom = {self.header[at]: at for at in self._positions.values()} | self.unrecognised
        taken = set(positions.values()).difference(also_custom)
        self.unrecognised = {
            name: at for name, at in sorted(custom.items(), key=lambda each: each[1]) if at not in taken
        }
        self._positions = dict(positions)

    def is_also_custom(self, field: str) -> bool:
        return self._positions.get(field) in self.unrecognised.values()

    def is_mapped(self, title: str) -> bool:
        return self._columns.covers(title)

    def has_any(self, titles: Iterable[str]) -> bool:
        return not set(map(spelling_key, titles)).isdisjoint(map(spelling_key, self.unrecognised))

    def ignore(self, pattern: re.Pattern[str]) -> None:
        self.unrecognised = {name: at for name, at in self.unrecognised.items() if not pattern.search(self.header[at])}

    def error(self, index: int, field: str | None, message: str) -> None:
        self._faulty.add(index)
        self._problems.add("error", self.numbers[index], field and self.title(field), message, self.system != TRACES)

    def warn(self, index: int, field: str | None, message: str) -> None:
        self._problems.add("warning", self.numbers[index], field and self.title(field), message, self.system != TRACES)

    def warn_of_column(self, field: str | None, message: str) -> None:
        self._warn_once(None, field and self.title(field), message)

    def warn_of_cells(self, field: str, message: str) -> None:
        """Once in the file, in whichever batch such cells first come."""
        told = self._table.rows.settled.setdefault("told", {})
        if message not in self._told and told.setdefault((field, message), self._batch_start) == self._batch_start:
            self._told.add(message)
            self._problems.add("warning", None, self.title(field), message)

    def _warn_once(self, row: int | None, title: str | None, message: str) -> None:
        if self._is_first:
            self._problems.add("warning", row, title, message)

    def is_faulty(self, index: int) -> bool:
        return index in self._faulty

    def is_holder_unknown(self, index: int) -> bool:
        return self.numbers[index] in self._table.unknown_holders

    def require(self, *fields: str) -> None:
        for field in fields:
            for index, text in enumerate(self.prose(field)):
                if text is None:
                    self.error(index, field, "A value is needed.")

    def prose(self, field: str) -> list[str | None]:
        """Text that may be long and have several lines."""
        if (at := self._positions.get(field)) is None:
            return [None] * len(self)
        if (field, at) not in self._values:
            cells = [row[at] for row in self._rows]
            values = {cell: self._value(field, cell) for cell in set(cells)}
            if broken := SPREADSHEET_ERRORS.intersection(values):
                for index in (index for index, cell in enumerate(cells) if cell in broken):
                    self.warn(index, field, f"The cell shows the error {cells[index]}, and is read as blank.")
            self._values[field, at] = list(map(values.__getitem__, cells))
        return list(self._values[field, at])

    def in_whole_file(self, field: str, text: str) -> bool:
        return text in self._settled(self._positions.get(field), "values", frozenset)

    def is_same_as(self, index: int, place: int) -> bool:
        return self._rows[index] == self._table.rows[place]

    def number_of(self, place: int) -> int:
        return self._table.numbers[place]

    def fields_read(self) -> dict[str, str]:
        return {self.header[at]: field for field, at in sorted(self._positions.items(), key=lambda each: each[1])}

    def _value(self, field: str, cell: str) -> str | None:
        if field in self._labels and (mapped := self._labels[field].get(label_key(cell))) is not None:
            self.read_as.setdefault(field, {})[cell] = mapped
            return mapped or None
        if english := in_english(self.kind, field, cell):
            self.read_as.setdefault(field, {})[cell] = english
            return english
        return None if cell in SPREADSHEET_ERRORS else value_of(cell)

    def text(self, field: str) -> list[str | None]:
        texts = self.prose(field)
        is_plain = all(len(text) <= MAX_TEXT and "\n" not in text for text in texts if text)
        return texts if is_plain else self.parsed(field, texts, self._label)

    def full_names(self, whole: str, first: str, last: str) -> list[str | None]:
        parts = zip(self.text(whole), self.text(first), self.text(last), strict=True)
        names = [name or " ".join(filter(None, halves)) or None for name, *halves in parts]
        return self.parsed(last, names, self._label)

    def choices(self, field: str, words: Mapping[str, tuple[str, ...]]) -> list[str | None]:
        """`words` gives each allowed value its other spellings."""
        meanings = {spelling_key(word): value for value in words for word in (value, *words[value])}
        allowed = joined(", ", map(choice, words))

        def choose(text: str) -> str:
            if (value := meanings.get(spelling_key(text))) is None:
                raise ValueError("is not one of " + allowed + "." + advice("map_value", field))
            if spelling_key(text) != spelling_key(value):
                self.read_as.setdefault(field, {})[text] = value
            return value

        return self.parsed(field, self.prose(field), choose)

    def whole_numbers(self, field: str, least: int, most: int, unit: str = "") -> list[int | None]:
        def count(text: str) -> int:
            if re.fullmatch(r"[1-9]\d{0,2}[.,]000", text):
                raise ValueError(f"could be {text[:-4]} or {text[:-4]}000. Write it with digits alone.")
            if _THOUSANDS.fullmatch(text):
                text = re.sub(r"\D", "", text)
            digits = re.fullmatch(rf"(\d{{1,9}})(?:[.,]00?)?(?: ?{unit}s?)?", text, re.IGNORECASE)
            number = Decimal(digits[1]) if digits else scientific(text)
            if number is None or not least <= number <= most or number % 1:
                raise ValueError(f"is not a whole number{unit and f' of {unit}s'} from {least} to {most:,}.")
            return int(number)

        return self.parsed(field, self.figures(field), count)

    def lengths(self, field: str, most_months: int) -> list[relativedelta | None]:
        """Lengths of time, in the unit of the cell, or else of the header, or else in months."""
        unit = units.time_unit(self.title(field) or "")
        return self.parsed(field, self.figures(field), partial(units.parse_length, unit=unit, most_months=most_months))

    def dates(self, field: str) -> list[date | None]:
        texts = self.figures(field)
        order = self._date_order(self._positions.get(field), texts)
        return self.parsed(field, texts, partial(written_dates.parse_date, order=order))

    def moments(self, field: str, zone: tzinfo) -> list[datetime | None]:
        texts = self.figures(field)
        order = self._date_order(self._positions.get(field), texts)
        return self.parsed(field, texts, partial(written_dates.parse_moment, order=order, zone=zone))

    def flags(self, field: str) -> list[bool | None]:
        return [None if word is None else word == "true" for word in self.choices(field, _FLAGS)]

    def format_signs(self, field: str) -> list[FormatSign | None]:
        """The currency that each cell's number format shows. Empty if none does."""
        signs, at = self._table.format_signs, self._positions[field]
        return [signs.at(number, at) for number in self.numbers] if signs and signs.has(at) else []

    def from_whole_column(self, field: str, question: str, settle: Callable[[Iterable[str]], Value]) -> Value:
        return self._settled(self._positions.get(field), question, settle)

    def extra(self, index: int) -> dict[str, str]:
        cells = self._rows[index]
        extra = {name: value for name, at in self.unrecognised.items() if cells[at] and (value := value_of(cells[at]))}
        for name, days in self._custom_dates.items():
            if day := days[index]:
                extra[name] = day
            else:
                extra.pop(name, None)
        return extra

    def read_as_dates(self, name: str) -> None:
        """Give a custom field's dates in the one form that a search can compare. Its other texts stay as they are."""
        at, title = self.unrecognised[name], self.header[self.unrecognised[name]]
        texts = [value_of(cells[at]) for cells in self._rows]
        order = self._date_order(at, texts)
        days: dict[str | None, str | None] = {}
        faults: dict[str | None, ValueError] = {}
        for text in set(filter(None, texts)):
            try:
                days[text] = written_dates.as_iso(text, order)
            except ValueError as fault:
                days[text], faults[text] = text, fault
        for index, each in enumerate(texts):
            if isinstance(faults.get(each), written_dates.DoubtfulOrder):
                self._faulty.add(index)
                self._problems.add("error", self.numbers[index], title, f"{quote(each or '')} " + str(faults[each]))
            elif each and each in faults and each.lower() not in NO_VALUE:
                note = f"{quote(each)} is not a date, so a search by date will not find it."
                self._problems.add("warning", self.numbers[index], title, note)
        self._custom_dates[name] = list(map(days.get, texts))

    def _date_order(self, at: int | None, texts: list[str | None]) -> DateOrder | None:
        if self.options.date_order or at is None or not any(map(written_dates.has_year_last, filter(None, set(texts)))):
            return self.options.date_order
        return self._settled(at, "order", written_dates.column_order) or units.date_order(self.header[at])

    def _settled(self, at: int | None, question: str, settle: Callable[[Iterable[str]], Value]) -> Value:
        """From the whole column: rows that are left out, or in another batch, still show how it is written."""
        answers = self._table.rows.settled
        if (question, at) not in answers:
            cells = () if at is None else (value_of(cells[at]) for cells in self._table.rows)
            answers[question, at] = settle(cell.translate(FULL_WIDTH) for cell in cells if cell)
        return cast(Value, answers[question, at])

    def figures(self, field: str) -> list[str | None]:
        texts = self.prose(field)
        plain = {text: text if text.isascii() else text.translate(FULL_WIDTH) for text in set(texts) if text}
        figures: dict[str | None, str] = {text: each for text, each in plain.items() if each.lower() not in NO_VALUE}
        return list(map(figures.get, texts))

    def parsed(self, field: str, texts: list[str | None], parse: Callable[[str], Value]) -> list[Value | None]:
        values: dict[str | None, Value] = {}
        faults: dict[str | None, str] = {}
        for text in set(filter(None, texts)):
            try:
                values[text] = parse(text)
            except ValueError as fault:
                faults[text] = f"{quote(text)} " + str(fault)
        if faults:
            for index, each in enumerate(texts):
                if each in faults:
                    self.error(index, field, faults[each])
        return [values.get(each) for each in texts]

    def _name_other_columns(self, kind: Kind) -> dict[str, int]:
        named: dict[str, int] = {}
        for at, title in enumerate(self._table.header):
            if at in self._positions.values() or not (title or at in self._filled_without_title()):
                continue
            if title == PROBLEMS_COLUMN or at in self._table.rows.withheld:
                continue
            name = title.removeprefix(EXTRA_PREFIX) or f"column {at + 1}"
            if name in named or title in map(self.title, self._positions):
                name = f"{title} (column {at + 1})"
            named[name] = at
            if (field := field_of(title, kind)) and not any(
                map(self._columns.covers, (title, self.title(field) or ""))
            ):
                note = (
                    "Two columns could be "
                    + field_name(field)
                    + f". It is read from column {self._positions[field] + 1}."
                )
                self._warn_once(self._table.header_row, title, note)
        return named

    def _filled_without_title(self) -> set[int]:
        answers, untitled = self._table.rows.settled, [at for at, title in enumerate(self.header) if not title]
        if "untitled" not in answers:
            answers["untitled"] = {at for cells in self._table.rows for at in untitled if cells[at]}
        return cast(set[int], answers["untitled"])

    def _label(self, text: str) -> str:
        if "\n" in text:
            # Rows that an open quote has swallowed bring their separators along.
            if (mark := self._table.separator) and text.count(mark) >= max(len(self.header) - 1, 1):
                raise ValueError("runs over several lines. Is a quote not closed?")
            text = " ".join(text.split())
        if len(text) > MAX_TEXT:
            raise ValueError(f"is over {MAX_TEXT} characters long.")
        return text
