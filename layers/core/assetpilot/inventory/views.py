"""How one record of each kind is shown. A kind that has no view of its own shows its declared fields."""

from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, create_model

from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import AssetDetail, Location, PersonDetail, ServiceDetail
from assetpilot.store.inventory import assets, directory, listing
from assetpilot.store.transaction import Transaction

DETAIL_LIMIT = 100


class View(NamedTuple):
    model: type[BaseModel]
    read: Callable[[Transaction, int, date], BaseModel]


class Linked(BaseModel):
    id: int
    name: str


OWN_VIEWS = {
    "assets": View(AssetDetail, lambda tx, id, today: assets.asset_detail(tx, id, today, DETAIL_LIMIT)),
    "people": View(PersonDetail, lambda tx, id, today: directory.person_detail(tx, id, today, DETAIL_LIMIT)),
    "locations": View(Location, lambda tx, id, today: Location(**listing.location(tx, id))),
    "services": View(ServiceDetail, lambda tx, id, today: directory.service_detail(tx, id, DETAIL_LIMIT)),
    "dependencies": View(Dependency, lambda tx, id, today: listing.list_dependencies(tx, 1, id=id).items[0]),
}
_TYPES: dict[str, Any] = {"day": date, "moment": datetime, "money": float, "whole": int, "flag": bool, "link": Linked}


@cache
def view_of(kind_name: str) -> View:
    if kind_name in OWN_VIEWS:
        return OWN_VIEWS[kind_name]
    kind = BY_NAME[kind_name]
    fields: dict[str, Any] = {"id": int} | ({"extra": dict[str, Any]} if kind.has_extra else {})
    for field in kind.public_fields:
        shown: Any = Literal[tuple(field.choices)] if field.choices else _TYPES.get(field.type, str)
        fields[field.name] = shown if field.required else shown | None
    model = create_model(f"{kind.class_name}View", **fields)
    return View(model, lambda tx, id, today: model(**listing.list_records(tx, kind, 1, ids=[id])["items"][0]))
