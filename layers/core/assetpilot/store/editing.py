"""One row at a time. Table and column names come from the code, never from a request."""

from typing import Any

from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Row, Transaction

# A hash of the row, so that a change by any path, even plain SQL, makes a new version.
_VERSION = "left(md5(CAST(to_jsonb(t) AS text)), 16)"
_END = """(SELECT json_build_object('type', CASE WHEN {0} > 0 THEN 'asset' ELSE 'service' END, 'id', abs({0}),
    'name', coalesce((SELECT name FROM assets WHERE id = {0}), (SELECT name FROM services WHERE id = -{0})))) AS {0}"""
_DEPENDENCY = f'id, {_END.format("source")}, {_END.format("target")}, kind, group_name AS "group", min_up'


def version_of(tx: Transaction, table: str, record_id: int) -> str | None:
    version: str | None = tx.value(f"SELECT {_VERSION} FROM {table} t WHERE id = :id", id=record_id)
    return version


def lock_row(tx: Transaction, table: str, record_id: int) -> Row | None:
    # The table's lock comes first, as an import's does, so that neither can deadlock with the other.
    tx.execute(f"LOCK TABLE assets, {table} IN ROW EXCLUSIVE MODE")
    return tx.row(f"SELECT *, {_VERSION} AS version FROM {table} t WHERE id = :id FOR UPDATE", id=record_id)


def insert(tx: Transaction, table: str, values: Row) -> int:
    tx.execute(f"LOCK TABLE assets, {table} IN ROW EXCLUSIVE MODE")
    return int(
        tx.value(f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)}) RETURNING id", **values)
    )


def update(tx: Transaction, table: str, record_id: int, values: Row) -> None:
    if values:
        assignments = ", ".join(f"{column} = :{column}" for column in values)
        tx.execute(f"UPDATE {table} SET {assignments} WHERE id = :id", id=record_id, **values)


def delete(tx: Transaction, table: str, record_id: int) -> None:
    tx.execute(f"DELETE FROM {table} WHERE id = :id", id=record_id)


def count_referring(tx: Transaction, table: str, columns: tuple[str, ...], value: Any) -> int:
    return int(
        tx.value(f"SELECT count(*) FROM {table} WHERE {' OR '.join(f'{c} = :value' for c in columns)}", value=value)
    )


def set_group_minimum(tx: Transaction, edge_id: int) -> None:
    """Give the edge's whole group its `min_up`."""
    tx.execute(
        """UPDATE dependencies d SET min_up = e.min_up FROM dependencies e
           WHERE e.id = :id AND (d.source, d.group_name) = (e.source, e.group_name)""",
        id=edge_id,
    )


def list_dependencies(tx: Transaction, limit: int, offset: int = 0, **equal: int | None) -> Bounded[Dependency]:
    where = Conditions()
    for column, value in equal.items():
        where.add(f"d.{column} = :{column}", **{column: value})
    return Bounded[Dependency](**page_of(tx, _DEPENDENCY, "dependencies d", where, "id", limit, offset))


def location(tx: Transaction, location_id: int) -> Row:
    counted = "(SELECT count(*) FROM assets WHERE location_id = :id) AS assets"
    return tx.one(f"SELECT id, name, city, {counted} FROM locations WHERE id = :id", id=location_id)


def require_active(tx: Transaction, person_id: int) -> None:
    if name := tx.value("SELECT name FROM people WHERE id = :id AND retired_on IS NOT NULL", id=person_id):
        raise AssetPilotError("not_available", f"{name} is retired from the inventory, and can be given nothing.")
