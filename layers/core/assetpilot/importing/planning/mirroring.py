"""Which records a source lists, so that a mirror knows what has gone, and what a person removed stays removed."""

from collections.abc import Callable, Iterable

from assetpilot.domain.caching import read_once
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.understanding.systems import object_type
from assetpilot.importing.understanding.tables import KnownTable
from assetpilot.store.inventory import sightings, source_values
from assetpilot.store.transaction import Row

Entry = tuple[int, str]
"""The record that it belongs to, and a key within that record."""


class Listed:
    """For the records that are only a link between others: dependencies and licence seats."""

    def __init__(self, plan: ImportPlan, table: str, now: Iterable[Entry], entry_of: Callable[[Row], Entry]) -> None:
        self._plan, self._table, self._entity, self.now = plan, table, f"listed {table}", set(now)
        self._entry_of, self._arrival = entry_of, plan.memory.arrival
        owners = None if plan.is_mirror else {owner for owner, _ in self.now}
        said = source_values.said(plan.tx, plan.memory.source, self._entity, owners)
        self.before = _entries(said)
        self._withdrawn = {(owner, key) for (_, owner), keys in said.items() for key in keys} - self.before
        # An export that lists what is there already does not thereby keep another source's mirror from dropping it.
        if plan.is_mirror or not (self._arrival.is_export or self._arrival.is_superseded):
            for entry in self.now - self.before:
                self._note(entry)

    @property
    def owners(self) -> set[int]:
        return {owner for owner, _ in self.now | self.before}

    def stays_removed(self, entry: Entry) -> bool:
        """For an entry that the inventory lacks. Only a source that has seen it go can say that it is back."""
        memory, arrival = self._plan.memory, self._arrival
        if arrival.resolve != "source":
            if entry in self.before:
                memory.kept_edits += 1
                return True
            is_withdrawn = entry in self._withdrawn
            if (is_withdrawn and arrival.is_repeat) or (arrival.is_export and entry in self._removed_here):
                memory.outdated += 1
                return True
            if not is_withdrawn and entry in self._removed_here:
                memory.kept_edits += 1
                return True
        if entry not in self.before:
            self._note(entry)
        return False

    @read_once
    def _removed_here(self) -> set[Entry]:
        removed = source_values.removed(self._plan.tx, self._table, by_imports_too=self._arrival.is_export)
        return set(map(self._entry_of, removed))

    def _note(self, entry: Entry) -> None:
        owner, key = entry
        self._plan.memory.news[self._entity, owner][key] = True

    def drop_gone(self, existing: Iterable[Row]) -> None:
        """Only what an import added, and no other source still lists."""
        plan, memory, ledger = self._plan, self._plan.memory, self._plan.ledger(self._table)
        if not plan.is_complete:
            return
        gone = self.before - self.now
        plan.mirrored, plan.droppable = self._table, len(self.before)
        for owner, key in gone:
            memory.news[self._entity, owner][key] = False
        said = source_values.said(plan.tx, None, self._entity, {owner for owner, _ in gone})
        gone -= _entries({key: each for key, each in said.items() if key[0] != memory.source})
        rows = {row["id"]: row for row in existing if self._entry_of(row) in gone and row["id"] not in ledger.claims}
        ledger.removed |= {id: rows[id] for id in sorted(source_values.added_by_imports(plan.tx, self._table, rows))}


def flag_missing(plan: ImportPlan, table: KnownTable) -> None:
    """The assets that the source has listed, and now does not. They are never deleted."""
    source = table.source.name
    known = sightings.still_listed(plan.tx, source, _type_listed(table))
    plan.mirrored, plan.droppable = table.kind.table, len(known)
    plan.missing = sorted(each for each in known if each not in plan.earlier.places)
    for sighting in sightings.of_assets(plan.tx, plan.missing):
        if sighting["source"] == source:
            plan.changed_sightings[sighting["asset_id"], source] = sighting | {"missing_since": plan.now.isoformat()}


def _type_listed(known: KnownTable) -> str | None:
    """The type of object that the table is all of, or None if it is all that its source has."""
    table = known.part.table
    if not table.system:
        return object_type(table.header, known.source)
    if known.source.system != "rvtools":
        return None
    # RVTools lists hosts and VMs apart, so a list of one type says nothing of the other.
    types = {cells[0].partition(":")[0] for cells in table.rows}
    return types.pop() if len(types) == 1 else None


def _entries(said: dict[tuple[str, int], Row]) -> set[Entry]:
    return {(owner, key) for (_, owner), keys in said.items() for key, is_listed in keys.items() if is_listed}
