"""Lists of the kinds that have no module of their own."""

from typing import Any

from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.records import Bounded
from assetpilot.store.query import LOCATION_COLUMNS, Conditions, page_of, title_of
from assetpilot.store.secrecy import shown
from assetpilot.store.transaction import Row, Transaction

_END = """(SELECT json_build_object('type', CASE WHEN {0} > 0 THEN 'asset' ELSE 'service' END, 'id', abs({0}),
    'name', coalesce((SELECT name FROM assets WHERE id = {0}), (SELECT name FROM services WHERE id = -{0})))) AS {0}"""
_DEPENDENCY = f'id, {_END.format("source")}, {_END.format("target")}, kind, group_name AS "group", min_up'


def list_records(tx: Transaction, kind: Kind, limit: int, offset: int = 0, ids: list[int] | None = None) -> Row:
    """Of a kind that has no query of its own. A link is its record's id and name."""
    columns = [
        f"(SELECT json_build_object('id', id, 'name', {title_of(each.to)}) FROM {each.to} WHERE id = t.{each.column})"
        f' AS "{each.name}"'
        if each.to
        else f'{each.column} AS "{each.name}"'
        for each in kind.public_fields
    ]
    where = Conditions()
    where.add("id = ANY (:ids)", ids=ids)
    if kind.has_extra:
        columns.append("extra")
    page = page_of(tx, ", ".join(["id", *columns]), f"{kind.table} t", where, "id", limit, offset)
    return page | {"items": shown(tx, kind.table, page["items"])}


def list_dependencies(tx: Transaction, limit: int, offset: int = 0, **equal: Any) -> Bounded[Dependency]:
    """`equal` has a value for each column, or `ids` to choose among."""
    where = Conditions()
    where.add("id = ANY (:ids)", ids=equal.pop("ids", None))
    for column, value in equal.items():
        where.add(f"d.{column} = :{column}", **{column: value})
    return Bounded[Dependency](**page_of(tx, _DEPENDENCY, "dependencies d", where, "id", limit, offset))


def location(tx: Transaction, location_id: int) -> Row:
    return tx.one(f"SELECT {LOCATION_COLUMNS} FROM locations l WHERE id = :id", id=location_id)
