"""A header and numbered rows: what every file format is read into."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, overload

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.wording import count
from assetpilot.importing.options import MAX_CELL, MAX_CELLS, MAX_COLUMNS, MAX_EXTRA_COLUMNS, MAX_ROWS, PROVENANCE_TITLE
from assetpilot.importing.reading.footers import is_footnote, is_stray, is_total, mentions_total
from assetpilot.importing.reading.number_formats import FormatSigns
from assetpilot.importing.report import Problems, quote, refusal

NumberedRow = tuple[int, list[str]]

TRACES = "traces"
"""The system of a table whose rows sum up a file's spans, and so are nowhere in the file."""

_FOOTER_ROWS, _ROWS_COMPARED = 5, 20
# A comment, or the fence of text that was copied from a chat or a README.
_REMARK = re.compile(r"(#+|//)( |$)|```")
_UNIT = re.compile(
    r"[(\[]?(?:in )?(k?[$€£¥]|[kt]?(?:eur|usd|gbp|chf|sek|nok|dkk|cad|aud|jpy)|years?|yrs|months?|weeks?|days?|[kmgt]b"
    r"|ans|mois|jours|jahre|monate|tage|años|meses|días"
    r"|[mg]hz|k?w|kg|%|pcs|units?|text|date|number|[dmy]{1,4}[-/.][dmy]{1,4}[-/.][dmy]{1,4})[)\]]?",
    re.IGNORECASE,
)


class Rows(Sequence[list[str]]):
    """Each row is kept as one string, in a fifth of the memory that its cells would take. No cell has a NUL."""

    def __init__(self, header: list[str]) -> None:
        self._header = header
        self._packed: list[str] = []
        self.settled: dict[object, Any] = {}
        """What has been worked out from whole columns, for the batches to share."""
        self.withheld: list[int] = []
        """The columns that hold secrets. They read as blank."""

    def append(self, cells: list[str]) -> None:
        self._packed.append(_packed(cells))

    def replace(self, place: int, cells: list[str]) -> None:
        self._packed[place] = _packed(cells)

    def __len__(self) -> int:
        return len(self._packed)

    @overload
    def __getitem__(self, at: int) -> list[str]: ...
    @overload
    def __getitem__(self, at: slice) -> list[list[str]]: ...
    def __getitem__(self, at: int | slice) -> Any:
        return list(map(self._cells, self._packed[at])) if isinstance(at, slice) else self._cells(self._packed[at])

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._cells, self._packed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def _cells(self, packed: str) -> list[str]:
        cells = packed.split("\0")
        cells += [""] * (len(self._header) - len(cells))
        for at in self.withheld:
            cells[at] = ""
        return cells


def _packed(cells: list[str]) -> str:
    return "\0".join(cells).rstrip("\0")


class Table(NamedTuple):
    header_row: int
    header: list[str]
    numbers: list[int]
    rows: Rows
    """Trimmed, and each as wide as the header."""
    unfit: dict[int, list[str]]
    """Rows of the wrong shape or size, as the file has them."""
    numerals: Collection[str] = ()
    """Cells that the file gives as numbers, whose dot is therefore a decimal point."""
    kind: str | None = None
    """With `system`, set where we made the table ourselves, in the native columns."""
    system: str | None = None
    separator: str | None = None
    encoding: str | None = None
    unknown_holders: Collection[int] = ()
    """The numbers of the rows whose source could not say who has the asset, which is not to say that nobody has."""
    withdrawn: Mapping[str, Collection[str]] = {}
    """For a custom field, texts that an earlier import may have stored, though they are not its values."""
    format_signs: FormatSigns | None = None
    """The currencies that a workbook's number formats show."""


class Part(NamedTuple):
    """One of a file's tables."""

    name: str | None
    table: Table
    problems: Problems


def skip_titles(rows: Iterator[NumberedRow], header_row: int, problems: Problems) -> list[str]:
    """Reads up to the header, and answers with it."""
    *titles, header = [cells for _, cells in islice(rows, header_row) if "".join(cells).strip()]
    if titles and not PROVENANCE_TITLE.fullmatch(titles[0][0]):
        note = f"This is read as the header, which leaves out {count(len(titles), 'row')} above it."
        problems.add("warning", header_row, None, note)
    return header


def build_from_records(records: Iterable[tuple[int, dict[str, str]]], problems: Problems) -> Table:
    """For formats without a header. There is a column for each key that any record has."""
    positions: dict[str, int] = {}
    table, extras = _empty(0, []), 0
    for number, record in records:
        # Most records bring no new key, and comparing the sets is quicker than the loop.
        if not record.keys() <= positions.keys():
            for key in [key for key in record if key not in positions]:
                positions[key] = len(positions)
                table.header.append(key.strip())
                if key.startswith(EXTRA_PREFIX):
                    extras += 1
        _check_extent(len(table.rows) + 1, len(positions), extras)
        cells = [""] * len(positions)
        for key, value in record.items():
            cells[positions[key]] = value.strip()
        if any(cells):
            _check_sizes(cells, table, number, problems)
            table.numbers.append(number)
            table.rows.append(cells)
    return table


