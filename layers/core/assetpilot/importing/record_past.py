"""What sources have said of a record's fields, and what people have made of them since."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from assetpilot.domain.caching import read_once
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.importing.arrival import Arrival
from assetpilot.store.inventory import source_values
from assetpilot.store.transaction import Row, Transaction

CUSTODY = "custody"
"""An asset's status and custodian, which change together."""
# Records that were not asked for beforehand are fetched with their neighbours, which a file usually lists too.
BLOCK = 500
LINKS = {table: {link.column: link.to for link in kind.links} for table, kind in BY_TABLE.items()}
AMOUNTS = {table: kind.amounts for table, kind in BY_TABLE.items()}
# The fields whose past values may be written otherwise today.
_DATED = {
    table: {CUSTODY, *(each.column for each in kind.fields if each.type in ("link", "flag"))}
    for table, kind in BY_TABLE.items()
}

Words = dict[str, str | None]
"""By field, a value as `plain` gives it."""


class Priced(NamedTuple):
    amount: Decimal
    currency: str | None


class Edit(NamedTuple):
    """A person's change to one field."""

    value: str | None
    actor: str
    at: str


class Dispute(NamedTuple):
    said: str | None
    is_conflict: bool
    winner: str | None
    """Set once somebody has settled it."""


@dataclass(slots=True)
class Past:
    """An entry is a row's number in the audit trail, which orders events more surely than a clock does."""

    said: Words = field(default_factory=dict)
    """This source's latest word."""
    said_after: dict[str, int] = field(default_factory=dict)
    """The last entry before each of those words."""
    said_of_twins: set[tuple[str, str | None]] = field(default_factory=set)
    """Its words on the records that were merged into this one."""
    edits: dict[str, Edit] = field(default_factory=dict)
    replaced: dict[tuple[str, str | None], int] = field(default_factory=dict)
    """For each field and value that it has had, the entry that last replaced it, unless this source did."""
    disputes: dict[tuple[str, str], Dispute] = field(default_factory=dict)
    """By source and field."""
    is_as_added: bool = False
    """This source added the record, and nothing has changed it since."""

    def complete_amounts(self, name: str, ours: str | None, theirs: str | None) -> None:
        """A bare number from the past is the amount of today that has its figures, in whichever currency."""
        whole = {parts_of_amount(each)[0]: each for each in (ours, theirs) if each}
        if said := self.said.get(name):
            self.said[name] = whole.get(said, said)
        if ours and (edit := self.edits.get(name)) and edit.value == parts_of_amount(ours)[0]:
            self.edits[name] = edit._replace(value=ours)
        bare = theirs and parts_of_amount(theirs)[0]
        if (name, bare) in self.said_of_twins:
            self.said_of_twins.add((name, theirs))
        if (name, bare) in self.replaced:
            self.replaced.setdefault((name, theirs), self.replaced[name, bare])
        for key, dispute in self.disputes.items():
            if key[1] == name and dispute.winner and dispute.said == bare:
                self.disputes[key] = dispute._replace(said=theirs)


