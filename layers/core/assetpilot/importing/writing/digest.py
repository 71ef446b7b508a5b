"""A fingerprint of what an import writes, by which a dry run is confirmed."""

from hashlib import sha256
from typing import Any

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.assets import has_generated_tag
from assetpilot.importing.plan import ImportPlan
from assetpilot.inventory.rules import Effects
from assetpilot.store.transaction import Row


class Digest:
    """It leaves out what differs between two tries of the same plan: the ids of new records, and the time."""

    def __init__(self) -> None:
        self._hash = sha256()
        self._first_ids: dict[str, int] = {}

    def add(self, plan: ImportPlan, effects: Effects) -> None:
        for table, ledger in plan.ledgers.items():
            self._first_ids.setdefault(table, ledger.first_id)
        for table, ledger in sorted(plan.ledgers.items()):
            for rows in (ledger.created, ledger.updated, ledger.removed):
                if rows:
                    self._hash.update(repr([self._values(plan, table, rows[id]) for id in sorted(rows)]).encode())
        self._hash.update(repr([plan.missing, sorted(effects.followed.items())]).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]

    def _values(self, plan: ImportPlan, table: str, row: Row) -> list[Any]:
        # A tag that is made from a description has the id of a location in it.
        generated = row["tag"] if row.get("tag") and has_generated_tag(row) else None
        values = [table, self._id(table, row["id"]), sorted(row.get("extra", {}).items())]
        for field in (each for each in BY_TABLE[table].fields if each.stored):
            value = row[field.column]
            values.append(None if value in (plan.now, generated) else self._id(field.to, value) if field.to else value)
        return values

    def _id(self, table: str, id: int | None) -> object:
        first = self._first_ids.get(table)
        return f"new {id - first}" if id and first and id >= first else id
