"""Reads CSV and its relatives, with whichever separator reveals the header."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from charset_normalizer import from_bytes

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.columns import header_score
from assetpilot.importing.options import MAX_CELL, MAX_COLUMNS
from assetpilot.importing.report import Problems, counted, quote, refusal
from assetpilot.importing.table import NumberedRow, Table, build_table

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 30
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NAME_THE_ENCODING = "If it is text, name its encoding with --encoding."


def read_delimited(data: bytes, encoding: str | None, problems: Problems) -> Table:
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise refusal("This is a workbook or an archive. Save the sheet as CSV, and import that.")
    text = _tidy(_decode(data, encoding, problems))
    if not text or text.isspace():
        raise refusal("The file is empty.")
    separator, header_row, header = _find_header(text)
    if "\0" in "".join(header):
        raise refusal(f"There is a NUL character in the header. {_NAME_THE_ENCODING}", header_row)
    rows = _rows(text, separator, header_row)
    if titles := [number for number, cells in islice(rows, header_row) if "".join(cells).strip()][:-1]:
        note = f"This is read as the header, which leaves out {counted(len(titles), 'row')} above it."
        problems.add("warning", header_row, None, note)
    return build_table(header_row, header, _watched(rows, header, separator, problems), problems)


def _decode(data: bytes, encoding: str | None, problems: Problems) -> str:
    if encoding is None:
        # Only validity may decide. Judged as prose, UTF-8 with a column of euro signs loses to Windows-1252,
        # and so does a file with "charset=cp1252" in somebody's notes.
        match = from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, preemptive_behaviour=False
        ).best()
        if match is None:
            raise refusal(f"The file is not UTF-8, UTF-16 or Windows-1252 text. {_NAME_THE_ENCODING}")
        if match.encoding == "cp1252":
            note = "The file is read as Windows-1252. If accents or symbols come out wrong, use --encoding."
            problems.add("warning", None, None, note)
        return str(match)
    try:
        text = data.decode(encoding)
        text.encode()  # Some codecs let through lone surrogates, which the database cannot hold.
    except UnicodeError as error:
        raise refusal(f"The file does not match --encoding {quote(encoding)}: {error}.") from None
    except (LookupError, ValueError):
        raise refusal(f"--encoding {quote(encoding)} is not the name of a text encoding.") from None
    return text


def _tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    text = text.replace("\ufeff", "").replace("\N{ZERO WIDTH SPACE}", "").rstrip("\x1a")
    # Excel hides this hint, so it has no row number.
    text = re.sub(r"\Asep=.\n", "", text)
    return unicodedata.normalize("NFC", text)


def _find_header(text: str) -> tuple[str, int, list[str]]:
    best_score, best = 0, None
    for separator in SEPARATORS:
        with suppress(AssetPilotError):
            for number, cells in islice(_rows(text, separator, HEADER_SEARCH_ROWS), HEADER_SEARCH_ROWS):
                if (score := header_score(cells[:MAX_COLUMNS])) > best_score:
                    best_score, best = score, (separator, number, cells)
    if best is None:
        first_line = next(line for line in _lines(text) if line.strip()).strip()
        hint = "" if first_line.replace("\t", " ").isprintable() and first_line.isascii() else _NAME_THE_ENCODING
        raise refusal(
            f"No header was found: a row of column names such as tag, name, serial, separated by commas, "
            f"semicolons, tabs or bars. The file starts with {quote(first_line)}. {hint}".strip()
        )
    return best


def _lines(text: str) -> Iterator[str]:
    for line in re.finditer(r"[^\n]*\n|[^\n]+", text):
        if line.end() - line.start() > MAX_COLUMNS * MAX_CELL:
            raise refusal(f"A line is over {MAX_COLUMNS * MAX_CELL:,} characters long.")
        yield line[0]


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
