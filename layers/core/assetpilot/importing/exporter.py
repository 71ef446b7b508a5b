"""The inventory in the native columns, with a column for each key of `extra`."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from assetpilot.importing.cells import protect
from assetpilot.importing.columns import EXTRA_PREFIX, NATIVE, WITHOUT_EXTRA
from assetpilot.importing.options import Kind
from assetpilot.store.database import Database
from assetpilot.store.exporting import batches, extra_keys


def export_records(db: Database, kind: Kind) -> Iterator[dict[str, Any]]:
    with db.snapshot() as tx:
        for batch in batches(tx, kind):
            yield from batch


def export_csv(db: Database, kind: Kind) -> Iterator[str]:
    """The file in pieces that each end with a line."""
    columns = NATIVE[kind]
    with db.snapshot() as tx:
        keys = [] if kind in WITHOUT_EXTRA else extra_keys(tx, kind)
        yield _lines([[*columns, *(EXTRA_PREFIX + key for key in keys)]])
        for batch in batches(tx, kind):
            yield _lines(
                [*(row[column] for column in columns), *(row["extra"].get(key) for key in keys)] for row in batch
            )


def _lines(rows: Iterable[Iterable[object]]) -> str:
    chunk = io.StringIO()
    csv.writer(chunk, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return chunk.getvalue()


def _cell(value: object) -> str:
    # The writer leaves a lone carriage return unquoted, where it would end the row.
    return "" if value is None else protect(str(value).replace("\r\n", "\n").replace("\r", "\n"))
