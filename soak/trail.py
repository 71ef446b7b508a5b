"""Plays the audit trail back in plain Python, so that the inventory can be judged after each change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from assetpilot.domain.kinds import CONTENT_TABLES
from assetpilot.store.transaction import Row, Transaction

Tables = dict[str, dict[int, Row]]
"""The records of each table, by id."""


@dataclass(frozen=True)
class Step:
    """One change, between the inventory as it was and as it became."""

    id: str
    operation: str
    face: str
    today: str
    rows: list[Row]
    """Its entries in the trail."""
    before: Tables
    after: Tables

    def __str__(self) -> str:
        return f"{self.operation} {self.id}"

    def changed(self, table: str, *columns: str) -> Iterator[tuple[Row, Row]]:
        """Each record as it was and is, if one of any columns given differs. One that is absent is empty."""
        for id in dict.fromkeys(row["entity_id"] for row in self.rows if row["entity"] == table):
            old, new = self.before[table].get(id, {}), self.after[table].get(id, {})
            if any(old.get(column) != new.get(column) for column in columns) if columns else old != new:
                yield old, new

    def added(self, table: str) -> list[Row]:
        return [new for old, new in self.changed(table) if not old]

    def removed(self, table: str) -> list[Row]:
        return [old for old, new in self.changed(table) if not new]


def entries(tx: Transaction) -> list[Row]:
    """Changes go by their last entries. A writer keeps its locks to its end, so one that waited for it comes later."""
    return tx.rows(
        """SELECT CAST(s.id AS text) AS change, operation, face, to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day,
                  entity, entity_id, before, after, rule
           FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id WHERE entity = ANY (:tables)
           ORDER BY max(l.id) OVER (PARTITION BY s.id), l.id""",
        tables=list(CONTENT_TABLES),
    )


def played(rows: Iterable[Row]) -> list[Step]:
    steps = []
    before: Tables = {table: {} for table in CONTENT_TABLES}
    for change, group in groupby(rows, lambda row: (row["change"], row["operation"], row["face"], row["day"])):
        own = list(group)
        after = before | {table: dict(before[table]) for table in {entry["entity"] for entry in own}}
        for entry in own:
            if entry["after"]:
                after[entry["entity"]][entry["entity_id"]] = entry["after"]
            else:
                after[entry["entity"]].pop(entry["entity_id"], None)
        steps.append(Step(*change, own, before, after))
        before = after
    return steps
