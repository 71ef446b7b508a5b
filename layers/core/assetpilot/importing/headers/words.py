"""Splits a header into words, and gives their meanings."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate

from assetpilot.domain.keys import name_key
from assetpilot.importing.headers.vocabulary import FILLERS, WORDS

LONGEST_HEADER = 60
# A shorter word turns up inside others by chance.
SHORTEST_PART = 3
_SHORT_ENDINGS = ("nr", "id", "no")
# What German puts between the parts of a compound, as in Anschaffungsdatum and Anlagennummer.
_JOINTS = ("s", "n", "en", "e")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SIGNS = str.maketrans({"#": " no ", "°": "o ", "º": "o ", "№": " no "})
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def words_of(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", name_key(_CAMEL_HUMP.sub(" ", title.translate(_SIGNS))))


def _lexicon() -> dict[str, frozenset[str]]:
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for meaning, words in WORDS.items():
        for word in words.split(","):
            for spelling in {word, word.translate(_WITHOUT_UMLAUTS)}:
                meanings["".join(words_of(spelling))].add(meaning)
    return {word: frozenset(each) for word, each in meanings.items()}


_LEXICON = _lexicon()
_FILLERS = {word for each in FILLERS.split(",") for word in words_of(each)}


@lru_cache(maxsize=4096)
def meanings_of(title: str) -> frozenset[str]:
    """Empty unless every word is known, since one unknown word can change it all, as in Last Patch Date."""
    if len(title) > LONGEST_HEADER:
        return frozenset()
    words = words_of(title)
    letters, gaps = "".join(words), {0, *accumulate(map(len, words))}
    # For each place that known words lead up to, the fewest that do. So "user name" is one word, and not two.
    ways: dict[int, list[frozenset[str]]] = {0: []}
    for start in range(len(letters)):
        if start in ways:
            for end, meanings in _words_from(letters, start, gaps):
                if end not in ways or len(ways[start]) + 1 < len(ways[end]):
                    ways[end] = [*ways[start], meanings]
    return frozenset().union(*ways.get(len(letters), ()))


def meanings_among(title: str) -> frozenset[str]:
    """Those of the words that are known, whatever the others are."""
    return meanings_of(title).union(*map(meanings_of, words_of(title[:LONGEST_HEADER])))


def loan_event(action: str) -> str | None:
    """What a log's word for an action means, as in Snipe-IT's "checkout" and "checkin from"."""
    meanings = meanings_of(action.lower().removesuffix(" from"))
    if meanings == {"issued"}:
        return "checkout"
    return "check-in" if meanings and meanings <= {"return", "returned"} else None


def is_about_repairs(title: str) -> bool:
    """The vocabulary has one meaning for repairs and for maintenance of any kind."""
    meanings = meanings_of(title)
    says_repair = any(word.startswith(("repair", "repara")) for word in words_of(title))
    return "problem" in meanings or ("repair" in meanings and says_repair)


def is_price(title: str) -> bool:
    """The vocabulary has one meaning for a price and a cost. What a disposal cost is not what it brought in."""
    return any(word.endswith(("price", "prix", "preis", "precio")) for word in words_of(title))


def _words_from(letters: str, start: int, gaps: set[int]) -> list[tuple[int, frozenset[str]]]:
    """The end and the meanings of each known word that starts there."""
    found: list[tuple[int, frozenset[str]]] = []
    for end in range(start + 1, len(letters) + 1):
        word, is_whole = letters[start:end], start in gaps and end in gaps
        if word not in _LEXICON:
            if is_whole and word in _FILLERS:
                found.append((end, frozenset()))
        elif end in gaps:
            if is_whole or len(word) >= SHORTEST_PART or word in _SHORT_ENDINGS:
                found.append((end, _LEXICON[word]))
        elif len(word) >= SHORTEST_PART:
            # A joint cannot end a header, where it would be a plural: Tags are not a tag.
            joints = [joint for joint in _JOINTS if letters.startswith(joint, end) and word + joint not in _LEXICON]
            ends = [end, *(end + len(joint) for joint in joints)]
            found += [(each, _LEXICON[word]) for each in ends if each < len(letters)]
    return found
