"""The changes that a file calls for: worked out in memory, counted, then written at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from assetpilot.importing.cells import FULL_WIDTH
from assetpilot.importing.report import Tally
from assetpilot.store import bulk, loading, sightings
from assetpilot.store.transaction import Row, Transaction

LARGE_LOAD = 1000
PROGRESS_STEP = 20_000
_PLAIN = FULL_WIDTH | str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011\u2013\u2014", "'''\"\"----")
Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


class Ledger:
    """One table's new and changed rows. New rows get their ids at once, so that others can refer to them."""

    def __init__(self, tx: Transaction, table: str) -> None:
        self.table = table
        self._blank = dict.fromkeys(loading.COLUMNS[table])
        self._next_id = loading.next_id(tx, table)
        self.created: dict[int, Row] = {}
        self.updated: dict[int, Row] = {}
        self.claims: dict[int, int] = {}
        """For each record that the file lists, the index of the first row that does."""

    def add(self, values: Mapping[str, Any]) -> Row:
        row = {**self._blank, "extra": {}, **values, "id": self._next_id}
        self.created[self._next_id] = row
        self._next_id += 1
        return row

    def merge(self, row: Row, values: Mapping[str, Any]) -> None:
        """Take the values that are given. A blank erases nothing."""
        given = {column: value for column, value in values.items() if value is not None}
        if "extra" in given:
            given["extra"] = row["extra"] | given["extra"]
        self.assign(row, given)

    def assign(self, row: Row, values: Mapping[str, Any]) -> None:
        if any(row[column] != value for column, value in values.items()):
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
class Plan:
    tx: Transaction
    now: datetime
    progress: Callable[[str], None]
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    new_sightings: list[Row] = field(default_factory=list)
    changed_sightings: list[Row] = field(default_factory=list)

    def ledger(self, table: str) -> Ledger:
        if table not in self.ledgers:
            self.ledgers[table] = Ledger(self.tx, table)
        return self.ledgers[table]

    def counting(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            if done % PROGRESS_STEP == 0:
                self.progress(f"{stage}: {done:,} of {len(items):,}")
            yield item

    def write(self) -> None:
        for table in bulk.TABLES:
            if ledger := self.ledgers.get(table):
                # Updates first: an old checkout must be closed before the next one opens.
                name = table.replace("_", " ")
                if ledger.updated:
                    loading.update_rows(self.tx, table, self.counting(f"Updating {name}", ledger.updated.values()))
                if ledger.created:
                    loading.insert_rows(self.tx, table, self.counting(f"Adding {name}", ledger.created.values()))
        self.progress("Finishing")
        sightings.save(self.tx, self.new_sightings, self.changed_sightings)
        if len(self.new_sightings) >= LARGE_LOAD:
            sightings.refresh_statistics(self.tx)
        if any(ledger.created for ledger in self.ledgers.values()):
            bulk.advance_ids(self.tx)
        if sum(len(ledger.created) + len(ledger.updated) for ledger in self.ledgers.values()) >= LARGE_LOAD:
            bulk.refresh_statistics(self.tx)


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> defaultdict[Key, list[Row]]:
    groups: defaultdict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def fold(text: str | None) -> str:
    """Lower case as the database's unique indexes have it, which is letter by letter."""
    return text.replace("Σ", "\N{GREEK SMALL LETTER SIGMA}").replace("İ", "i").lower() if text else ""


def name_key(text: str | None) -> str:
    """A name without what typing varies: case, width, spacing, a final dot, and curly quotes and dashes."""
    return " ".join(fold(text).translate(_PLAIN).removesuffix(".").split())
