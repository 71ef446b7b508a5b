"""Changes a field only when its source has changed its mind, and never over a person's later edit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.secrets import REDACTED, redact
from assetpilot.importing.options import Winner
from assetpilot.store.inventory import source_values
from assetpilot.store.transaction import Row, Transaction

CUSTODY = "custody"
"""An asset's status and custodian, which change together."""
# Records that were not asked for beforehand are fetched with their neighbours, which a file usually lists too.
BLOCK = 500
_UNSAID = object()


class Edit(NamedTuple):
    """A person's change to one field."""

    before: str | None
    after: str | None
    actor: str
    at: str


class Clash(NamedTuple):
    table: str
    row: Row
    field: str
    edit: Edit
    theirs: str | None


@dataclass
class _Past:
    said: dict[str, str | None] = field(default_factory=dict)
    edits: dict[str, Edit] = field(default_factory=dict)
    is_as_added: bool = False
    """This source added the record, and nothing has changed it since."""


class Memory:
    def __init__(self, tx: Transaction, source: str, resolve: Winner | None = None) -> None:
        self._tx, self.source, self.resolve = tx, source, resolve
        self._past: dict[tuple[str, int], _Past] = {}
        self.news: dict[tuple[str, int], Row] = defaultdict(dict)
        """What the source says that it has not said before."""
        self.clashes: list[Clash] = []
        self.kept_edits = 0

    def recall(self, table: str, ids: Iterable[int]) -> None:
        pasts = {each: _Past() for each in ids if (table, each) not in self._past}
        if not pasts:
            return
        for version in source_values.history(self._tx, self.source, table, pasts):
            if version["before"] is None:
                pasts[version["entity_id"]] = _Past(is_as_added=version["by"] == "source" and not version["after"])
            _note(pasts[version["entity_id"]], table, version)
        for (_, each), said in source_values.said(self._tx, self.source, table, pasts).items():
            pasts[each].said |= said
        self._past |= {(table, each): past for each, past in pasts.items()}

    def admit(self, table: str, row: Row, values: Mapping[str, Any]) -> Row:
        """Those of the values that the source may write, with those that it agrees on."""
        admitted: Row = {}
        for column, value in values.items():
            if column == "extra":
                own = row["extra"]
                admitted[column] = {
                    key: each
                    for key, each in value.items()
                    if self.allows(table, row, EXTRA_PREFIX + key, own.get(key), each)
                }
            else:
                is_allowed = value is not None and self.allows(table, row, column, row[column], value)
                admitted[column] = value if is_allowed else None
        return admitted

    def allows(self, table: str, row: Row, name: str, current: Any, offered: Any) -> bool:
        past = self._of(table, row["id"])
        if offered == current and past.is_as_added and name not in past.said:
            return True
        ours, theirs = plain(current), plain(offered)
        if ours and theirs and REDACTED in theirs and redact(ours) == theirs:
            return False  # It is the stored value, as an export shows it.
        said = past.said.get(name, ours if past.is_as_added else _UNSAID)
        is_allowed = True
        if ours != theirs and (edit := self.edit_of(table, row, name, current)):
            # If the source has given no value before, it is compared with the value that the person replaced.
            has_changed = theirs != (edit.before if said is _UNSAID else said)
            if self.resolve != "source" and not (has_changed and said == ours):
                is_allowed = False
                self.kept_edits += not has_changed or self.resolve == "inventory"
                if has_changed and self.resolve is None:
                    # The source's value is not stored, so the conflict is reported until somebody settles it.
                    self.clashes.append(Clash(table, row, name, edit, theirs))
                    return False
        elif ours != theirs:
            is_allowed = said != theirs or self.resolve == "source"
        if said != theirs:
            self.news[table, row["id"]][name] = past.said[name] = theirs
        return is_allowed

    def edit_of(self, table: str, row: Row, name: str, current: Any) -> Edit | None:
        """The person's change that gave the field its current value."""
        edit = self._of(table, row["id"]).edits.get(name)
        return edit if edit and edit.after == plain(current) else None

    def last_said(self, table: str, row: Row, name: str, current: Any) -> str | None:
        past = self._of(table, row["id"])
        return past.said.get(name, plain(current) if past.is_as_added else None)

    def _of(self, table: str, record_id: int) -> _Past:
        if (table, record_id) not in self._past:
            start = record_id // BLOCK * BLOCK
            self.recall(table, range(start, start + BLOCK))
        return self._past[table, record_id]


def custody(status: str, holder: int | None) -> str:
    return f"{status} {holder or ''}"


def plain(value: Any) -> str | None:
    """The same text for a value from a file, from a table and from the audit trail."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    is_number = isinstance(value, Decimal | float | int) and not isinstance(value, bool)
    return f"{Decimal(str(value)).normalize():f}" if is_number else str(value)


def _note(past: _Past, table: str, version: Row) -> None:
    before, after = _fields(table, version["before"]), _fields(table, version["after"])
    changed = [name for name in after.keys() | before.keys() if before.get(name) != after.get(name)]
    if version["by"] == "source":
        past.said |= {name: after.get(name) for name in changed}
    elif version["by"] == "person" and (before or table == "checkouts"):
        for name in changed:
            earlier = past.edits.get(name)
            first = earlier.before if earlier and earlier.after == before.get(name) else before.get(name)
            past.edits[name] = Edit(first, after.get(name), version["actor"], version["at"])


def _fields(table: str, state: Row | None) -> dict[str, str | None]:
    if state is None:
        return {}
    fields = {column: plain(value) for column, value in state.items() if column != "extra"}
    for moment in (each.column for each in BY_TABLE[table].fields if each.type == "moment" and state.get(each.column)):
        fields[moment] = plain(datetime.fromisoformat(state[moment]))
    fields |= {EXTRA_PREFIX + key: plain(value) for key, value in state.get("extra", {}).items()}
    return fields | ({CUSTODY: custody(state["status"], state["custodian_id"])} if table == "assets" else {})