def build_table(header_row: int, header: list[str], body: Iterable[NumberedRow], problems: Problems) -> Table:
    table = _empty(header_row, [title.strip() for title in header])
    extras = sum(title.startswith(EXTRA_PREFIX) for title in table.header)
    _check_extent(0, len(header), extras)
    titled = max(at for at, title in enumerate(table.header, 1) if title)
    surely_fitting, follows_total = min(MAX_ROWS, MAX_CELLS // len(header)), False
    for number, raw in body:
        cells = list(map(str.strip, raw))
        if number == header_row + 1 and _take_units(cells, table.header):
            problems.add("warning", number, None, "This looks like a row of units. They count as part of the header.")
            continue
        whole = "".join(cells)
        # A row of dashes is as good as empty, and files that were joined end to end repeat their header.
        if not whole.strip("-") or cells == table.header:
            continue
        first = cells[0] or next(filter(None, cells))
        if first == whole and (
            (len(cells) == 1 and _REMARK.match(first)) or (titled > 1 and is_footnote(first, follows_total))
        ):
            problems.add("warning", number, None, f"{quote(first)} is not a record, and is left out.")
            continue
        follows_total = mentions_total(first.lower()) is not None and bool(table.numbers) and is_total(cells)
        if follows_total:
            problems.add("warning", number, None, "This looks like a row of totals, and is left out.")
            continue
        if number - header_row > surely_fitting:
            _check_extent(number - header_row, len(header), extras)
        if len(cells) == len(header) or _fit(cells, len(header), titled, number, problems):
            if len(whole) > MAX_CELL:
                _check_sizes(cells, table, number, problems)
            table.numbers.append(number)
            table.rows.append(cells)
        else:
            table.unfit[number] = cells
    _warn_of_last_rows(table, titled, problems)
    return table


def _warn_of_last_rows(table: Table, titled: int, problems: Problems) -> None:
    """A footer may say anything, and so may a record's name. So it is kept, where a known footnote is left out."""
    first = end = len(table.rows)
    while first > max(end - _FOOTER_ROWS, 0) and is_stray(table.rows[first - 1]):
        first -= 1
    filled = [sum(map(bool, cells)) for cells in table.rows[max(first - _ROWS_COMPARED, 0) : first]]
    if filled and min(filled) > 1 and sum(filled) * 2 > titled * len(filled):
        for place in range(first, end):
            note = f"The row has only {quote(''.join(table.rows[place]))}, and is read as a record."
            problems.add("warning", table.numbers[place], None, note + " If it is a footer, remove it.")


def _empty(header_row: int, header: list[str]) -> Table:
    return Table(header_row, header, [], Rows(header), {})


def _take_units(cells: list[str], header: list[str]) -> bool:
    units = {at: _UNIT.fullmatch(cell) for at, cell in enumerate(cells) if cell.strip("-")}
    # A lone first cell is more likely a tag.
    if not (any(units) and all(units.values()) and len(cells) <= len(header)):
        return False
    for at, unit in units.items():
        if unit and not header[at].startswith(EXTRA_PREFIX):
            header[at] += f" ({unit[1]})"
    return True


def _check_extent(rows: int, columns: int, extras: int) -> None:
    if columns - extras > MAX_COLUMNS:
        raise refusal(f"The file has more than {MAX_COLUMNS:,} columns.")
    if extras > MAX_EXTRA_COLUMNS:
        raise refusal(f"The file has more than {MAX_EXTRA_COLUMNS:,} custom fields.")
    if rows > MAX_ROWS:
        raise refusal(f"The file has more than {MAX_ROWS:,} rows. Split it.")
    # Most custom fields are blank in most rows, and a blank takes one byte.
    if rows * (columns - extras + extras // 4) > MAX_CELLS:
        raise refusal(f"The file has more than {MAX_CELLS:,} cells. Split it.")


def _fit(cells: list[str], width: int, titled: int, number: int, problems: Problems) -> bool:
    """Pad or cut a row to the header's width, if no value is lost or is likely to be in the wrong column."""
    shape = f"The row has {count(len(cells), 'cell')} and the header has {width}"
    if any(cells[width:]):
        problems.add("error", number, None, f"{shape}. Put quotes around a value that contains the separator.")
        return False
    if len(cells) == 1 and titled > 2:
        problems.add("error", number, None, f"{shape}. Remove {quote(cells[0])}, or add its separators.")
        return False
    if len(cells) < titled:
        problems.add("warning", number, None, f"{shape}, so its last columns are read as blank.")
    cells[:] = cells[:width] + [""] * (width - len(cells))
    return True


def _check_sizes(cells: list[str], table: Table, number: int, problems: Problems) -> None:
    if max(map(len, cells)) > MAX_CELL:
        for at, cell in enumerate(cells):
            # An exported value may have gained an apostrophe.
            if len(cell.removeprefix("'")) > MAX_CELL:
                problems.add("error", number, table.header[at], f"The cell is over {MAX_CELL:,} characters long.")
                table.unfit.setdefault(number, cells.copy())
                cells[at] = cell[0]
