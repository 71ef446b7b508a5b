"""A look inside an XLSX file before it is loaded: its true size, and what calamine does not tell about a cell."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from assetpilot.importing.options import MAX_BYTES, MAX_CELLS, MAX_PACKING, MAX_SIDE_PART_BYTES, MAX_UNPACKED_BYTES
from assetpilot.importing.reading.number_formats import FormatSigns, sign_of_format
from assetpilot.importing.report import quote, refusal

Place = tuple[int, int]
"""A row and a column, from 0."""

_WORKBOOK = "xl/workbook.xml"
# calamine fills a sheet's whole rectangle, at 32 bytes a cell, so one far-off cell could take all the memory.
SPARE_CELLS, SPARSEST = 4_000_000, 4


@dataclass
class Survey:
    errors: set[Place] = field(default_factory=set)
    uncalculated: set[Place] = field(default_factory=set)
    """Formulas that were saved without their result."""
    digits: dict[Place, int] = field(default_factory=dict)
    """Numbers that are shown with leading zeros."""
    signs: FormatSigns = field(default_factory=FormatSigns)
    filled: int = 0
    height: int = 0
    width: int = 0
    shared_characters: int = 0
    """calamine copies a shared text into each cell that uses it."""


def survey_sheets(archive: ZipFile) -> dict[str, Survey]:
    unpacked, packed = (
        sum(getattr(part, size) for part in archive.infolist()) for size in ("file_size", "compress_size")
    )
    if unpacked > MAX_UNPACKED_BYTES:
        raise refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB. Save the sheet as CSV.")
    if _WORKBOOK not in archive.namelist():
        raise refusal("This is an archive, but not an XLSX workbook. Unpack it, or save the sheet as XLSX or CSV.")
    if unpacked > max(MAX_PACKING * packed, MAX_SIDE_PART_BYTES):
        raise refusal(f"The workbook unpacks to over {MAX_PACKING} times its size, as no real one does. Save it again.")
    if archive.testzip():
        raise refusal("The workbook is damaged. Save it again.")
    links = _side_part(archive, "xl/_rels/workbook.xml.rels")
    paths = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    formats, long_texts, surveys = _number_formats(archive), _long_texts(archive), {}
    for sheet in _side_part(archive, _WORKBOOK).iterfind("{*}sheets/{*}sheet"):
        link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
        surveys[sheet.attrib["name"]] = _survey(archive, paths.pop(link), formats, long_texts)
    _check_memory(surveys)
    return surveys


def _check_memory(surveys: dict[str, Survey]) -> None:
    area, filled = (
        sum(each.height * each.width for each in surveys.values()),
        sum(each.filled for each in surveys.values()),
    )
    if area > min(MAX_CELLS, SPARE_CELLS + SPARSEST * filled):
        name, largest = max(surveys.items(), key=lambda each: each[1].height * each[1].width)
        size = f"{largest.height:,} rows and {largest.width:,} columns, with {largest.filled:,} values"
        raise refusal(f"Sheet {quote(name)} spans {size}. Delete stray cells, or save it as CSV.")
    if sum(each.shared_characters for each in surveys.values()) > MAX_BYTES // 2:
        raise refusal(f"The workbook's cells hold over {MAX_BYTES // 2:,} characters of long texts. Split it.")


def _side_part(archive: ZipFile, path: str) -> ElementTree.Element:
    if archive.getinfo(path).file_size > MAX_SIDE_PART_BYTES:
        raise refusal(f"The workbook's part {path} is over {MAX_SIDE_PART_BYTES // 10**6} MB. Save the sheet as CSV.")
    return ElementTree.fromstring(archive.read(path))


def _long_texts(archive: ZipFile) -> dict[int, int]:
    """The length of each shared text that is longer than the cell which refers to it would be."""
    lengths: dict[int, int] = {}
    index, length = -1, 0

    def start(tag: str, _: object) -> None:
        nonlocal index, length
        if tag.rpartition(":")[2] == "si":
            index, length = index + 1, 0

    def text(piece: str) -> None:
        nonlocal length
        if (length := length + len(piece)) > 100:
            lengths[index] = length

    for path in (name for name in archive.namelist() if name.lower().replace("\\", "/") == "xl/sharedstrings.xml"):
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler, parser.buffer_text = start, text, True
        with archive.open(path) as part:
            parser.ParseFile(part)
    return lengths


def _number_formats(archive: ZipFile) -> dict[str, tuple[str, str]]:
    """The id and the code of each style's format, where the file spells it out."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _side_part(archive, "xl/styles.xml")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = [style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(at): (format_id, codes[format_id]) for at, format_id in enumerate(used) if format_id in codes}


def _survey(archive: ZipFile, path: str, formats: dict[str, tuple[str, str]], long_texts: dict[int, int]) -> Survey:
    padded = {style: len(code) for style, (_, code) in formats.items() if re.fullmatch("0{2,30}", code)}
    signs = {style: sign for style, each in formats.items() if (sign := sign_of_format(*each))}
    found = Survey()
    row = column = -1
    parser = expat.ParserCreate()

    def result(_: str) -> None:
        found.uncalculated.discard((row, column))
        parser.CharacterDataHandler = None

    def shared(index: str) -> None:
        found.shared_characters += long_texts.get(int(index), 0) if index.strip() else 0
        result(index)

    cell: dict[str, str] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, cell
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
            found.filled += 1
            if row >= found.height or column >= found.width:
                found.height, found.width = max(found.height, row + 1), max(found.width, column + 1)
            if tag == "f":
                if cell.get("t") != "str":
                    found.uncalculated.add((row, column))
            elif long_texts and cell.get("t") == "s":
                parser.CharacterDataHandler = shared
            elif found.uncalculated and (row, column) in found.uncalculated:
                parser.CharacterDataHandler = result
            if cell.get("t") == "e":
                found.errors.add((row, column))
            elif padded and (digits := padded.get(cell.get("s", ""))):
                found.digits[row, column] = digits
            if signs:
                # A format shows nothing beside a text.
                is_number = cell.get("t", "n") == "n"
                found.signs.note(row + 1, column, signs.get(cell.get("s", "0")) if is_number else None)

    parser.StartElementHandler = start
    with archive.open(path) as part:
        parser.ParseFile(part)
    return found


@lru_cache(maxsize=1024)
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1
