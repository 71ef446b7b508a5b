"""Whether two ways of writing a name can be one person's."""

import re
from collections.abc import Callable

from assetpilot.domain.keys import name_key, same_name


def may_be_one(written: str, known: str) -> bool:
    """In any order, and with middle names, initials or short forms, like Jo for Joanne."""
    return _fit(written, known, _begin_alike)


def is_surely_one(written: str, known: str) -> bool:
    """The same without short forms, since Jo also begins John. Only the written name may have initials."""
    return _fit(written, known, _is_word_or_initial)


def share_given_name(one: str, other: str) -> bool:
    return any(map(_begin_alike, _words(one)[:1], _words(other)))


def share_a_word(one: str, other: str) -> bool:
    return any(_begin_alike(word, each) for word in _words(one) for each in _words(other))


def has_given_name(name: str | None) -> bool:
    """More than its initial."""
    return any(not _is_initial(word) for word in _words(name)[:1])


def _fit(written: str, known: str, are_alike: Callable[[str, str], bool]) -> bool:
    """Each word of the shorter name is like another word of the longer."""
    if name_key(written) == name_key(known):
        return same_name(written, known)
    words, left = _words(written), _words(known)
    needed = min(len(words), len(left))
    for word in sorted(words, key=lambda each: (each in left, len(each)), reverse=True):
        if alike := [each for each in left if are_alike(word, each)]:
            left.remove(word if word in alike else alike[0])
            needed -= 1
    return needed == 0


def _begin_alike(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _is_word_or_initial(written: str, known: str) -> bool:
    return written == known or (_is_initial(written) and known.startswith(written))


def _is_initial(word: str) -> bool:
    """In a script without capitals, one character may be a whole name."""
    return len(word) == 1 and word.islower()


def _words(name: str | None) -> list[str]:
    surname, _, given = name_key(name).partition(",")
    return re.findall(r"[^\s.,-]+", f"{given} {surname}")
