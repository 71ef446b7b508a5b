"""The changes that a file calls for: worked out in memory, so that they can be counted and then written at once."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, TypeVar

from assetpilot.domain.caching import read_once
from assetpilot.domain.custom_spellings import Spellings
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.importing.report import Tally
from assetpilot.importing.three_way_merge import Memory
from assetpilot.store.inventory import loading
from assetpilot.store.searching.custom_fields import spellings_of_fields
from assetpilot.store.transaction import Row, Transaction

PROGRESS_STEP = 20_000
Item = TypeVar("Item")


class Ledger:
    """One table's new and changed rows. New rows get their ids at once, so that others can refer to them."""

    def __init__(self, tx: Transaction, table: str, memory: Memory) -> None:
        self.table = table
        self._tx, self._memory = tx, memory
        self._blank = {
            field.column: field.default if field.imported_as is None else field.imported_as
            for field in BY_TABLE[table].fields
            if field.stored
        }
        self.first_id = self._next_id = loading.next_id(tx, table)
        self.removed: dict[int, Row] = {}
        self.created: dict[int, Row] = {}
        self.updated: dict[int, Row] = {}
        self.claims: dict[int, int] = {}
        """For each record that the file lists, the index of the first row that does."""

    @read_once
    def _spellings(self) -> Spellings:
        return spellings_of_fields(self._tx, BY_TABLE[self.table])

    def respelled(self, row: Row, values: Mapping[str, Any]) -> Row:
        """With custom fields under the record's own spelling, or else the inventory's."""
        if not values.get("extra"):
            return dict(values)
        return {**values, "extra": self._spellings.for_record(row["extra"], values["extra"])}

    def add(self, values: Mapping[str, Any]) -> Row:
        row = {**self._blank, "extra": {}}
        row |= self.respelled(row, values)
        row["id"] = self._next_id
        self.created[self._next_id] = row
        self._next_id += 1
        return row

    def merge(self, row: Row, values: Mapping[str, Any]) -> None:
        """Take the values that are given, and that are news from their source. A blank erases nothing."""
        values = self.respelled(row, values)
        if row["id"] not in self.created:
            values = self._memory.admit(self.table, row, values)
        self.fill(row, values)

    def pass_over(self, row: Row, values: Mapping[str, Any]) -> None:
        """Leave the row as it is. The values are no news when their source gives them again."""
        self._memory.admit(self.table, row, values)

    def fill(self, row: Row, values: Mapping[str, Any]) -> None:
        given = {column: value for column, value in values.items() if value is not None}
        if "extra" in given:
            given["extra"] = row["extra"] | given["extra"]
        self.assign(row, given)

    def assign(self, row: Row, values: Mapping[str, Any]) -> None:
        if row["id"] in self.created:
            row.update(values)
        elif any(row[column] != value for column, value in values.items()):
            row.update(values)
            self.touch(row)

    def touch(self, row: Row) -> None:
        if row["id"] not in self.created:
            self.updated[row["id"]] = row

    def claim(self, row: Row, index: int) -> int | None:
        """The index of an earlier row of the file for the same record, if there is one."""
        first = self.claims.setdefault(row["id"], index)
        return None if first == index else first

    def tally(self) -> Tally:
        return Tally(created=len(self.created), updated=len(self.updated))


@dataclass
class Earlier:
    """What the batches so far have left for the next. A file of one batch has none of it."""

    is_batched: bool = False
    places: dict[int, int] = field(default_factory=dict)
    """For each record that was listed, the place of its row in the table."""
    listed_as_twins: set[int] = field(default_factory=set)
    """Those of them whose row was that of a record which has been merged into them."""
    descriptions: Counter[str] = field(default_factory=Counter)
    """How many rows have had each tag that was made from a description."""
    directory: Any = None
    """The people, who would otherwise be loaded for every batch."""


@dataclass
class ImportPlan:
    tx: Transaction
    now: datetime
    zone: tzinfo
    progress: Callable[[str], None]
    memory: Memory
    earlier: Earlier
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    new_sightings: list[Row] = field(default_factory=list)
    changed_sightings: dict[tuple[int, str], Row] = field(default_factory=dict)
    """By asset and source."""
    descriptions: Counter[str] = field(default_factory=Counter)
    directory: Any = None
    is_mirror: bool = False
    is_complete: bool = False
    """It is a mirror and no row was left out, so what is not listed has gone."""
    mirrored: str = ""
    """The table whose records the mirror drops or flags."""
    droppable: int = 0
    """How many of them it could have dropped."""
    missing: list[int] = field(default_factory=list)
    """The assets that it flags."""

    @property
    def dropped(self) -> int:
        return len(self.missing) + sum(len(ledger.removed) for ledger in self.ledgers.values())

    def ledger(self, table: str) -> Ledger:
        if table not in self.ledgers:
            self.ledgers[table] = Ledger(self.tx, table, self.memory)
        return self.ledgers[table]

    def counting(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            if done % PROGRESS_STEP == 0 and not self.earlier.is_batched:
                self.progress(f"{stage}: {done:,} of {len(items):,}")
            yield item
