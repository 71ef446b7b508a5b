"""The keys by which two spellings are told to mean one thing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_PLAIN = FULL_WIDTH | str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011\u2013\u2014", "'''\"\"----")
# Accents are dropped only from Latin letters. In other scripts a mark makes another letter.
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "ß": "ss", "æ": "ae", "œ": "oe"})
Key = TypeVar("Key", bound=Hashable)
Row = dict[str, Any]


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> defaultdict[Key, list[Row]]:
    groups: defaultdict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def fold(text: str | None) -> str:
    """Lower case as the database's unique indexes have it, which is letter by letter."""
    if not text:
        return ""
    if text.isascii():
        return text.lower()
    return text.replace("Σ", "\N{GREEK SMALL LETTER SIGMA}").replace("İ", "i").lower()


def name_key(text: str | None) -> str:
    """A name without what typing varies: case, accents, width, spacing, a final dot, and curly quotes and dashes."""
    if text and text.isascii():
        return " ".join(text.lower().removesuffix(".").split())
    return _ACCENTS.sub("", accented_key(text).translate(_LETTERS))


def accented_key(text: str | None) -> str:
    """The same, with its accents."""
    key = fold(text)
    if not key.isascii():
        key = unicodedata.normalize("NFD", key.translate(_PLAIN))
    return " ".join(key.removesuffix(".").split())


def has_accents(text: str | None) -> bool:
    return accented_key(text) != name_key(text)


def same_name(one: str | None, other: str | None) -> bool:
    """Accents may be left out, but other accents make another name: Hung fits both Hùng and Hưng, which differ."""
    if accented_key(one) == accented_key(other):
        return True
    return name_key(one) == name_key(other) and not (has_accents(one) and has_accents(other))
