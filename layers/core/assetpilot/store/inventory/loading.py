"""What an import reads and writes, in a number of statements that does not grow with the file."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from operator import itemgetter
from typing import Any

from assetpilot.domain.kinds import BY_TABLE, optional_unique_keys
from assetpilot.store.inventory import bulk
from assetpilot.store.query import full_title_of, integer_array, title_of
from assetpilot.store.transaction import Row, Transaction

COLUMNS = {table: kind.columns for table, kind in BY_TABLE.items()}
_FROM_JSON: dict[str, Callable[[Any], Any]] = {
    "day": date.fromisoformat,
    "moment": datetime.fromisoformat,
    # An amount has at most 14 digits, which a float keeps.
    "money": lambda amount: Decimal(f"{amount:.2f}"),
}


def next_id(tx: Transaction, table: str) -> int:
    """The first id that the table has never used. It stays free while the inventory is locked."""
    used = tx.value(f"""
        SELECT greatest(max(id), pg_sequence_last_value(pg_get_serial_sequence('{table}', 'id')), 0)
        FROM {table}""")
    return int(used) + 1


def everything(tx: Transaction, table: str) -> list[Row]:
    return tx.rows(f"SELECT * FROM {table} ORDER BY id")


def titles(tx: Transaction, table: str) -> list[Row]:
    return tx.rows(f"SELECT id, {title_of(table)} AS title, {full_title_of(table)} AS full_title FROM {table} t")


def by_id(tx: Transaction, table: str, ids: Iterable[int]) -> dict[int, Row]:
    return {row["id"]: row for row in tx.rows(f"SELECT * FROM {table} WHERE id = ANY (:ids)", ids=integer_array(ids))}


def assets_identified_by(tx: Transaction, tags: Iterable[str], serials: Iterable[str], ids: Iterable[int]) -> list[Row]:
    found = tx.json_rows(
        f"""SELECT * FROM assets
            WHERE id IN ({_assets_with("tag", "tags")} UNION {_assets_with("serial", "serials")}
                         UNION SELECT unnest(CAST(:ids AS integer[])))
            ORDER BY id""",
        tags=_json_list(tags),
        serials=_json_list(serials),
        ids=integer_array(ids),
    )
    return _typed("assets", found)


def tags_with_leading_zeros(tx: Transaction) -> list[str]:
    return tx.column("SELECT tag FROM assets WHERE tag ~ '^0+[0-9]+$' ORDER BY id")


def has_assets(tx: Transaction) -> bool:
    return bool(tx.value("SELECT EXISTS (SELECT FROM assets)"))


def assets_like(tx: Transaction, text: str) -> list[Row]:
    return tx.rows(
        """SELECT id, tag, serial, name FROM assets
           WHERE :text <% searchable(tag, name, serial, manufacturer, model, category)
           ORDER BY greatest(similarity(tag, :text), similarity(name, :text)) DESC, id LIMIT 20""",
        text=text,
    )


def open_checkouts(tx: Transaction, assets: Iterable[int]) -> list[Row]:
    return tx.rows("SELECT * FROM checkouts WHERE in_at IS NULL AND asset_id = ANY (:ids)", ids=integer_array(assets))


def tasks_of(tx: Transaction, assets: Iterable[int]) -> list[Row]:
    sql = "SELECT * FROM maintenance_tasks WHERE asset_id = ANY (:ids) ORDER BY id"
    return _typed("maintenance_tasks", tx.json_rows(sql, ids=integer_array(assets)))


def edges_from(tx: Transaction, nodes: Iterable[int]) -> list[Row]:
    return tx.rows("SELECT * FROM dependencies WHERE source = ANY (:nodes) ORDER BY id", nodes=integer_array(nodes))


def insert_rows(tx: Transaction, table: str, rows: Iterable[Row]) -> None:
    _copy(tx, table, ("id", *COLUMNS[table]), rows)


def update_rows(tx: Transaction, table: str, rows: Iterable[Row]) -> None:
    columns, staged = COLUMNS[table], f"staged_{table}"
    tx.execute(f"""
        CREATE TEMPORARY TABLE {staged} ON COMMIT DROP
        AS SELECT id, {", ".join(columns)} FROM {table} WITH NO DATA""")
    _copy(tx, staged, ("id", *columns), rows)
    tx.execute(f"ANALYZE {staged} (id)")
    assignments = ", ".join(f"{column} = s.{column}" for column in columns)
    # A unique index is checked row by row, so a key must be given up before another row takes it.
    for key in optional_unique_keys(BY_TABLE[table]):
        tx.execute(
            f"""UPDATE {table} t SET {assignments} FROM {staged} s WHERE s.id = t.id AND s.{key} IS NULL
                    AND lower(t.{key}) IN (SELECT lower({key}) FROM {staged})"""
        )
    tx.execute(f"UPDATE {table} t SET {assignments} FROM {staged} s WHERE s.id = t.id")
    tx.execute(f"DROP TABLE {staged}")


def delete_rows(tx: Transaction, table: str, ids: Iterable[int]) -> None:
    tx.execute(f"DELETE FROM {table} WHERE id = ANY (:ids)", ids=integer_array(ids))


def _typed(table: str, rows: list[Row]) -> list[Row]:
    """Rows that were read as JSON, with their dates and amounts as the driver would give them."""
    for field in BY_TABLE[table].fields:
        if field.stored and (read := _FROM_JSON.get(field.type)):
            for row in rows:
                if row[field.column] is not None:
                    row[field.column] = read(row[field.column])
    return rows


def _copy(tx: Transaction, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    bulk.copy_rows(tx, table, columns, map(itemgetter(*columns), rows))


def _assets_with(column: str, parameter: str) -> str:
    return f"""SELECT id FROM assets
               WHERE lower({column}) = ANY (ARRAY(SELECT lower(json_array_elements_text(:{parameter}))))"""


def _json_list(texts: Iterable[str]) -> str:
    # The driver quotes an array's elements one character at a time.
    return json.dumps(list(texts))
