"""Reads CSV and its relatives, with whichever separator reveals the header."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.headers.mapping import ColumnMap, unknown_names
from assetpilot.importing.options import HEADER_SEARCH_ROWS, MAX_CELL, MAX_COLUMNS
from assetpilot.importing.reading.table import NumberedRow, Table, build_table, skip_titles
from assetpilot.importing.reading.text import NAME_THE_ENCODING
from assetpilot.importing.report import Problems, quote, refusal

SEPARATORS = ",;\t|"


def read_delimited(text: str, columns: ColumnMap, problems: Problems) -> Table:
    # Excel hides this hint, so it has no row number.
    text = re.sub(r"\Asep=.\n(?=\s*\S)", "", text)
    separator, header_row, header = _find_header(text, columns)
    if "\0" in "".join(header):
        raise refusal(f"There is a NUL character in the header. {NAME_THE_ENCODING}", header_row)
    rows = _rows(text, separator, header_row)
    skip_titles(rows, header_row, problems)
    table = build_table(header_row, header, _watched(rows, header, separator, problems), problems)
    return table._replace(separator=separator)


def _find_header(text: str, columns: ColumnMap) -> tuple[str, int, list[str]]:
    best_score, best = 0, None
    for separator in SEPARATORS:
        with suppress(AssetPilotError):
            for number, cells in islice(_rows(text, separator, HEADER_SEARCH_ROWS), HEADER_SEARCH_ROWS):
                if (score := columns.score(cells[:MAX_COLUMNS])) > best_score:
                    best_score, best = score, (separator, number, cells)
    if best is None:
        first_line = next(line for line in _lines(text) if line.strip()).strip()
        names = first_line.split(max(SEPARATORS, key=first_line.count))
        message = unknown_names([name.strip('"') for name in names]) + " If these are values, add a header above them."
        is_text = first_line.replace("\t", " ").isprintable() and first_line.isascii()
        raise refusal(message if is_text else message + " " + NAME_THE_ENCODING)
    return best


def _lines(text: str) -> Iterator[str]:
    start, longest = 0, MAX_COLUMNS * MAX_CELL
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        if end - start > longest:
            raise refusal(f"A line is over {longest:,} characters long.")
        yield text[start:end]
        start = end


def _rows(text: str, separator: str, lenient_rows: int) -> Iterator[NumberedRow]:
    """Titles above the header may use quotes freely. Below it, a stray quote would swallow other rows."""
    lines, number = _lines(text), 0
    titles = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for reader in (islice(titles, lenient_rows), records):
            for cells in reader:
                number += 1
                yield number, cells
    except csv.Error as error:
        fault = "A quote is not closed, or text follows the closing one. Inside quotes, write a quote twice."
        if "field limit" in str(error):
            fault = f"A cell is over {MAX_CELL:,} characters long, or its quote is not closed."
        raise refusal(fault, number + 1) from None


def _watched(
    rows: Iterator[NumberedRow], header: list[str], separator: str, problems: Problems
) -> Iterator[NumberedRow]:
    for number, cells in rows:
        joined = "".join(cells)
        if "\0" in joined or "\n" in joined:
            for title, cell in zip(header, cells, strict=False):
                if "\0" in cell:
                    raise refusal(f"There is a NUL character in column {quote(title)}.", number)
                if "\n" in cell and cell.count(separator) == cell.count("\n") * (len(header) - 1) > 0:
                    fault = "The cell seems to contain the next row. Is a quote not closed?"
                    problems.add("warning", number, title, fault)
        yield number, cells