class Pasts:
    """Follows merges, so that what was said of a record or a link that is gone counts for its heir."""

    def __init__(self, tx: Transaction, arrival: Arrival) -> None:
        self._tx, self._arrival = tx, arrival
        self._pasts: dict[tuple[str, int], Past] = {}
        self._others: dict[tuple[str, int], list[Row]] = {}

    def of(self, table: str, record_id: int) -> Past:
        if (table, record_id) not in self._pasts:
            self.recall(table, _block_of(record_id))
        return self._pasts[table, record_id]

    def recall(self, table: str, ids: Iterable[int]) -> None:
        wanted = {each for each in ids if (table, each) not in self._pasts}
        if not wanted:
            return
        twins = {dropped: kept for dropped, kept in self._heirs.get(table, {}).items() if kept in wanted}
        pasts = self._read(table, wanted | twins.keys())
        for dropped, kept in twins.items():
            twin = pasts.pop(dropped)
            pasts[kept].said_of_twins.update(twin.said.items())
            pasts[kept].replaced = twin.replaced | pasts[kept].replaced
            pasts[kept].is_as_added = False
        self._pasts |= {(table, each): past for each, past in pasts.items()}

    def said_by_others(self, table: str, row: Row) -> dict[str, Words]:
        """By source, the latest words on a record that this import has not changed yet."""
        if not self._has_other_sources:
            return {}
        if (table, row["id"]) not in self._others:
            self._read_others(table, _block_of(row["id"]))
        words: dict[str, Words] = {}
        for each in self._others[table, row["id"]]:
            if "after" in each:
                added = self._fields(table, each["after"])
                words[each["source"]] = {name: added[name] for name in added if not _is_stand_in(name, added)}
            else:
                words.setdefault(each["source"], {}).update(self._words(table, each["said"]))
        return words

    def as_of_today(self, table: str, name: str, value: str | None) -> str | None:
        """A value from the past, as the same thing would be written now."""
        if value and name == CUSTODY:
            status, _, holder = value.partition(" ")
            return custody(status, self._heir("people", int(holder)) if holder else None)
        if value and self._heirs and (linked := LINKS[table].get(name)):
            return str(self._heir(linked, int(value)))
        # Earlier releases wrote flags with a capital.
        return value.lower() if value in ("True", "False") and BY_TABLE[table][name].type == "flag" else value

    @read_once
    def _heirs(self) -> dict[str, dict[int, int]]:
        return source_values.heirs(self._tx)

    @read_once
    def _has_other_sources(self) -> bool:
        return source_values.has_other_sources(self._tx, self._arrival.source)

    def _heir(self, table: str, record_id: int) -> int:
        return self._heirs.get(table, {}).get(record_id, record_id)

    def _read(self, table: str, ids: set[int]) -> dict[int, Past]:
        tx, source, pasts = self._tx, self._arrival.source, {each: Past() for each in ids}
        # An export may be as old as any version, whoever made it.
        for version in source_values.history(tx, source, table, ids, of_every_import=self._arrival.is_export):
            if version["before"] is None:
                pasts[version["entity_id"]] = Past(is_as_added=version["by"] == "source" and not version["after"])
            if version["after"]:
                self._note(pasts[version["entity_id"]], table, version)
        for statement in source_values.statements(tx, table, ids, source=source):
            past = pasts[statement["entity_id"]]
            past.said |= self._words(table, statement["said"])
            past.said_after |= dict.fromkeys(statement["said"], statement["after_entry"])
        for row in source_values.disputes(tx, table, ids):
            said = self.as_of_today(table, row["name"], row["said"])
            dispute = Dispute(said, row["dispute"] == "conflict", row["winner"])
            pasts[row["entity_id"]].disputes[row["source"], row["name"]] = dispute
        return pasts

    def _note(self, past: Past, table: str, version: Row) -> None:
        before, after = self._fields(table, version["before"]), self._fields(table, version["after"])
        changed = [name for name in after.keys() | before.keys() if before.get(name) != after.get(name)]
        if before and (version["by"] != "source" or self._arrival.is_export):
            past.replaced |= {(name, before.get(name)): version["id"] for name in changed}
        if version["by"] == "source":
            past.said |= {name: after.get(name) for name in changed}
            if before:
                past.said_after |= {name: int(version["id"]) for name in changed}
            return
        if version["by"] == "merge":
            # What a merge took from the twin is still its source's, but notes that it joined are nobody's.
            changed = [name for name in changed if before.get(name) and BY_TABLE[table][name].type == "prose"]
        if version["by"] != "other" and (before or table == "checkouts"):
            past.edits |= {name: Edit(after.get(name), version["actor"], version["at"]) for name in changed}

    def _read_others(self, table: str, ids: range) -> None:
        tx, source = self._tx, self._arrival.source
        self._others |= {(table, each): [] for each in ids}
        listings = source_values.first_listings(tx, table, ids, but_for=source)
        for row in (*listings, *source_values.statements(tx, table, ids, but_for=source)):
            self._others[table, row["entity_id"]].append(row)

    def _words(self, table: str, said: Words) -> Words:
        dated = _DATED[table].intersection(said)
        return said | {name: self.as_of_today(table, name, said[name]) for name in dated} if dated else said

    def _fields(self, table: str, state: Row | None) -> Words:
        if state is None:
            return {}
        fields = {column: plain(value) for column, value in state.items() if column != "extra"}
        for each in BY_TABLE[table].fields:
            if each.type == "moment" and state.get(each.column):
                fields[each.column] = plain(datetime.fromisoformat(state[each.column]))
            elif each.to in self._heirs and state.get(each.column):
                fields[each.column] = str(self._heir(each.to, state[each.column]))
        fields |= {EXTRA_PREFIX + key: plain(value) for key, value in state.get("extra", {}).items()}
        for name in AMOUNTS[table]:
            if state.get(name) is not None:
                fields[name] = plain(Priced(state[name], state.get("currency")))
        if table == "assets":
            holder = fields["custodian_id"]
            fields[CUSTODY] = custody(state["status"], int(holder) if holder else None)
        return fields


def custody(status: str, holder: int | None) -> str:
    """Whether a holder has borrowed the asset or looks after it follows from its category, and is no source's word."""
    return f"{'checked_out' if holder and status == 'in_use' else status} {holder or ''}"


def plain(value: Any) -> str | None:
    """The same text for a value from a file, from a table and from the audit trail."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Priced):
        return f"{plain(value.amount)} {value.currency or ''}".rstrip()
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return f"{Decimal(str(value)).normalize():f}" if isinstance(value, Decimal | float | int) else str(value)


def parts_of_amount(word: str) -> tuple[str, str]:
    """The figures and the currency, if any, of an amount as `plain` gives it."""
    figures, _, currency = word.partition(" ")
    return figures, currency


def _is_stand_in(name: str, added: Words) -> bool:
    """A new record has these whether or not its source gave them."""
    if name == CUSTODY:
        return added[name] == custody("available", None)
    return name == "name" and added[name] in map(added.get, ("tag", "model", "email", "username"))


def _block_of(record_id: int) -> range:
    start = record_id // BLOCK * BLOCK
    return range(start, start + BLOCK)
