"""The changes that a file calls for: worked out in memory, counted, then written at once."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar
from uuid import UUID

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.where import field_key
from assetpilot.importing.reading.cells import FULL_WIDTH
from assetpilot.importing.report import Tally
from assetpilot.importing.three_way_merge import Memory
from assetpilot.store.audit import changes
from assetpilot.store.inventory import bulk, loading, sightings, source_values
from assetpilot.store.transaction import Row, Transaction

LARGE_LOAD = 1000
PROGRESS_STEP = 20_000
_PLAIN = FULL_WIDTH | str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011\u2013\u2014", "'''\"\"----")
# Only on Latin letters. In other scripts a mark makes another letter.
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "ß": "ss", "æ": "ae", "œ": "oe"})
Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


def respelled(row: Row, values: Mapping[str, Any]) -> Row:
    """With custom fields under the record's own spelling. Under a second one, the old value could hide the new."""
    given = values.get("extra")
    if not given or not row["extra"] or given.keys() <= row["extra"].keys():
        return dict(values)
    own = {field_key(key): key for key in row["extra"] if key not in given}
    extra = {key if key in row["extra"] else own.pop(field_key(key), key): value for key, value in given.items()}
    return {**values, "extra": extra}


class Ledger:
    """One table's new and changed rows. New rows get their ids at once, so that others can refer to them."""

    def __init__(self, tx: Transaction, table: str, memory: Memory | None = None) -> None:
        self.table = table
        self._memory = memory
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

    def add(self, values: Mapping[str, Any]) -> Row:
        row = {**self._blank, "extra": {}, **values, "id": self._next_id}
        self.created[self._next_id] = row
        self._next_id += 1
        return row

    def merge(self, row: Row, values: Mapping[str, Any]) -> None:
        """Take the values that are given, and that are news from their source. A blank erases nothing."""
        values = respelled(row, values)
        if self._memory and row["id"] not in self.created:
            values = self._memory.admit(self.table, row, values)
        self.fill(row, values)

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
    descriptions: Counter[str] = field(default_factory=Counter)
    """How many rows have had each tag that was made from a description."""
    directory: Any = None
    """The people, who would otherwise be loaded for every batch."""


@dataclass
class Plan:
    tx: Transaction
    now: datetime
    progress: Callable[[str], None]
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    new_sightings: list[Row] = field(default_factory=list)
    changed_sightings: list[Row] = field(default_factory=list)
    zone: tzinfo = UTC
    memory: Memory | None = None
    earlier: Earlier = field(default_factory=Earlier)
    descriptions: Counter[str] = field(default_factory=Counter)
    directory: Any = None
    is_mirror: bool = False
    is_complete: bool = False
    """It is a mirror and no row was left out, so what is not listed has gone."""
    droppable: int = 0
    """How many records the mirror could have dropped."""

    def ledger(self, table: str) -> Ledger:
        if table not in self.ledgers:
            self.ledgers[table] = Ledger(self.tx, table, self.memory)
        return self.ledgers[table]

    def counting(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            if done % PROGRESS_STEP == 0 and not self.earlier.is_batched:
                self.progress(f"{stage}: {done:,} of {len(items):,}")
            yield item

    def write_rows(self, change_id: UUID | None) -> None:
        for table in bulk.TABLES:
            if ledger := self.ledgers.get(table):
                # Updates before additions: an old checkout must be closed before the next one opens.
                name = table.replace("_", " ")
                if ledger.removed:
                    loading.delete_rows(self.tx, table, ledger.removed)
                if ledger.updated:
                    loading.update_rows(self.tx, table, self.counting(f"Updating {name}", ledger.updated.values()))
                if ledger.created:
                    loading.insert_rows(self.tx, table, self.counting(f"Adding {name}", ledger.created.values()))
        # An import that has changed nothing has no change set to be undone by.
        change_id = change_id if change_id and changes.is_stored(self.tx, change_id) else None
        sightings.save(self.tx, self.new_sightings, self.changed_sightings, change_id)
        if self.memory:
            source_values.save(self.tx, self.memory.source, self.memory.news, change_id)


def settle(tx: Transaction, written: int) -> None:
    """After the last write of an import."""
    if written:
        bulk.advance_ids(tx)
    if written >= LARGE_LOAD:
        sightings.refresh_statistics(tx)
        bulk.refresh_statistics(tx)


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> defaultdict[Key, list[Row]]:
    groups: defaultdict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def fold(text: str | None) -> str:
    """Lower case as the database's unique indexes have it, which is letter by letter."""
    return text.replace("Σ", "\N{GREEK SMALL LETTER SIGMA}").replace("İ", "i").lower() if text else ""


def name_key(text: str | None) -> str:
    """A name without what typing varies: case, accents, width, spacing, a final dot, and curly quotes and dashes."""
    key = fold(text)
    if not key.isascii():
        key = _ACCENTS.sub("", unicodedata.normalize("NFD", key.translate(_PLAIN).translate(_LETTERS)))
    return " ".join(key.removesuffix(".").split())
