"""A header and numbered rows: what every file format is read into."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from assetpilot.domain.wording import count
from assetpilot.importing.options import MAX_CELL, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from assetpilot.importing.report import Problems, quote, refusal

NumberedRow = tuple[int, list[str]]

_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_FIGURE = re.compile(r"([A-Z]{3} )?[\W\d]*(\d [^\W\d]+)?")
# A comment, or the fence of text that was copied from a chat or a README.
_REMARK = re.compile(r"(#+|//)( |$)|```")


class Table(NamedTuple):
    header_row: int
    header: list[str]
    numbers: list[int]
    rows: list[list[str]]
    """Trimmed, and each as wide as the header."""
    unfit: dict[int, list[str]]
    """Rows of the wrong shape or size, as the file has them."""
    numerals: Collection[str] = ()
    """Cells that the file gives as numbers, whose dot is therefore a decimal point."""


def skip_titles(rows: Iterator[NumberedRow], header_row: int, problems: Problems) -> list[str]:
    """Reads up to the header, and answers with it."""
    *titles, header = [cells for _, cells in islice(rows, header_row) if "".join(cells).strip()]
    if titles:
        note = f"This is read as the header, which leaves out {count(len(titles), 'row')} above it."
        problems.add("warning", header_row, None, note)
    return header


def build_from_records(records: Iterable[tuple[int, dict[str, str]]], problems: Problems) -> Table:
    """For formats without a header. There is a column for each key that any record has."""
    positions: dict[str, int] = {}
    table = Table(0, [], [], [], {})
    for number, record in records:
        for key in () if record.keys() <= positions.keys() else record:
            positions.setdefault(key, len(positions))
        _check_extent(len(table.rows) + 1, len(positions))
        if any(cells := [record.get(key, "").strip() for key in positions]):
            table.numbers.append(number)
            table.rows.append(cells)
    table.header.extend(key.strip() for key in positions)
    for number, cells in zip(table.numbers, table.rows, strict=True):
        cells += [""] * (len(positions) - len(cells))
        _check_sizes(cells, table, number, problems)
    return table


def build_table(header_row: int, header: list[str], body: Iterable[NumberedRow], problems: Problems) -> Table:
    _check_extent(0, len(header))
    table = Table(header_row, [title.strip() for title in header], [], [], {})
    titled = max(at for at, title in enumerate(table.header, 1) if title)
    for number, raw in body:
        cells = [cell.strip() for cell in raw]
        # Files that were joined end to end repeat their header.
        if not any(cells) or cells == table.header:
            continue
        if len(cells) == 1 and _REMARK.match(cells[0]):
            problems.add("warning", number, None, f"{quote(cells[0])} is not a record, and is left out.")
            continue
        _check_extent(number - header_row, len(header))
        if len(cells) == len(header) or _fit(cells, len(header), titled, number, problems):
            _check_sizes(cells, table, number, problems)
            table.numbers.append(number)
            table.rows.append(cells)
        else:
            table.unfit[number] = cells
    if len(table.rows) > 1 and _is_total(table.rows[-1]):
        table.rows.pop()
        problems.add("warning", table.numbers.pop(), None, "This looks like a row of totals, and is left out.")
    return table


def _check_extent(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise refusal(f"The file has more than {MAX_COLUMNS:,} columns.")
    if rows > MAX_ROWS:
        raise refusal(f"The file has more than {MAX_ROWS:,} rows. Split it.")
    if rows * columns > MAX_CELLS:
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


def _is_total(cells: list[str]) -> bool:
    label, *figures = filter(None, cells)
    return bool(_TOTAL.fullmatch(label) and figures and all(map(_FIGURE.fullmatch, figures)))
