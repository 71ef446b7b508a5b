"""Collects the records of a system that is not a table, and gives them as tables in the native columns."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from assetpilot.domain.fields import EXTRA_PREFIX, MAX_NOTES, MAX_TEXT
from assetpilot.domain.plain_text import UNSTORABLE
from assetpilot.importing.reading.cells import protect
from assetpilot.importing.reading.table import Part, build_from_records
from assetpilot.importing.reading.text import tidy
from assetpilot.importing.report import Problems


class Node(NamedTuple):
    type: str | None
    """None if it is whichever asset or service has this name."""
    key: str
    """An asset's id in its source, or else a name."""


class Listing:
    def __init__(self, system: str, kinds: Iterable[str] = ("dependencies",)) -> None:
        """It has a table for each of `kinds` even if that is empty, so that a mirror can tell that all have gone."""
        self.system = system
        self.notes: list[str] = []
        self._records: dict[str, dict[object, dict[str, str]]] = defaultdict(dict, {kind: {} for kind in kinds})
        self._rejected: dict[str, str] = {}
        self._unknown_holders: set[str] = set()
        self._withdrawn: dict[str, Collection[str]] = {}

    def add(self, kind: str, key: object, fields: Mapping[str, Any], extra: Mapping[str, Any] | None = None) -> None:
        """The first record with a key counts."""
        cells = {name: _cell(value, MAX_NOTES if name == "notes" else MAX_TEXT) for name, value in fields.items()}
        for name, value in (extra or {}).items():
            if text := _cell(value, MAX_NOTES):
                cells[EXTRA_PREFIX + _cell(name, 200)] = text
        self._records[kind].setdefault(key, cells)

    def asset(self, key: object, extra: Mapping[str, Any] | None = None, /, **fields: Any) -> Node:
        self.add("assets", str(key), {"source_id": key, **fields}, extra)
        return Node("asset", str(key))

    def reject(self, asset: Node, why: str) -> None:
        """The source has the asset and cannot describe it. Its row is an error, so nothing counts as gone."""
        self._rejected[asset.key] = why

    def holder_is_unknown(self, asset: Node) -> None:
        self._unknown_holders.add(asset.key)

    def withdraw(self, custom_field: str, texts: Collection[str]) -> None:
        """Where an import has stored one of these in the field of a listed asset, it is removed."""
        self._withdrawn[_cell(custom_field, 200)] = texts

    def service(self, name: str, extra: Mapping[str, Any] | None = None, /, **fields: Any) -> Node:
        self.add("services", name, {"name": name, **fields}, extra)
        return Node("service", name)

    def location(self, name: str | None, parent: str | None = None) -> str | None:
        if name:
            self.add("locations", name, {"name": name, "parent": parent})
        return name

    def has(self, node: Node) -> bool:
        return node.key in self._records.get(f"{node.type}s", ())

    def needs(self, source: Node, target: Node, kind: str | None = None, group: str | None = None, **more: Any) -> None:
        if source != target:
            ends = {"source": source.key, "target": target.key, "source_type": source.type, "target_type": target.type}
            self.add("dependencies", (source, target, group), ends | {"kind": kind, "group": group, **more})

    def needs_any(self, source: Node, targets: Iterable[Node], group: str, kind: str | None = None) -> None:
        """One alternative is no redundancy, so it gets no group."""
        distinct = [each for each in dict.fromkeys(targets) if each != source]
        for target in distinct:
            self.needs(source, target, kind, group if distinct[1:] else None)

    def parts(self, by_row: bool = False) -> list[Part]:
        parts = []
        for kind, records in self._records.items():
            problems = Problems(by_row)
            table = build_from_records(enumerate(records.values(), 1), problems)
            if kind == "assets":
                numbers = {key: number for number, key in enumerate(records, 1)}
                for key, why in self._rejected.items():
                    problems.add("error", numbers[key], None, why)
                unknown_holders = {numbers[key] for key in self._unknown_holders}
                table = table._replace(unknown_holders=unknown_holders, withdrawn=self._withdrawn)
            parts.append(Part(kind, table._replace(kind=kind, system=self.system), problems))
        for note in dict.fromkeys(self.notes):
            parts[-1].problems.add("warning", None, None, note)
        return parts


def dig(value: Any, *keys: str) -> Any:
    """None where a key is missing, or what should have it is no object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def members(value: Any) -> dict[str, Any]:
    return {str(key): each for key, each in value.items()} if isinstance(value, dict) else {}


def _cell(value: Any, most: int) -> str:
    if isinstance(value, list):
        value = ", ".join(filter(None, (_cell(each, most) for each in value)))
    elif isinstance(value, dict):
        value = next((value[key] for key in ("display", "name", "label") if value.get(key)), None)
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, default=str)
    text = tidy(UNSTORABLE.sub("", text)).strip()
    text = text[:most] if most == MAX_NOTES else " ".join(text.split())[:most]
    return protect(text) if text.startswith(("'", "=")) else text
