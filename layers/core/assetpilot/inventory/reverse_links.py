"""The records that link to one record, as its own answer lists them."""

from pydantic import BaseModel

from assetpilot.domain.kinds import any_links_to, links_to
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory.editing import links_in_use
from assetpilot.store.transaction import Row


def lists_of(lookup: Lookup, model: type[BaseModel], record_id: int, limit: int, offset: int) -> Row:
    """Fields for the model. A list that it has no field for goes under `related`, and an empty one is left out."""
    table = lookup.columns.kind.table
    links = [
        (kind, link)
        for kind, link in (*links_to(table, with_views=True), *any_links_to(table))
        if link.public and link.reverse.name is not None
    ]
    lists: Row = {"related": {}}
    for (kind, link), is_used in zip(links, links_in_use(lookup.columns.tx, links, record_id), strict=True):
        page = _page(lookup, kind, link, record_id, limit, offset) if is_used else {"total": 0, "items": []}
        name = link.reverse.name or _default_name(kind, link)
        field = model.model_fields.get(name)
        if field and (page["total"] or field.is_required()):
            lists[name] = page
        elif page["total"]:
            lists["related"][name] = page
    return lists


def _default_name(kind: Kind, link: Field) -> str:
    is_one_of_several = sum(each.to == link.to for each in kind.links) > 1
    return f"{kind.name}.{link.name}" if is_one_of_several else kind.name


def _page(lookup: Lookup, kind: Kind, link: Field, record_id: int, limit: int, offset: int) -> Row:
    reverse, today = link.reverse, lookup.columns.clock.today()
    where = [clause(link.column, "eq", record_id), *reverse.where(today)]
    if kind.links_to_any:
        where.append(clause("kind", "eq", lookup.columns.kind.name))
    linking = lookup.beside(kind.name, where)
    if isinstance(reverse.shape, str):
        items = [row["value"] for row in linking.rows({"value": reverse.shape}, limit, offset, reverse.sort)]
    elif reverse.shape:
        items = linking.rows(reverse.shape, limit, offset, reverse.sort)
    else:
        listed = [name for name in kind.listed or linking.columns.native() if name != link.name]
        rows = linking.rows(as_named("id", *listed), limit, offset, reverse.sort)
        items = [{name: linking.columns.plain(value) for name, value in row.items()} for row in rows]
    return {"total": linking.total(len(items), limit, offset), "items": items}
