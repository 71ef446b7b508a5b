"""From one text, which may be any of a record's keys, to the records that it names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from assetpilot.domain.aliases import NAME, Alias
from assetpilot.domain.keys import Row, fold, name_key, same_name
from assetpilot.domain.records import GONE


class Spelling(Enum):
    EXACT = "exact"
    ANY_CASE = "any case"
    AS_TYPED = "as typed"
    """Of a name, without what typing varies."""


class Step(NamedTuple):
    spelling: Spelling
    is_former: bool

    def among(self, keys: Sequence[str]) -> Sequence[str]:
        return [key for key in keys if key == NAME] if self.spelling is Spelling.AS_TYPED else keys


STEPS = (
    Step(Spelling.EXACT, is_former=False),
    Step(Spelling.ANY_CASE, is_former=False),
    Step(Spelling.ANY_CASE, is_former=True),
    Step(Spelling.AS_TYPED, is_former=False),
    Step(Spelling.AS_TYPED, is_former=True),
)
"""The first step that finds anything decides, and within it the strongest key. More than one record is ambiguous."""


class KeyIndex:
    """Records by their keys. It follows a record that changes, if it is told of the new value."""

    def __init__(self, keys: Sequence[str], records: Iterable[Row], aliases: Iterable[Alias] = ()) -> None:
        self.keys = keys
        self.by_id = {record["id"]: record for record in records}
        # For each key that has been asked for: by slot, the records that have or had a value there.
        self._current: dict[str, dict[str, dict[int, Row]]] = {}
        self._former: dict[tuple[str, str], list[Alias]] = defaultdict(list)
        self._aliases_of: dict[int, list[Alias]] = defaultdict(list)
        for alias in aliases:
            if alias.record_id in self.by_id:
                self.add_alias(alias)

    @property
    def has_aliases(self) -> bool:
        return bool(self._former)

    def add(self, record: Row) -> None:
        """A record that is new, or that has a new value in a key."""
        self.by_id[record["id"]] = record
        for key, slots in self._current.items():
            if value := record[key]:
                slots[_slot_for(key)(value)][record["id"]] = record

    def add_alias(self, alias: Alias) -> None:
        self._former[alias.field, _slot_for(alias.field)(alias.value)].append(alias)
        self._aliases_of[alias.record_id].append(alias)

    def aliases_of(self, record: Row) -> Sequence[Alias]:
        return self._aliases_of.get(record["id"], ())

    def has_had(self, record: Row, key: str, value: str | None) -> bool:
        """The record had this value, and has it no longer."""
        if record["id"] not in self._aliases_of or fold(record[key]) == fold(value):
            return False
        return any(each.field == key and fold(each.value) == fold(value) for each in self.aliases_of(record))

    def was_merged_into(self, record: Row) -> bool:
        return record["id"] in self._aliases_of and any(alias.is_of_twin for alias in self.aliases_of(record))

    def was_of_twin(self, record: Row, key: str, value: str | None) -> bool:
        """A record that was merged into this one had the value."""
        of_twins = (alias for alias in self.aliases_of(record) if alias.is_of_twin and alias.field == key)
        return any(fold(alias.value) == fold(value) for alias in of_twins)

    def having(
        self, key: str, text: str | None, spelling: Spelling = Spelling.ANY_CASE, limit: int | None = None
    ) -> list[Row]:
        if not text:
            return []
        found: list[Row] = []
        if alike := self._slots(key).get(_slot_for(key)(text)):
            for record in alike.values():
                if record[key] == text or _fits(spelling, text, record[key]):
                    found.append(record)
                    if len(found) == limit:
                        break
        return found

    def having_had(self, key: str, text: str | None, spelling: Spelling = Spelling.ANY_CASE) -> list[Row]:
        if not text or not self._former:
            return []
        alike = self._former.get((key, _slot_for(key)(text)), ())
        ids = {alias.record_id for alias in alike if _fits(spelling, text, alias.value)}
        return [self.by_id[id] for id in sorted(ids)]

    def at(self, step: Step, text: str | None, keys: Sequence[str] | None = None) -> list[Row]:
        find = self.having_had if step.is_former else self.having
        for key in step.among(keys or self.keys):
            if found := find(key, text, step.spelling):
                return found
        return []

    def named(self, text: str | None, keys: Sequence[str] | None = None) -> list[Row]:
        # Most texts of a first import are new, and are spared the steps.
        if not text or not (keys := [key for key in keys or self.keys if self._may_have(key, text)]):
            return []
        for step in STEPS:
            if found := self.at(step, text, keys):
                return found
        return []

    def ever_named(self, text: str) -> list[Row]:
        """By any key and at any step, so a record may come more than once."""
        found: list[Row] = []
        for key in self.keys:
            if self._may_have(key, text):
                spelling = Spelling.AS_TYPED if key == NAME else Spelling.ANY_CASE
                found += self.having(key, text, spelling) + self.having_had(key, text, spelling)
        return found

    def _may_have(self, key: str, text: str) -> bool:
        slot = _slot_for(key)(text)
        return slot in self._slots(key) or (key, slot) in self._former

    def _slots(self, key: str) -> dict[str, dict[int, Row]]:
        if key not in self._current:
            slots = self._current[key] = defaultdict(dict)
            slot_of = _slot_for(key)
            for id, record in self.by_id.items():
                if record[key]:
                    slots[slot_of(record[key])][id] = record
        return self._current[key]


def named_in_any(indexes: Sequence[KeyIndex], text: str) -> list[Row]:
    """Across kinds no key is stronger than another, so a text that fits two equally well names both."""
    for step in STEPS:
        if found := [record for index in indexes for record in index.at(step, text)]:
            return found
    return []


def alerting_nodes(assets: KeyIndex, services: KeyIndex, text: str) -> list[Row]:
    """Nobody can be asked what an alert means. So what is gone comes last, and a service before an asset's name."""
    gone: list[Row] = []
    for step in STEPS:
        if step.is_former and gone:
            return gone
        if found := assets.at(step, text, assets.keys[:1]) + services.at(step, text):
            return found
        alike = assets.at(step, text, assets.keys[1:])
        if live := [asset for asset in alike if asset["status"] not in GONE]:
            return live
        gone = gone or alike
    return gone


def _slot_for(key: str) -> Callable[[str], str]:
    """Gives what all the spellings of a value have in common."""
    return name_key if key == NAME else fold


def _fits(spelling: Spelling, text: str, value: str | None) -> bool:
    if spelling is Spelling.AS_TYPED:
        return same_name(text, value)
    return spelling is Spelling.ANY_CASE and fold(text) == fold(value)
