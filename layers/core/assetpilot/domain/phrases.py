"""Finds any of a great many phrases in a text, as whole words, whatever their case and accents."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar
from urllib.parse import quote, quote_plus

Meaning = TypeVar("Meaning")

# These scripts put no space after a word, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
WORD = re.compile(rf"{_LETTER}+|[{_UNSPACED}]")
_TWO_LETTERS = re.compile(_LETTER * 2)
# The 2026 of a date or of the tag AP-2026 is not the PIN 2026.
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"\w-|\d[./:,]"), re.compile(r"[-./:,]\d")
# The lengths to which messages and summaries cut a value.
_CUTS = (40, 60, 120, 200)


class _Plain(dict[int, str]):
    """Maps each character to exactly one, so that a place in the plain text is the same place in the original."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        base = unicodedata.normalize("NFD", character)[0]
        self[code] = (base if base.isascii() else character).lower()[0]
        return self[code]


_PLAIN = _Plain({ord("\u2019"): "'"})


def plain(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_PLAIN)


def spellings(text: str) -> set[str]:
    """The forms in which a value gets stored: as it is, on one line, cut short, within JSON and within a link."""
    if len(text) <= _CUTS[0] and text.isascii() and text.isalnum():
        return {text}
    one_line = " ".join(text.split())
    forms = {text, one_line, unicodedata.normalize("NFD", text), quote(text, safe=""), quote_plus(text)}
    forms |= {json.dumps(text, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}
    return forms | {f"{one_line[:cut]}…" for cut in _CUTS if len(one_line) > cut}


class Phrases(Generic[Meaning]):
    def __init__(self, phrases: Iterable[tuple[str, Meaning]]) -> None:
        """Of two phrases that are spelt alike, the first counts."""
        self._meanings: dict[str, Meaning] = {}
        spans: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for text, meaning in phrases:
            for form in map(plain, spellings(text)):
                if first := WORD.search(form):
                    self._meanings.setdefault(form, meaning)
                    spans[first[0]].add((len(form), first.start()))
        self._spans = {word: sorted(own, reverse=True) for word, own in spans.items()}
        """By first word: each phrase's length and how far into it that word begins, the longest first."""

    def may_be_in(self, text: str) -> bool:
        """Many times quicker than `found_in`, and wrong only in saying yes."""
        return "%" in text or "\\" in text or not self._spans.keys().isdisjoint(WORD.findall(plain(text)))

    def found_in(self, text: str) -> Iterator[tuple[int, int, Meaning]]:
        """The start, the end and the meaning of each. They do not overlap, and a longer one wins."""
        folded, reached = plain(text), 0
        for at, word in _words(folded):
            for length, lead in self._spans.get(word, ()):
                start, end = at - lead, at - lead + length
                if start >= reached and folded[start:end] in self._meanings and _stands_alone(folded, start, end):
                    yield start, end, self._meanings[folded[start:end]]
                    reached = end
                    break


def _words(text: str) -> Iterator[tuple[int, str]]:
    for found in WORD.finditer(text):
        at, word = found.start(), found[0]
        yield at, word
        # The word after %20 or \n has the end of that escape stuck to it.
        if at and (skipped := {"%": 2, "\\": 1}.get(text[at - 1])):
            yield at + skipped, word[skipped:]


def _stands_alone(text: str, start: int, end: int) -> bool:
    if end > len(text) or _TWO_LETTERS.match(text, end - 1):
        return False
    if not text[start:end].isdigit():
        return True
    return not (_JOINED_AFTER.match(text, end) or (start >= 2 and _JOINED_BEFORE.match(text, start - 2)))
