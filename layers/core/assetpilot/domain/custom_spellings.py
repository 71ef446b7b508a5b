"""A custom field is one field however its name is spelt, and a record may have a value under several spellings."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from assetpilot.domain.where import field_key

BETWEEN_VALUES = " | "

_key_of = lru_cache(maxsize=4096)(field_key)


class Spellings:
    """The one spelling of each field: the inventory's, or else the first that was asked for."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_key = {_key_of(name): name for name in known}

    def of(self, name: str) -> str:
        return self._by_key.setdefault(_key_of(name), name)

    def as_one(self, extra: Mapping[str, Any]) -> dict[str, Any]:
        """Each field once, with all of its values."""
        values: dict[str, list[Any]] = {}
        for name, value in extra.items():
            values.setdefault(self.of(name), []).append(value)
        return {name: each[0] if len(each) == 1 else _joined(each) for name, each in values.items()}

    def for_record(self, own: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """The given fields, under the keys that they are to have in a record whose fields are `own`.

        A new value goes under every spelling that the record has, or an old one would show beside it.
        """
        stored, offered = _by_field(own), _by_field(given)
        spelt: dict[str, Any] = {}
        for key, names in offered.items():
            value, own_names = given[names[0]], stored.get(key, [])
            if len(names) > 1:
                spelt |= {name: given[name] for name in names}
            elif is_shown_as(value, own, own_names):
                spelt |= {name: own[name] for name in own_names}
            else:
                agreeing = [name for name in own_names if own[name] == value]
                spelt |= dict.fromkeys(agreeing or own_names or [self.of(names[0])], value)
        return spelt


def spellings_in(extra: Mapping[str, Any], name: str) -> list[str]:
    return [each for each in extra if _key_of(each) == _key_of(name)]


def is_shown_as(value: Any, extra: Mapping[str, Any], names: list[str]) -> bool:
    """The value is those under several spellings, sent back as they were shown."""
    if len(names) < 2 or value is None:
        return False
    shown = _joined(extra[name] for name in names)
    return sorted(str(value).split(BETWEEN_VALUES)) == sorted(shown.split(BETWEEN_VALUES))


def _by_field(extra: Mapping[str, Any]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in extra:
        names.setdefault(_key_of(name), []).append(name)
    return names


def _joined(values: Iterable[Any]) -> str:
    different: dict[str, str] = {}
    for text in (str(value) for value in values if value not in (None, "")):
        different.setdefault(field_key(text), text)
    return BETWEEN_VALUES.join(different.values())
