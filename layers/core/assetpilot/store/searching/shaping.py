"""From the shape of an answer to its SQL."""

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.shapes import TITLE, Nested, Shape
from assetpilot.store.searching.columns import Columns


def select_list(columns: Columns, shape: Shape) -> str:
    return ", ".join(f'{_value(columns, columns.kind, "t", source)} AS "{name}"' for name, source in shape.items())


def _value(columns: Columns, kind: Kind, alias: str, source: str | Nested) -> str:
    if isinstance(source, Nested):
        return _object(columns, kind, alias, source)
    if source == TITLE:
        return f"{alias}.{kind.title}" if kind.title else f"'{kind.noun} ' || {alias}.id"
    if source == "extra":
        return f"{alias}.extra"
    field = _stored(kind, source)
    if field is None:
        return columns.of(kind, alias, source).sql
    if field.to:
        return _of_linked(columns, alias, field, TITLE)
    return columns.stored_sql(kind, alias, field)


def _object(columns: Columns, kind: Kind, alias: str, nested: Nested) -> str:
    if nested.link is None:
        pairs = (f"'{name}', {_value(columns, kind, alias, source)}" for name, source in nested.shape.items())
        return f"json_build_object({', '.join(pairs)})"
    if link := _stored(kind, nested.link):
        return _of_linked(columns, alias, link, Nested(None, nested.shape))
    return _node(columns, kind, alias, nested.link)


def _of_linked(columns: Columns, alias: str, link: Field, source: str | Nested) -> str:
    """A subquery and not a join, so that only the records of the page pay for it."""
    inner = f"{alias}_{link.name}"
    value = _value(columns, BY_TABLE[link.to], inner, source)
    return f"(SELECT {value} FROM {link.to} {inner} WHERE {inner}.id = {alias}.{link.column})"


def _stored(kind: Kind, name: str) -> Field | None:
    return next((field for field in kind.fields if field.stored and field.name == name), None)


def _node(columns: Columns, kind: Kind, alias: str, name: str) -> str:
    """An asset or a service. A service's node is the negative of its id."""
    node, type, title = (columns.of(kind, alias, each) for each in (name, f"{name}_type", f"{name}_name"))
    return f"json_build_object('type', {type.sql}, 'id', abs({node.id_sql}), 'name', {title.sql})"
