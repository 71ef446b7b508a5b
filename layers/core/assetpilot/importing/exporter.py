"""The inventory in the native columns."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from assetpilot.importing.cells import protect
from assetpilot.importing.columns import NATIVE
from assetpilot.importing.options import Kind
from assetpilot.store.database import Database
from assetpilot.store.exporting import batches


def export_records(db: Database, kind: Kind) -> Iterator[dict[str, Any]]:
    with db.snapshot() as tx:
        for batch in batches(tx, kind):
            yield from batch


def export_csv(db: Database, kind: Kind) -> Iterator[str]:
    """The file in pieces that each end with a line."""
    columns = NATIVE[kind]
    with db.snapshot() as tx:
        yield ",".join(columns) + "\n"
        for batch in batches(tx, kind):
            chunk = io.StringIO()
            csv.writer(chunk, lineterminator="\n").writerows(
                [_cell(row[column]) for column in columns] for row in batch
            )
            yield chunk.getvalue()


def _cell(value: object) -> str:
    # The writer leaves a lone carriage return unquoted, where it would end the row.
    return "" if value is None else protect(str(value).replace("\r\n", "\n").replace("\r", "\n"))
