"""How one record of each kind is shown. A kind that has no view of its own shows its declared fields."""

from collections.abc import Callable
from datetime import date, datetime
from functools import cache, partial
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, create_model

from assetpilot.domain.attached_files import Attachment
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.disposal import why_no_book_value
from assetpilot.domain.errors import no_such_record
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.log_groups import named_in
from assetpilot.domain.records import (
    Asset,
    AssetDetail,
    AssetTask,
    Location,
    Person,
    PersonDetail,
    PersonRef,
    Service,
    ServiceDetail,
)
from assetpilot.domain.shapes import TITLE, ReadFrom, Shape, shape_of
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup, Model
from assetpilot.inventory.reverse_links import lists_of
from assetpilot.store.inventory import checkouts, graph, sightings
from assetpilot.store.transaction import Row, Transaction

DETAIL_LIMIT = 100


def get_asset(tx: Transaction, asset_id: int, clock: Clock) -> Asset:
    return _read("assets", Asset, tx, asset_id, clock)


def get_task(tx: Transaction, task_id: int, clock: Clock) -> AssetTask:
    return _read("maintenance", AssetTask, tx, task_id, clock)


def person_of(tx: Transaction, caller: Caller, clock: Clock) -> PersonRef | None:
    if caller.person_id is None:
        return None
    found = Lookup(tx, "people", clock, [clause("id", "eq", caller.person_id)]).page(PersonRef, 2)
    return next(iter(found.items), None)


def asset_detail(
    tx: Transaction, asset_id: int, clock: Clock, limit: int = DETAIL_LIMIT, offset: int = 0
) -> AssetDetail:
    lookup, asset = _find(tx, "assets", asset_id, clock, {**shape_of(Asset), "aliases": "aliases"})
    return AssetDetail(
        **asset,
        **lists_of(lookup, AssetDetail, asset_id, limit, offset),
        **dict(graph.links(tx, asset_id, limit, offset)),
        book_value_note=why_no_book_value(asset),
        open_checkout=checkouts.open_checkout(tx, asset_id),
        log_groups=named_in(asset["extra"]),
        sources=sightings.of_asset(tx, asset_id),
    )


def person_detail(
    tx: Transaction, person_id: int, clock: Clock, limit: int = DETAIL_LIMIT, offset: int = 0
) -> PersonDetail:
    lookup, person = _find(tx, "people", person_id, clock, {**shape_of(Person), "extra": "extra", "aliases": "aliases"})
    return PersonDetail(**person, **lists_of(lookup, PersonDetail, person_id, limit, offset))


def service_detail(
    tx: Transaction, service_id: int, clock: Clock, limit: int = DETAIL_LIMIT, offset: int = 0
) -> ServiceDetail:
    lookup, service = _find(tx, "services", service_id, clock, {**shape_of(Service), "extra": "extra"})
    links = graph.links(tx, -service_id, limit, offset)
    return ServiceDetail(
        **service,
        **dict(links),
        **lists_of(lookup, ServiceDetail, service_id, limit, offset),
        log_groups=named_in(service["extra"]),
    )


def _find(tx: Transaction, kind: str, record_id: int, clock: Clock, shape: Shape) -> tuple[Lookup, Row]:
    lookup = Lookup(tx, kind, clock, [clause("id", "eq", record_id)])
    if not (rows := lookup.rows(shape, sort=["id"])):
        raise no_such_record(BY_NAME[kind].noun, record_id)
    return lookup, rows[0]


def _read(kind: str, model: type[Model], tx: Transaction, record_id: int, clock: Clock) -> Model:
    return model(**_find(tx, kind, record_id, clock, shape_of(model))[1])


class View(NamedTuple):
    listed: type[BaseModel]
    """A record in its kind's list."""
    model: type[BaseModel]
    """A record on its own."""
    read: Callable[[Transaction, int, Clock], BaseModel]


class Linked(BaseModel):
    id: int
    name: Annotated[str, ReadFrom(TITLE)]


def _same_everywhere(kind: str, model: type[BaseModel]) -> View:
    return View(model, model, partial(_read, kind, model))


_OWN_VIEWS = {
    "assets": View(Asset, AssetDetail, asset_detail),
    "people": View(Person, PersonDetail, person_detail),
    "services": View(Service, ServiceDetail, service_detail),
    "locations": _same_everywhere("locations", Location),
    "dependencies": _same_everywhere("dependencies", Dependency),
    "attachments": _same_everywhere("attachments", Attachment),
}
_TYPES: dict[str, Any] = {
    "day": date,
    "moment": datetime,
    "money": float,
    "number": float,
    "whole": int,
    "flag": bool,
    "link": Linked,
    "conditions": list[dict[str, Any]],
}


@cache
def view_of(kind_name: str) -> View:
    if kind_name in _OWN_VIEWS:
        return _OWN_VIEWS[kind_name]
    kind = BY_NAME[kind_name]
    fields: dict[str, Any] = {"id": int}
    if kind.has_extra:
        fields["extra"] = dict[str, Any]
    for field in kind.public_fields:
        shown: Any = Literal[tuple(field.choices)] if field.choices else _TYPES.get(field.type, str)
        fields[field.name] = shown if field.required else shown | None
    return _same_everywhere(kind_name, create_model(f"{kind.class_name}View", **fields))
