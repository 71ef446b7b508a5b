"""An audit row, told in a sentence."""

from collections.abc import Iterator, Mapping
from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.domain.wording import count

State = dict[str, Any]
Record = tuple[str, int]
"""A table and an id."""

REFERENCES = {
    "asset_id": "assets",
    "source_asset_id": "assets",
    "target_asset_id": "assets",
    "source_service_id": "services",
    "target_service_id": "services",
    "person_id": "people",
    "custodian_id": "people",
    "owner_id": "people",
    "location_id": "locations",
}
_NOUNS = {"assets": "asset", "services": "service", "people": "person", "locations": "location"}
_WORDS = {"due_on": "due date", "group_name": "group", "min_up": "members needed", "in_at": "return time"}
_UNTOLD = ("id", "source", "target", "repeat_day")
_TASK_VERBS = {"scheduled": "set back to scheduled", "in_progress": "started", "done": "finished"}


def mentioned(state: State | None) -> Iterator[Record]:
    """The records whose names it takes to tell of this state."""
    return ((table, state[field]) for field, table in REFERENCES.items() if state and state.get(field))


class Narrator:
    def __init__(self, names: Mapping[Record, str]) -> None:
        self._names = names

    def tell(self, entity: str, before: State | None, after: State | None) -> str:
        state = after or before or {}
        subject = self._subject(entity, state)
        if after is None:
            return f"{subject} was removed."
        if before is None:
            return self._creation(entity, subject, after)
        changed = [field for field in after if field not in _UNTOLD and before.get(field) != after[field]]
        if entity == "checkouts" and changed == ["in_at"] and not (before["in_at"] and after["in_at"]):
            asset, person = self._value(after, "asset_id"), self._value(after, "person_id")
            return f"{person} returned {asset}." if after["in_at"] else f"{subject} was reopened."
        if entity == "maintenance_tasks" and changed == ["status"]:
            return f"{subject} was {_TASK_VERBS.get(after['status'], after['status'])}."
        told = "; ".join(part for field in changed for part in self._difference(field, before, after))
        return f"{subject}: {told}." if told else f"{subject} was updated."

    def _subject(self, entity: str, state: State) -> str:
        if entity == "checkouts":
            return f"The checkout of {self._value(state, 'asset_id')} to {self._value(state, 'person_id')}"
        if entity == "maintenance_tasks":
            kind = "maintenance" if state["kind"] == "other" else self._value(state, "kind")
            return f"The {kind} of {self._value(state, 'asset_id')}"
        if entity == "dependencies":
            source, target = (
                self._value(state, f"{end}_asset_id" if state[end] > 0 else f"{end}_service_id")
                for end in ("source", "target")
            )
            group = f' in the group "{state["group_name"]}"' if state["group_name"] else ""
            return f"The dependency of {source} on {target}{group}"
        return f"{state['name']} ({state['tag']})" if entity == "assets" else str(state["name"])

    def _creation(self, entity: str, subject: str, state: State) -> str:
        if entity == "checkouts" and not state["in_at"]:
            due = f", due {state['due_on']}" if state["due_on"] else ""
            return f"{self._value(state, 'asset_id')} was checked out to {self._value(state, 'person_id')}{due}."
        if entity == "maintenance_tasks":
            repeat = f", repeating every {count(state['repeat_months'], 'month')}" if state["repeat_months"] else ""
            verb = "booked" if state["status"] == "scheduled" else f"recorded as {self._value(state, 'status')}"
            return f"{subject} was {verb} for {state['due_on']}{repeat}."
        return f"{subject} was added."

    def _difference(self, field: str, before: State, after: State) -> Iterator[str]:
        if field != "extra":
            name = _WORDS.get(field) or field.removesuffix("_id").replace("_", " ")
            yield f"{name} changed from {self._value(before, field)} to {self._value(after, field)}"
            return
        old, new = before[field], after[field]
        keys = [key for key in old | new if old.get(key) != new.get(key)]
        for key in keys[:5]:
            yield f"{printable(key)} changed from {_plain(old.get(key))} to {_plain(new.get(key))}"
        if len(keys) > 5:
            yield f"{count(len(keys) - 5, 'more extra column')} changed"

    def _value(self, state: State, field: str) -> str:
        value = state.get(field)
        if value is not None and (table := REFERENCES.get(field)):
            return self._names.get((table, value), f"deleted {_NOUNS[table]} {value}")
        if field in ("status", "kind"):
            return str(value).replace("_", " ")
        if field == "notes" and value:
            return f'"{_plain(value)}"'
        return f"{value:,.2f}" if field == "purchase_cost" and value is not None else _plain(value)


def _plain(value: object) -> str:
    return "none" if value is None else printable(" ".join(str(value).split()))
