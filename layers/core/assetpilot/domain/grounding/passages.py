"""An answer's Markdown as passages of plain text, each with the place where it stood."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

Place = Literal["prose", "title", "cell", "code"]

_RULE_OF_A_TABLE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_NUMBERING = r"[*_]{0,2}\(?\d{1,3}(?:[.)]|\ufe0f?\u20e3)[*_]{0,2} +"
_MARKER = re.compile(rf"[\s>]*(?P<heading>#{{1,6}} )?(?:[-*+•] +)?(?:{_NUMBERING})?")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) ")
_LABEL = re.compile(r"[^\w*]{0,4}\*\*[^*]{1,80}\*\*(?=\s*(?:$|[-:(\u2013\u2014]))|[^:.,]{1,60}:(?=\**(?:\s|$))")
_CODE_OR_ADDRESS = re.compile(r"`([^`]{1,500})`|\]\([^()\s]{1,2000}\)|https?://([\w.-]*)[^\s)]*|(?<![^\s(])/api/\S*")
_EMPHASIS = re.compile(r"[*\\]|(?<!\w)_{1,2}|_{1,2}(?!\w)")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s(?=[A-Z])|(?<=\d[.!?])\s(?=[A-Z][a-z]{0,20} [a-z])|<br ?/?>")


class Passage(NamedTuple):
    text: str
    place: Place
    column: str = ""
    """The heading above a cell."""
    rows_above: int = 0
    """How many the latest table or list has had."""


def passages_of(answer: str) -> Iterator[Passage]:
    lines = answer.splitlines()
    columns: list[str] = []
    is_code, in_list, rows = False, False, 0
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif is_code:
            yield Passage(line, "code")
        elif "|" in line and "|" in following and _RULE_OF_A_TABLE.fullmatch(following):
            columns, rows = _cells(line), 0
            for cell in columns:
                yield from _inline(cell, "title")
        elif "|" in line and columns:
            yield from (each._replace(rows_above=rows) for each in _row(line, columns, rows + 1))
            rows += not _RULE_OF_A_TABLE.fullmatch(line)
        elif line.strip():
            is_item = bool(_ITEM.match(line))
            if is_item and not in_list:
                rows = 0
            yield from (each._replace(rows_above=rows) for each in _line(line))
            columns, in_list, rows = [], is_item, rows + is_item


def _row(line: str, columns: list[str], number: int) -> Iterator[Passage]:
    for place, cell in enumerate(_cells(line)):
        is_numbering = place == 0 and cell.strip("*.") == str(number)
        if not is_numbering:
            yield from _inline(cell, "cell", columns[place][:40] if place < len(columns) else "")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def _line(line: str) -> Iterator[Passage]:
    marker = _MARKER.match(line)
    assert marker
    text = line[marker.end() :]
    if marker["heading"]:
        yield from _inline(text, "title")
        return
    if (label := _LABEL.match(text)) and ("**" in label[0] or len(label[0].split()) <= 4):
        yield from _inline(label[0], "title")
        text = text[label.end() :]
    yield from _inline(text, "prose")


def _inline(text: str, place: Place, column: str = "") -> Iterator[Passage]:
    for found in _CODE_OR_ADDRESS.finditer(text):
        if literal := found[1] or found[2]:
            yield Passage(literal, "code")
    plain = _EMPHASIS.sub("", _CODE_OR_ADDRESS.sub("…", text))
    for sentence in _SENTENCE_END.split(plain):
        yield Passage(sentence, place, column)
