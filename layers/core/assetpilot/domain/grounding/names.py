"""The tags, addresses and names of a passage that were not given."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from assetpilot.domain.grounding.given import Given, shape_of
from assetpilot.domain.grounding.passages import Passage
from assetpilot.domain.grounding.tokens import Token, segments, tokens_in
from assetpilot.domain.grounding.vocabulary import COLUMNS_OF_NAMES, GIVEN_NAMES, is_ordinary

Span = tuple[int, int]
"""The places of a citation's first and last token."""

_HOSTNAME = re.compile(r"\.(?:com|net|org|io|local|internal|lan|corp|example|cloud|dev|uk|de|fr|eu)$")
_FILE = re.compile(r"\.(?:csv|xlsx|json|pdf|txt|log)$")
_SHORTEST_CODE = 4


def unknown_identifiers(tokens: Sequence[Token], given: Given, is_english: bool) -> Iterator[Span]:
    for place, token in enumerate(tokens):
        if token.key in given.tokens:
            continue
        if token.kind == "email" or (token.kind == "word" and _is_unknown_identifier(token, given, is_english)):
            yield place, place


def _is_unknown_identifier(token: Token, given: Given, is_english: bool) -> bool:
    key, parts, written = token.key, segments(token.key), segments(token.text)
    if key in given.words or is_ordinary(key) or _FILE.search(key):
        return False
    # As in "DB-Server-related", and the German "AP-00014-Garantie".
    ends_in_word = written[-1].isalpha() and len(parts[-1]) > 3 and (written[-1].islower() or not is_english)
    if token.has_capital and ends_in_word and key.rpartition("-")[0] in given.tokens:
        return False
    if token.has_digit:
        # Q3 and P1 are tags only where tags look like that.
        return len(key) >= _SHORTEST_CODE or "-" in key or shape_of(key) in given.shapes
    if _HOSTNAME.search(key):
        return True
    if "-" not in key or all(pair in given.pairs for pair in pairwise(parts)):
        return False
    has_capitals = all(part[:1].isupper() for part in written)
    has_namesake = (0, parts[0]) in given.hyphenated or (-1, parts[-1]) in given.hyphenated
    if has_namesake and (has_capitals or len(parts[-1]) == 1):
        return True
    is_acronym_and_word = any(part.isupper() and len(part) > 1 for part in written)
    return is_english and has_capitals and is_acronym_and_word and not all(map(is_ordinary, parts))


def unknown_names(tokens: Sequence[Token], passage: Passage, given: Given, is_english: bool) -> Iterator[Span]:
    holds_names = any(token.key in COLUMNS_OF_NAMES for token in tokens_in(passage.column))
    for first, last in _stretches_with_capitals(tokens):
        words = tokens[first : last + 1]
        opens = first == 0 or tokens[first].gap.strip() not in ("", ",")
        # A capital says nothing at the start of a sentence, in a title, or in most cells.
        if holds_names and len(words) == len(tokens):
            excused = 0
        else:
            excused = int(opens) if passage.place == "prose" else len(words)
        if _is_unknown_name(words, excused, given, is_english):
            starts_with_word = opens and len(words) > 2 and is_ordinary(words[0].key)
            yield first + starts_with_word, last


def _stretches_with_capitals(tokens: Sequence[Token]) -> Iterator[Span]:
    first = None
    for place, token in enumerate(tokens):
        is_part = token.has_capital and not token.has_digit and len(token.key) > 1 and "." not in token.key
        if first is not None and not (is_part and token.gap == " "):
            yield first, place - 1
            first = None
        if first is None and is_part:
            first = place
    if first is not None:
        yield first, len(tokens) - 1


def _is_unknown_name(words: Sequence[Token], excused: int, given: Given, is_english: bool) -> bool:
    """So many of the first words are `excused`: they would have a capital even if they were no name."""
    keys = [word.key for word in words]
    paired = [_go_together(one, other, given) for one, other in pairwise(keys)]
    strange = [
        not any(paired[max(place - 1, 0) : place + 1]) and _is_strange(word, given) for place, word in enumerate(words)
    ]
    for place, (one, other) in enumerate(pairwise(keys)):
        if other in given.first_names:  # As in "Nudge Grace".
            continue
        if strange[place] and other in given.last_names:
            return True
        if strange[place + 1] and (one in GIVEN_NAMES or (one in given.first_names and not is_ordinary(one))):
            return True
        if strange[place] and strange[place + 1] and place >= excused and (one + other).isascii():
            return True
    # Only in English does one capital make a name. German gives one to every noun.
    return any(
        strange[place] and not _is_among(key, given.words) and (key in GIVEN_NAMES or (is_english and place >= excused))
        for place, key in enumerate(keys)
    )


def _go_together(one: str, other: str, given: Given) -> bool:
    one, other = segments(one)[-1], segments(other)[0]
    return not given.pairs.isdisjoint(((one, other), (other, one), (one, other.removesuffix("s"))))


def _is_strange(word: Token, given: Given) -> bool:
    if word.text.isupper() or _is_among(word.key, given.plain_words):
        return False
    parts = segments(word.key)
    if len(parts) > 1:
        parts = [part for part in parts if part not in given.words]
    return word.key in GIVEN_NAMES or any(len(part) > 2 and not is_ordinary(part) for part in parts)


def _is_among(key: str, known: set[str]) -> bool:
    return not known.isdisjoint((key, key.removesuffix("s"), key.removesuffix("es"), key + "s"))
