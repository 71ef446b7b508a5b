"""Whether a code that names nothing may be a tag or a serial that was mistyped."""

import re
from collections import defaultdict
from collections.abc import Iterable

# No tag or serial that a person types is longer, and the work grows with the square of the length.
LONGEST = 64


class Slips:
    """A slip is one character that is wrong, left out or added, or two that are swapped.

    Case and punctuation count for nothing, and nor do a number's leading zeros or a prefix such as `AP-`.
    """

    def __init__(self, typed: Iterable[str]) -> None:
        self._codes = {key for key in map(_key, typed) if 0 < len(key) <= LONGEST}
        self._without_zeros = set(map(_without_zeros, self._codes))
        self._by_shortening: dict[str, list[str]] = defaultdict(list)
        for code in self._codes:
            for shorter in _shortenings(code):
                self._by_shortening[shorter].append(code)

    def may_be(self, meant: str | None) -> bool:
        if not (meant and self._codes) or not 0 < len(key := _key(meant)) <= LONGEST:
            return False
        bare = _without_zeros(key)
        if bare in self._without_zeros or re.sub(r"^\D+(?=\d+$)", "", bare) in self._without_zeros:
            return True
        near = (code for shorter in _shortenings(key) for code in self._by_shortening.get(shorter, ()))
        return any(_one_slip_apart(code, key) for code in near)


def _key(code: str) -> str:
    return re.sub(r"[\W_]+", "", code.casefold())


def _without_zeros(key: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", key)


def _shortenings(key: str) -> set[str]:
    return {key, *(key[:at] + key[at + 1 :] for at in range(len(key)))}


def _one_slip_apart(one: str, other: str) -> bool:
    """Of two that have a shortening in common."""
    if len(one) != len(other):
        return True
    differing = [at for at in range(len(one)) if one[at] != other[at]]
    if len(differing) != 2:
        return len(differing) < 2
    first, second = differing
    return second == first + 1 and (one[first], one[second]) == (other[second], other[first])
