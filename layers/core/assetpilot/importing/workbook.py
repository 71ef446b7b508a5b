"""Reads the sheet of an XLSX workbook that has the best header."""

import io
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from assetpilot.domain.errors import printable
from assetpilot.importing.mapping import ColumnMap
from assetpilot.importing.options import HEADER_SEARCH_ROWS
from assetpilot.importing.report import Problems, quote, refusal, some_of
from assetpilot.importing.table import NumberedRow, Table, build_table, skip_titles
from assetpilot.importing.text import storable, tidy
from assetpilot.importing.workbook_parts import Survey, survey_sheets

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ParseError, ExpatError, LookupError, ValueError, CalamineError),
)
# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15


def read_workbook(data: bytes, columns: ColumnMap, problems: Problems) -> Table:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            surveys = survey_sheets(archive)
        sheet, header_row = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), columns, problems)
        survey = surveys[sheet.name]
    except _DAMAGE as error:
        raise refusal(f"The workbook is damaged ({printable(str(error))}). Save it again.") from None
    numerals: set[str] = set()
    rows = _rows(sheet, survey, header_row, numerals)
    header = skip_titles(rows, header_row, problems)
    table = build_table(header_row, header, rows, problems)
    listed = set(table.numbers)
    for places, fault in (
        (survey.errors, "The cell shows an error such as #N/A or #REF!, and is read as blank."),
        (survey.uncalculated, "The formula has no saved result, and is read as blank. Open and save the workbook."),
    ):
        for row, column in places:
            if row + 1 in listed:
                problems.add("warning", row + 1, "".join(header[column : column + 1]), fault)
    return table._replace(numerals=numerals)


def _choose(workbook: CalamineWorkbook, columns: ColumnMap, problems: Problems) -> tuple[CalamineSheet, int]:
    best, best_rank, filled = None, (0, 0), []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        if sheet.start is None:
            continue
        filled.append(sheet.name)
        top = [
            (number, list(map(_text, row)))
            for number, row in enumerate(islice(sheet.iter_rows(), HEADER_SEARCH_ROWS), 1)
        ]
        number, header = max(top, key=lambda each: columns.score(each[1]))
        if (rank := columns.preference(header)) > best_rank:
            best, best_rank = (sheet, number), rank
    if not filled:
        raise refusal("The workbook is empty.")
    if best is None:
        wanted = "a row of column names such as tag, name, serial. See --map"
        raise refusal(f"No header was found in {some_of(filled)}: {wanted}.")
    if others := [name for name in filled if name != best[0].name]:
        note = f"Only sheet {quote(best[0].name)} is read, and not {some_of(others)}. See --kind."
        problems.add("warning", None, None, note)
    return best


def _rows(sheet: CalamineSheet, survey: Survey, header_row: int, numerals: set[str]) -> Iterator[NumberedRow]:
    # calamine yields the empty rows above the data, but not the empty columns to its left.
    left = (sheet.start or (0, 0))[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if header_row <= first < last:
            merged.setdefault(first, []).append((column, last))
    carried: dict[int, tuple[str, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = [""] * left + list(map(_text, values))
        for column, value in enumerate(values, left):
            if isinstance(value, float | int):
                cells[column] = cells[column].zfill(survey.digits.get((row, column), 0))
                if "." in cells[column]:
                    numerals.add(cells[column])
        # A cell that is merged downwards holds for each of its rows.
        carried = {column: each for column, each in carried.items() if each[1] >= row}
        for column, (text, _) in carried.items() if any(cells) else ():
            cells[column] = text
        carried |= {column: (cells[column], last) for column, last in merged.get(row, ()) if column < len(cells)}
        storable("".join(cells), row + 1)
        yield row + 1, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return f"{value:.15G}" if abs(value) < _EXACT_BELOW else f"{value:.14E}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
