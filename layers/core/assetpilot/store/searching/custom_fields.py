"""Which custom fields a kind has, and their types, from the tally that triggers keep."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from assetpilot.domain.custom_spellings import Spellings
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import field_key
from assetpilot.store.past.transaction import PastTransaction
from assetpilot.store.transaction import Row, Transaction

# 13.6 and 13.10 could be either numbers or versions.
_SUGGESTS_VERSIONS = re.compile(r"version|firmware|release|(?<![a-z])(mac|i|ipad|bi)?os(?![a-z])", re.IGNORECASE)


@dataclass
class CustomField:
    spellings: Counter[str] = field(default_factory=Counter)
    """The keys that differ only in case or spacing, with their numbers of records."""
    tally: Counter[str] = field(default_factory=Counter)
    """Today's values by their shape, which a unit may follow."""
    declared: str | None = None
    blanks: int | None = None
    """How many records lack it today. The tally cannot tell where one record may have it under two spellings."""
    taken_back: Callable[[], list[Row]] = list
    """What makes the tally that of a past day. It is slow to read, so only a field that is used asks for it."""

    @property
    def shapes(self) -> Counter[str]:
        return self._counted(0)

    @property
    def units(self) -> Counter[str]:
        return self._counted(1)

    def _counted(self, word: int) -> Counter[str]:
        on_the_day = Counter(self.tally)
        for row in self.taken_back():
            if row["key"] in self.spellings:
                on_the_day[row["shape"]] += row["records"]
        found: Counter[str] = Counter()
        # A field that nothing had yet is read as it is today, so that the same conditions apply to it.
        for shape, records in (+on_the_day or +self.tally).items():
            if word < len(words := shape.split()):
                found[words[word]] += records
        return found

    @property
    def keys(self) -> list[str]:
        return [key for key, _ in self.spellings.most_common()]

    @property
    def unit(self) -> str | None:
        return self.units.most_common(1)[0][0] if self.units else None

    @property
    def type(self) -> str:
        """That of most of its values. A few such as "unknown" do not make a column of numbers text."""
        shapes = self.shapes
        versioned = shapes["version"] * 10 > shapes["number"] or _SUGGESTS_VERSIONS.search(self.keys[0])
        readable = {
            "version": shapes["version"] + shapes["number"] if versioned and not self.units else 0,
            "boolean": shapes["boolean"] + shapes["number"] if shapes["boolean"] > shapes["number"] else 0,
            "number": shapes["number"],
            "date": shapes["date"],
        }
        return self.declared or next((name for name in readable if readable[name] * 2 > shapes.total()), "text")


def custom_fields(tx: Transaction, kind: Kind) -> dict[str, CustomField]:
    """By `field_key`, the most used first. The past has every field that any record has ever had."""
    is_past = isinstance(tx, PastTransaction)
    found: dict[str, CustomField] = {}
    records = 0
    for row in tx.present.rows(
        """SELECT key, shape, CAST(sum(records) AS bigint) AS records FROM custom_field_tally WHERE entity = :table
           GROUP BY key, shape HAVING sum(records) > 0 OR :is_past ORDER BY key, shape""",
        table=kind.table,
        is_past=is_past,
    ):
        if row["shape"] == "record":
            records = row["records"]
            continue
        each = found.setdefault(field_key(row["key"]), CustomField())
        each.spellings[row["key"]] += row["records"]
        each.tally[row["shape"]] += row["records"]
    if isinstance(tx, PastTransaction):
        taken_back = cache(partial(_taken_back, tx, kind))
        for each in found.values():
            each.taken_back = taken_back
    else:
        for each in found.values():
            if len(each.spellings) == 1 and records >= each.spellings.total():
                each.blanks = records - each.spellings.total()
    for row in tx.present.rows("SELECT field, type FROM field_types WHERE lower(of_kind) = :kind", kind=kind.name):
        each = found.setdefault(field_key(row["field"]), CustomField(Counter({row["field"]: 0})))
        each.declared = row["type"]
    return dict(sorted(found.items(), key=lambda item: -item[1].spellings.total()))


def spellings_of_fields(tx: Transaction, kind: Kind) -> Spellings:
    """A field that is only declared has none yet, so its first value decides."""
    return Spellings(each.keys[0] for each in custom_fields(tx, kind).values() if each.spellings.total())


def _taken_back(tx: PastTransaction, kind: Kind) -> list[Row]:
    """How the tally would change, if every later change were taken back."""
    return tx.present.rows(
        f"""SELECT key, shape_of(value) AS shape, CAST(sum(records) AS bigint) AS records FROM (
                SELECT key, value, sum(records) AS records FROM (
                    SELECT extra, sum(sign) AS records
                    FROM audit_log, LATERAL (VALUES (before -> 'extra', 1), (after -> 'extra', -1)) sides (extra, sign)
                    WHERE {tx.table(kind.table).later} AND before -> 'extra' IS DISTINCT FROM after -> 'extra'
                    GROUP BY extra) changed, jsonb_each_text(extra)
                WHERE value <> '' GROUP BY key, value) counted
            GROUP BY 1, 2"""
    )
