"""A header and numbered rows: what every file format is read into."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from assetpilot.importing.options import MAX_CELL, MAX_COLUMNS, MAX_ROWS
from assetpilot.importing.report import Problems, counted, quote, refusal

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


def build_table(header_row: int, header: list[str], body: Iterable[NumberedRow], problems: Problems) -> Table:
    if len(header) > MAX_COLUMNS:
        raise refusal(f"The file has more than {MAX_COLUMNS} columns.", header_row)
    table = Table(header_row, [title.strip() for title in header], [], [])
    titled = max(at for at, title in enumerate(table.header, 1) if title)
    for number, raw in body:
        cells = [cell.strip() for cell in raw]
        # Files that were joined end to end repeat their header.
        if not any(cells) or cells == table.header:
            continue
        if len(cells) == 1 and _REMARK.match(cells[0]):
            problems.add("warning", number, None, f"{quote(cells[0])} is not a record, and is left out.")
            continue
        if number - header_row > MAX_ROWS:
            raise refusal(f"The file has more than {MAX_ROWS:,} rows. Split it.")
        if len(cells) == len(header) or _fit(cells, len(header), titled, number, problems):
            _check_sizes(cells, table.header, number, problems)
            table.numbers.append(number)
            table.rows.append(cells)
    if len(table.rows) > 1 and _is_total(table.rows[-1]):
        table.rows.pop()
        problems.add("warning", table.numbers.pop(), None, "This looks like a row of totals, and is left out.")
    return table


def _fit(cells: list[str], width: int, titled: int, number: int, problems: Problems) -> bool:
    """Pad or cut a row to the header's width, if no value is lost or is likely to be in the wrong column."""
    shape = f"The row has {counted(len(cells), 'cell')} and the header has {width}"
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


def _check_sizes(cells: list[str], header: list[str], number: int, problems: Problems) -> None:
    if max(map(len, cells)) > MAX_CELL:
        for at, cell in enumerate(cells):
            # An exported value may have gained an apostrophe.
            if len(cell.removeprefix("'")) > MAX_CELL:
                problems.add("error", number, header[at], f"The cell is over {MAX_CELL:,} characters long.")
                cells[at] = cell[0]


def _is_total(cells: list[str]) -> bool:
    label, *figures = filter(None, cells)
    return bool(_TOTAL.fullmatch(label) and figures and all(map(_FIGURE.fullmatch, figures)))
