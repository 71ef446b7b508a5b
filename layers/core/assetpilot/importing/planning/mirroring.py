"""Which records a source lists, so that a mirror knows what has gone, and what a person removed stays removed."""

from collections.abc import Callable, Iterable

from assetpilot.importing.plan import Plan
from assetpilot.store.inventory import sightings, source_values
from assetpilot.store.transaction import Row

Entry = tuple[int, str]
"""The record that it belongs to, and a key within that record."""


class Listed:
    """For the records that are only a link between others: dependencies and licence seats."""

    def __init__(self, plan: Plan, table: str, now: Iterable[Entry]) -> None:
        self._plan, self._table, self._entity, self.now = plan, table, f"listed {table}", set(now)
        self.before: set[Entry] = set()
        if memory := plan.memory:
            owners = None if plan.is_mirror else {owner for owner, _ in self.now}
            self.before = _entries(source_values.said(plan.tx, memory.source, self._entity, owners))
            for owner, key in self.now - self.before:
                memory.news[self._entity, owner][key] = True

    @property
    def owners(self) -> set[int]:
        return {owner for owner, _ in self.now | self.before}

    def stays_removed(self, entry: Entry) -> bool:
        """For an entry that the inventory lacks: the source has listed it before, so somebody has removed it."""
        memory = self._plan.memory
        if memory is None or memory.resolve == "source" or entry not in self.before:
            return False
        memory.kept_edits += 1
        return True

    def drop_gone(self, existing: Iterable[Row], entry_of: Callable[[Row], Entry]) -> None:
        """Only what an import added, and no other source still lists."""
        plan, memory, ledger = self._plan, self._plan.memory, self._plan.ledger(self._table)
        if memory is None or not plan.is_complete:
            return
        gone, plan.droppable = self.before - self.now, len(self.before)
        for owner, key in gone:
            memory.news[self._entity, owner][key] = False
        said = source_values.said(plan.tx, None, self._entity, {owner for owner, _ in gone})
        gone -= _entries({key: each for key, each in said.items() if key[0] != memory.source})
        rows = {row["id"]: row for row in existing if entry_of(row) in gone and row["id"] not in ledger.claims}
        ledger.removed |= {id: rows[id] for id in sorted(source_values.added_by_imports(plan.tx, self._table, rows))}


def flag_missing(plan: Plan, source: str, type: str | None, listed: Callable[[int], bool]) -> list[int]:
    """The assets that the source has listed, and now does not. They are never deleted."""
    known = sightings.still_listed(plan.tx, source, type)
    gone, plan.droppable = sorted(each for each in known if not listed(each)), len(known)
    for sighting in sightings.of_assets(plan.tx, gone):
        if sighting["source"] == source:
            plan.changed_sightings.append(sighting | {"missing_since": plan.now.isoformat()})
    return gone


def _entries(said: dict[tuple[str, int], Row]) -> set[Entry]:
    return {(owner, key) for (_, owner), keys in said.items() for key, is_listed in keys.items() if is_listed}
