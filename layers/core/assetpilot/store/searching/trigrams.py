"""Tests for part of a text, in the forms that trigram indexes serve."""

import re

from assetpilot.store.query import containing
from assetpilot.store.searching.columns import Columns

TRIGRAM = 3
_END_OF_NUMBER = re.compile(r"[0-9]{5,6}\Z")


def contains_by_index(value: str, text: str, columns: Columns) -> str:
    """The same test as `contains`, for a value that is indexed as it is and, if it has accents, also folded."""
    (part,) = columns.folded([text])
    return names_have(value, part, columns)


def names_have(value: str, part: str, columns: Columns) -> str:
    """The same, for a part that has been folded."""
    pattern = _pattern(part, columns)
    by_index = f"({value} ILIKE {pattern} OR has_accents({value}) AND folded({value}) LIKE {pattern})"
    return _with_whole(by_index, f"folded({value})", part, columns)


def text_has(folded: str, part: str, columns: Columns) -> str:
    """For a text that is indexed only in its folded form."""
    return _with_whole(f"{folded} LIKE {_pattern(part, columns)}", folded, part, columns)


def _telling(part: str) -> str:
    """Codes that count upwards share their start, and the index would read all of them for each trigram of it."""
    return end[0] if (end := _END_OF_NUMBER.search(part)) else part


def _pattern(part: str, columns: Columns) -> str:
    return columns.bind(containing(_telling(part)))


def _with_whole(by_index: str, folded: str, part: str, columns: Columns) -> str:
    if _telling(part) == part:
        return by_index
    return f"({by_index} AND strpos({folded}, {columns.bind(part)}) > 0)"
