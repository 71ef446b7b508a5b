"""Reads the sheets of an XLSX workbook: those that are asked for, or else the one with the best header."""

import io
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from assetpilot.domain.errors import printable
from assetpilot.domain.sentences import advice
from assetpilot.importing.headers.mapping import ColumnMap, unknown_names
from assetpilot.importing.options import HEADER_SEARCH_ROWS, PROVENANCE_SHEET, ImportOptions
from assetpilot.importing.reading import rvtools
from assetpilot.importing.reading.table import NumberedRow, Part, build_table, skip_titles
from assetpilot.importing.reading.text import storable, tidy
from assetpilot.importing.reading.workbook_parts import Survey, survey_sheets
from assetpilot.importing.report import Problems, quote, refusal, some_of

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ParseError, ExpatError, LookupError, ValueError, CalamineError),
)
# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15


class _Found(NamedTuple):
    name: str
    header_row: int
    header: list[str]


def read_sheets(data: bytes, columns: ColumnMap, options: ImportOptions) -> list[Part]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            surveys = survey_sheets(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        # A large sheet is slow to load, so the last one is kept between finding its header and reading it.
        load = lru_cache(maxsize=1)(workbook.get_sheet_by_name)
        filled = [
            about
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and surveys[about.name].filled
        ]
        named = _named([about.name for about in filled], options)
        visible = [about.name for about in filled if about.visible == SheetVisibleEnum.Visible]
        chosen, note = _choose(
            [_find_header(load(name), columns) for name in named or visible], named, columns, options
        )
        parts = [_read(load(each.name), surveys[each.name], each.header_row, options) for each in chosen]
    except _DAMAGE as error:
        raise refusal(f"The workbook is damaged ({printable(str(error))}). Save it again.") from None
    except BaseException as error:
        # The library's panic is no Exception, and has no class that can be imported.
        if isinstance(error, OverflowError) or type(error).__name__ == "PanicException":
            raise refusal("A cell is formatted as a date or a duration, and its number cannot be one.") from None
        raise
    if note:
        parts[0].problems.add("warning", None, None, note)
    return parts


def _named(names: list[str], options: ImportOptions) -> list[str]:
    known = {name.casefold().strip(): name for name in names}
    wanted = [each.casefold().strip() for each in options.sheets]
    if wanted in (["all"], ["*"]) and wanted[0] not in known:
        return names
    if unknown := [given for given, key in zip(options.sheets, wanted, strict=True) if key not in known]:
        raise refusal(f"No sheet with values is called {quote(unknown[0])}. The sheets are {some_of(names, 30)}.")
    return [known[key] for key in dict.fromkeys(wanted)]


def _find_header(sheet: CalamineSheet, columns: ColumnMap) -> _Found:
    top = [list(map(_text, row)) for row in islice(sheet.iter_rows(), HEADER_SEARCH_ROWS)] if sheet.start else [[]]
    number, header = max(enumerate(top, 1), key=lambda each: columns.score(each[1]))
    if not columns.score(header):
        number, header = max(enumerate(top, 1), key=lambda each: sum(map(bool, each[1])))
    return _Found(sheet.name, number, header)


def _choose(
    found: list[_Found], named: list[str], columns: ColumnMap, options: ImportOptions
) -> tuple[list[_Found], str | None]:
    """The sheets to read, and what to say of the others."""
    if not found:
        raise refusal("The workbook is empty.")
    if not named and (own := [each for each in found if rvtools.is_wanted(each.name, each.header)]):
        return own, None
    chosen = [each for each in found if columns.score(each.header)]
    if not chosen:
        raise refusal(f"Sheet {quote(found[0].name)}: " + unknown_names(found[0].header))
    if not named:
        found = [each for each in found if each in chosen or each.name != PROVENANCE_SHEET]
    if named or options.all_sheets:
        others = [each.name for each in found if each not in chosen]
        return chosen, f"No column's name is known in {some_of(others)}, so nothing is read there." if others else None
    best = max(chosen, key=lambda each: columns.preference(each.header))
    others = [each.name for each in found if each is not best]
    note = f"Only sheet {quote(best.name)} is read, and not {some_of(others)}." + advice("choose_sheets")
    return [best], note if others else None


def _read(sheet: CalamineSheet, survey: Survey, header_row: int, options: ImportOptions) -> Part:
    numerals: set[str] = set()
    problems = Problems(by_row=options.skip_invalid)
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
    return Part(sheet.name, table._replace(numerals=numerals, format_signs=survey.signs), problems)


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
        if any(cells):
            for column, (text, _) in carried.items():
                cells[column] = text
        carried |= {column: (cells[column], last) for column, last in merged.get(row, ()) if column < len(cells)}
        storable("".join(cells), row + 1)
        yield row + 1, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() and value.isprintable() else tidy(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return f"{value:.15G}" if abs(value) < _EXACT_BELOW else f"{value:.14E}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
