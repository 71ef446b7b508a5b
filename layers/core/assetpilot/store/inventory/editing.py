"""Reading and writing the rows of an edit. Table and column names come from the code, never from a request."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import sha256

from assetpilot.domain.errors import no_such_record
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.store.past.changes import reading
from assetpilot.store.query import integer_array
from assetpilot.store.secrecy import shown
from assetpilot.store.transaction import Row, Transaction

# A hash of the row, so that a change by any path makes a new version, but an upgrade's empty column does not.
_VERSION = "left(md5(CAST(jsonb_strip_nulls(to_jsonb(t)) AS text)), 16)"


def read_row(tx: Transaction, table: str, record_id: int, *, lock: bool = True) -> Row | None:
    sql = f"SELECT *, {_VERSION} AS version FROM {table} t WHERE id = :id"
    row = reading(tx, kind_of(table)).row(f"{sql} FOR UPDATE" if lock else sql, id=record_id)
    if row and (visible := shown(tx, table, [row])[0]) != row:
        # From a hash of the whole row, a reader could work out a short secret such as a PIN.
        del visible["version"]
        row["version"] = sha256(json.dumps(visible, default=str).encode()).hexdigest()[:16]
    return row


def insert(tx: Transaction, table: str, values: Row) -> int:
    return int(
        tx.value(f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)}) RETURNING id", **values)
    )


def update(tx: Transaction, table: str, record_id: int, values: Row) -> None:
    if values:
        assignments = ", ".join(f"{column} = :{column}" for column in values)
        tx.execute(f"UPDATE {table} SET {assignments} WHERE id = :id", id=record_id, **values)


def lock_rows(tx: Transaction, table: str, ids: Iterable[int], *, linkable: bool = False) -> list[Row]:
    """If they stay `linkable`, writers who have each just linked to one do not deadlock over it."""
    lock = "NO KEY UPDATE" if linkable else "UPDATE"
    return tx.rows(f"SELECT * FROM {table} WHERE id = ANY (:ids) ORDER BY id FOR {lock}", ids=integer_array(ids))


def insert_all(tx: Transaction, kind: Kind, rows: Sequence[Row]) -> list[Row]:
    """The whole rows, in the same order."""
    columns = ", ".join(kind.columns)
    defaults: Row = {field.column: field.default for field in kind.fields if field.default is not None} | {"extra": {}}
    made = tx.rows(
        f"""INSERT INTO {kind.table} ({columns}) SELECT {columns}
            FROM jsonb_populate_recordset(CAST(NULL AS {kind.table}), :rows) WITH ORDINALITY
            ORDER BY ordinality RETURNING *""",
        rows=json.dumps([defaults | row for row in rows], default=str),
    )
    return sorted(made, key=lambda row: row["id"])


def update_all(tx: Transaction, table: str, changes: Mapping[int, Row]) -> None:
    if columns := ", ".join({column: None for values in changes.values() for column in values}):
        tx.execute(
            f"""UPDATE {table} t SET ({columns}) = (SELECT {columns} FROM jsonb_populate_record(t, change.value))
                FROM jsonb_each(:changes) change WHERE t.id = CAST(change.key AS integer)""",
            changes=json.dumps(changes, default=str),
        )


def delete_all(tx: Transaction, table: str, ids: Iterable[int]) -> None:
    tx.execute(f"DELETE FROM {table} WHERE id = ANY (:ids)", ids=integer_array(ids))


def count_links(
    tx: Transaction, table: str, columns: Sequence[str], ids: Iterable[int], leaving_out: Iterable[int] = ()
) -> dict[int, int]:
    """For each of the ids that any row of the table links to, how many do."""
    links = " UNION ALL ".join(
        f"SELECT {column} AS linked FROM {table} WHERE {column} = ANY (:ids) AND id <> ALL (:left_out)"
        for column in columns
    )
    sql = f"SELECT linked, count(*) FROM ({links}) links GROUP BY linked"
    return {
        row["linked"]: row["count"] for row in tx.rows(sql, ids=integer_array(ids), left_out=integer_array(leaving_out))
    }


def links_in_use(tx: Transaction, links: Sequence[tuple[Kind, Field]], record_id: int) -> list[bool]:
    """For each link, whether any record has this one in it."""
    if not links:
        return []
    tests = (f"EXISTS (SELECT FROM {kind.table} WHERE {link.column} = :id)" for kind, link in links)
    return list(tx.value(f"SELECT ARRAY[{', '.join(tests)}]", id=record_id))


def lock_groups(tx: Transaction) -> None:
    tx.execute("SELECT lock_groups()")


def assets_with(tx: Transaction, column: str, values: Iterable[str]) -> dict[str, list[Row]]:
    """For each value, the first few assets that have it in any case. Whoever else asks waits for us."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot identifiers'))")
    found = tx.value(
        f"""SELECT json_object_agg(wanted, assets) FROM json_array_elements_text(:given) wanted, LATERAL (
                SELECT json_agg(json_build_object('id', id, 'tag', tag)) AS assets
                FROM (SELECT id, tag FROM assets WHERE lower({column}) = lower(wanted) LIMIT 6) first) alike
            WHERE assets IS NOT NULL""",
        given=json.dumps(list(set(values))),
    )
    return dict(found or {})


def lock_linked(tx: Transaction, kind: Kind, ids: Collection[int]) -> None:
    """Requires them to exist. A policy would lock them later, which could deadlock with an offboarding."""
    lock = "SHARE" if kind.closed else "KEY SHARE"
    sql = f"SELECT id FROM {kind.table} WHERE id = ANY (:ids) ORDER BY id FOR {lock}"
    if missing := set(ids) - set(tx.column(sql, ids=integer_array(ids))):
        raise no_such_record(kind.noun, min(missing))
