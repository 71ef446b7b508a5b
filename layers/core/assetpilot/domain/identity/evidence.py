"""From a row that gives several keys to the record that it is about."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.keys import Row


class Evidence(NamedTuple):
    """Which of a row's keys point to one record."""

    record: Row
    current: frozenset[str]
    former: frozenset[str] = frozenset()

    @property
    def keys(self) -> frozenset[str]:
        return self.current | self.former

    def with_current(self, key: str) -> "Evidence":
        return self._replace(current=self.current | {key})

    def outweighs(self, other: "Evidence") -> bool:
        """It has all that speaks for the other and more, as when an old file gives a key that has since been reused.

        Short of that, a current key wins over any alias.
        """
        if self.keys == other.keys:
            return self.current > other.current
        if self.keys > other.keys or self.keys < other.keys:
            return self.keys > other.keys
        return bool(self.current) and not other.current


def gather(index: KeyIndex, given: Mapping[str, str | None]) -> list[Evidence]:
    """For each record that has or had any of the given values."""
    current: dict[int, list[str]] = {}
    for key, value in given.items():
        for record in index.having(key, value):
            current.setdefault(record["id"], []).append(key)
    found = {id: Evidence(index.by_id[id], frozenset(keys)) for id, keys in current.items()}
    if index.has_aliases:
        for key, value in given.items():
            for record in index.having_had(key, value):
                known = found.get(record["id"]) or Evidence(record, frozenset())
                found[record["id"]] = known._replace(former=(known.former | {key}) - known.current)
    return list(found.values())


def strongest(candidates: Iterable[Evidence]) -> list[Evidence]:
    """Those that no other outweighs. If there are several, the keys disagree, and none may be picked."""
    every = list(candidates)
    return [each for each in every if not any(other.outweighs(each) for other in every)] or every
