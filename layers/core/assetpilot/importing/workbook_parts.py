"""A look inside an XLSX file before it is loaded: its true size, and what calamine does not tell about a cell."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from assetpilot.importing.options import MAX_CELLS, MAX_UNPACKED_BYTES
from assetpilot.importing.report import quote, refusal

Place = tuple[int, int]
"""A row and a column, from 0."""

_WORKBOOK = "xl/workbook.xml"


@dataclass
class Survey:
    errors: set[Place] = field(default_factory=set)
    uncalculated: set[Place] = field(default_factory=set)
    """Formulas that were saved without their result."""
    digits: dict[Place, int] = field(default_factory=dict)
    """Numbers that are shown with leading zeros."""


def survey_sheets(archive: ZipFile) -> dict[str, Survey]:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB. Save the sheet as CSV.")
    if _WORKBOOK not in archive.namelist():
        raise refusal("This is an archive, but not an XLSX workbook. Unpack it, or save the sheet as XLSX or CSV.")
    if archive.testzip():
        raise refusal("The workbook is damaged. Save it again.")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    padded, surveys = _padded_styles(archive), {}
    for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet"):
        link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
        surveys[sheet.attrib["name"]] = _survey(archive, paths[link], sheet.attrib["name"], padded)
    return surveys


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The number of digits in each style whose format is like 000000."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(at): len(code) for at, code in enumerate(used) if re.fullmatch("0{2,30}", code)}


def _survey(archive: ZipFile, path: str, name: str, padded: dict[str, int]) -> Survey:
    found = Survey()
    row = column = -1
    height = width = 0
    parser = expat.ParserCreate()

    def result(_: str) -> None:
        found.uncalculated.discard((row, column))
        parser.CharacterDataHandler = None

    cell: dict[str, str] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width, cell
        tag = tag.rpartition(":")[2]
        if tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
            parser.CharacterDataHandler = None
        elif tag == "c":
            cell, column, parser.CharacterDataHandler = attributes, column + 1, None
            if reference := cell.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]) - 1, _column_index(letters)
        elif tag in ("v", "is", "f"):
            if row >= height or column >= width:
                # calamine fills the whole rectangle, so one far-off cell could take all the memory.
                height, width = max(height, row + 1), max(width, column + 1)
                if height * width > MAX_CELLS:
                    size = f"{height:,} rows and {width:,} columns, which is more than {MAX_CELLS:,} cells"
                    raise refusal(f"Sheet {quote(name)} spans {size}. Delete stray cells, or split it.")
            if tag == "f":
                if cell.get("t") != "str":
                    found.uncalculated.add((row, column))
            elif (row, column) in found.uncalculated:
                parser.CharacterDataHandler = result
            if cell.get("t") == "e":
                found.errors.add((row, column))
            elif padded and (digits := padded.get(cell.get("s", ""))):
                found.digits[row, column] = digits

    parser.StartElementHandler = start
    with archive.open(path) as part:
        parser.ParseFile(part)
    return found


@lru_cache(maxsize=1024)
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1
