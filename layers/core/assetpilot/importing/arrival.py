"""Who gives a table, and what is known of its age."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from assetpilot.importing.headers.columns import IN_OLDER_EXPORTS
from assetpilot.importing.options import Winner
from assetpilot.importing.understanding.systems import FILE
from assetpilot.importing.understanding.tables import KnownTable
from assetpilot.store.inventory import source_values
from assetpilot.store.transaction import Transaction

# An earlier release's export lacks the fields that have been added since: up to one in this many.
_MAY_LACK_ONE_IN = 5


@dataclass(frozen=True)
class Arrival:
    source: str
    resolve: Winner | None = None
    fingerprint: bytes | None = None
    """Of its cells and of how it is read. A live source has none, since it always tells how things are now."""
    first_imported_at: datetime | None = None
    """Set if this very file has been imported before, and so has no news."""
    is_superseded: bool = False
    """It has been imported before, and its source has given another table of the kind since."""
    is_export: bool = False
    """It is a copy of an inventory from some unknown time, and no second opinion."""

    @property
    def is_repeat(self) -> bool:
        return self.first_imported_at is not None


def arrival_of(tx: Transaction, table: KnownTable, is_file: bool) -> Arrival:
    source, options = table.source.name, table.options
    if not is_file:
        return Arrival(source, options.resolve)
    fingerprint = _fingerprint(table)
    if options.resolve == "source":
        return Arrival(source, options.resolve, fingerprint)
    earlier = source_values.earlier_import(tx, source, table.kind.table, fingerprint)
    # The rows that were rejected then may be valid now.
    if earlier and (earlier["is_superseded"] or not options.skip_invalid):
        return Arrival(source, options.resolve, fingerprint, earlier["at"], earlier["is_superseded"], _is_export(table))
    return Arrival(source, options.resolve, fingerprint, is_export=_is_export(table))


def _fingerprint(known: KnownTable) -> bytes:
    """Of the cells and not the bytes, so that a file which has only been saved again is the same file."""
    table, options = known.part.table, known.options
    reading = (sorted(options.mapping), sorted(set(options.value_mapping)), options.date_order, options.mirror)
    digest = sha256(repr((table.header, reading)).encode())
    for cells in table.rows:
        digest.update(("\0".join(cells) + "\0").encode(errors="replace"))
    return digest.digest()


def _is_export(table: KnownTable) -> bool:
    fields = IN_OLDER_EXPORTS[table.kind.name]
    lacking = fields.difference(table.part.table.header)
    return table.source.name == FILE.name and len(lacking) <= len(fields) // _MAY_LACK_ONE_IN
