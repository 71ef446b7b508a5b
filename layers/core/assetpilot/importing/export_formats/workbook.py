"""Rows as an XLSX workbook. Text is always written as text, so that none of it can run."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from assetpilot.importing.options import PROVENANCE_SHEET

WIDTH = 18
# A spreadsheet counts its days from the start of 1900, and takes that for a leap year.
_FIRST_DAY = "1900-03-01"


class _Archive:
    """The file as the ZIP writer sees it. One whose file has failed writes again when it is collected."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, file.tell()
        self.is_given_up = False
        """From then on nothing reaches the file, which would only fail again, with a traceback."""

    def write(self, data: bytes) -> int:
        if not self.is_given_up:
            self._file.write(data)
        self._position += len(data)
        return len(data)

    def seek(self, position: int) -> None:
        if not self.is_given_up:
            self._file.seek(position)
        self._position = position

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        """That is left to the file's owner."""


def write_workbook(
    file: IO[bytes],
    name: str,
    header: Sequence[str],
    types: Sequence[str],
    rows: Iterable[Sequence[Any]],
    about: Sequence[str] = (),
) -> None:
    """`types` are those of the first columns. The others are text. `about` has the lines of a second sheet."""
    archive = _Archive(file)
    with TemporaryDirectory() as folder:
        # Not in a `with`, which would go on to pack the rows of an export that has failed or been abandoned.
        book = Workbook(archive, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet(name)
        try:
            _fill(book, sheet, header, types, rows)
            if about:
                second = book.add_worksheet(PROVENANCE_SHEET)
                second.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
                for number, line in enumerate(about):
                    second.write_string(number, 0, line)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            archive.is_given_up = True
            for each in book.worksheets():
                with suppress(OSError):
                    each.row_data_fh.close()


def _fill(
    book: Workbook, sheet: Worksheet, header: Sequence[str], types: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
    sheet.set_column(0, len(header) - 1, WIDTH)
    sheet.freeze_panes(1, 0)
    for column, title in enumerate(header):
        sheet.write_string(0, column, title, bold)
    number, typed = 0, dict(enumerate(types))
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if value is None:
                continue
            if typed.get(column) == "number" and _reads_as(float, value):
                sheet.write_number(number, column, float(value))
            elif typed.get(column) == "date" and _reads_as(date.fromisoformat, value) and value >= _FIRST_DAY:
                sheet.write_datetime(number, column, date.fromisoformat(value), day)
            else:
                sheet.write_string(number, column, json.dumps(value) if isinstance(value, bool | list) else str(value))
    sheet.autofilter(0, 0, number, len(header) - 1)


def _reads_as(read: Any, value: Any) -> bool:
    """A group of a custom field may be of a value that is not of the field's type."""
    try:
        return str(read(value)) not in ("nan", "inf", "-inf")
    except ValueError:
        return False
