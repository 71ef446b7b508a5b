"""What a case may require of a value."""

import re
from itertools import permutations
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

MISSING = object()


class Closed(BaseModel):
    # A misspelt key would be a criterion that is never checked.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Exact(Closed):
    exact: Any

    def accepts(self, value: Any) -> bool:
        return _same(self.exact, value)


class Regex(Closed):
    regex: re.Pattern[str]

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str | int | float) and found(self.regex, str(value))


class Subset(Closed):
    """An object with at least these keys, or a list with at least these items."""

    subset: "dict[str, Matcher] | list[Matcher]"

    def accepts(self, value: Any) -> bool:
        if isinstance(self.subset, dict):
            return isinstance(value, dict) and not mismatches(self.subset, value)
        return isinstance(value, list) and all(any(matches(each, item) for item in value) for each in self.subset)


class Set(Closed):
    """A list with these items and no others, in any order."""

    set: "list[Matcher]"

    def accepts(self, value: Any) -> bool:
        if not isinstance(value, list) or len(value) != len(self.set):
            return False
        return any(all(map(matches, self.set, order)) for order in permutations(value))


class Absent(Closed):
    absent: Literal[True]

    def accepts(self, value: Any) -> bool:
        return value is MISSING or value is None or value == []


Matcher = Exact | Regex | Subset | Set | Absent | bool | int | float | str
"""A plain value is short for `exact`."""

Subset.model_rebuild()
Set.model_rebuild()


def matches(matcher: Matcher, value: Any) -> bool:
    return matcher.accepts(value) if isinstance(matcher, Closed) else _same(matcher, value)


def mismatches(matchers: dict[str, Matcher], given: dict[str, Any]) -> list[str]:
    return [name for name, matcher in matchers.items() if not matches(matcher, given.get(name, MISSING))]


def found(pattern: re.Pattern[str], text: str) -> bool:
    return re.search(pattern.pattern, text, re.IGNORECASE | re.DOTALL) is not None


def _same(wanted: Any, value: Any) -> bool:
    return isinstance(wanted, bool) == isinstance(value, bool) and bool(wanted == value)
