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
                    self._hash.update(repr(self._columns(plan, table, [rows[id] for id in sorted(rows)])).encode())
        self._hash.update(repr([plan.missing, sorted(effects.followed.items())]).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]

    def _columns(self, plan: ImportPlan, table: str, rows: list[Row]) -> list[Any]:
        columns: list[Any] = [table, [self._id(table, row["id"]) for row in rows]]
        columns.append([sorted(row.get("extra", {}).items()) for row in rows])
        # A tag that is made from a description has the id of a location in it, and may stand in for the name.
        generated = {row["tag"] for row in rows if row.get("tag") and has_generated_tag(row)}
        for field in (each for each in BY_TABLE[table].fields if each.stored):
            values = [row[field.column] for row in rows]
            if field.to:
                values = [value and self._id(field.to, value) for value in values]
            elif field.type == "moment":
                values = [None if value == plan.now else value for value in values]
            elif generated:
                values = [None if value in generated else value for value in values]
            columns.append(values)
        return columns

    def _id(self, table: str, id: int | None) -> object:
        first = self._first_ids.get(table)
        return f"new {id - first}" if id and first and id >= first else id
