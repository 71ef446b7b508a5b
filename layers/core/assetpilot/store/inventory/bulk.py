"""Whole-inventory operations, for loads."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from assetpilot.domain.kinds import CONTENT_TABLES, TABLES
from assetpilot.store.transaction import Transaction

# Few enough for a socket to hold, so that PostgreSQL stores one lot while the next is written out.
_ROWS_AT_ONCE = 250


def wait_for_loads(tx: Transaction) -> None:
    """Every write begins with this or with `lock_inventory`, so that the two cannot deadlock."""
    tx.execute("LOCK TABLE assets IN ROW EXCLUSIVE MODE")


def lock_inventory(tx: Transaction) -> None:
    """Hold off other writers until the transaction ends. Readers carry on."""
    tx.execute(f"LOCK TABLE assets, {', '.join(TABLES)} IN EXCLUSIVE MODE")


def is_empty(tx: Transaction) -> bool:
    return not tx.value("SELECT " + " OR ".join(f"EXISTS (SELECT FROM {table})" for table in CONTENT_TABLES))


def delete_everything(tx: Transaction) -> None:
    for table in reversed(CONTENT_TABLES):
        tx.execute(f"DELETE FROM {table}")
    # The records that come next may get the same ids.
    for table in ("statements", "aliases", "imported_tables", "alerts", "incident_investigations", "announced_matches"):
        tx.execute(f"DELETE FROM {table}")
    tx.execute("UPDATE stored_files SET is_discarded = true")


def copy_rows(tx: Transaction, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """COPY rows into a table. None and the empty string both become NULL, and a dict becomes JSON."""
    tx.copy_in(f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT csv)", _csv_chunks(iter(rows)))


def advance_ids(tx: Transaction) -> None:
    """After rows came with their own ids, make sure that new rows get later ones."""
    for table in TABLES:
        advance_ids_of(tx, table)


def advance_ids_of(tx: Transaction, table: str) -> None:
    sequence = f"pg_get_serial_sequence('{table}', 'id')"
    last = f"coalesce(pg_sequence_last_value(CAST({sequence} AS regclass)), 0)"
    tx.execute(f"SELECT setval({sequence}, max(id)) FROM {table} HAVING max(id) > {last}")


def refresh_statistics(tx: Transaction, tables: Iterable[str] = TABLES) -> None:
    tx.execute(f"ANALYZE {', '.join(tables)}")


def prefer_indexes(tx: Transaction) -> None:
    """For a load in batches, whose tables soon outgrow their statistics."""
    tx.execute("SELECT set_config('enable_seqscan', 'off', true)")


def _csv_chunks(rows: Iterator[Sequence[Any]]) -> Iterator[str]:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        columns = [
            [json.dumps(cell) if isinstance(cell, dict) else cell for cell in cells]
            if dict in map(type, cells)
            else cells
            for cells in zip(*batch, strict=True)
        ]
        chunk = io.StringIO()
        csv.writer(chunk).writerows(zip(*columns, strict=True))
        yield chunk.getvalue()
