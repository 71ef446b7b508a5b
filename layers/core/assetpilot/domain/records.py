"""The inventory's records, as tools and routes show them."""

from datetime import date, datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

AssetStatus = Literal["available", "checked_out", "in_use", "maintenance", "retired", "lost"]
Criticality = Literal["critical", "high", "medium", "low"]
MaintenanceKind = Literal["inspection", "repair", "firmware_update", "battery_replacement", "other"]
MaintenanceStatus = Literal["scheduled", "in_progress", "done", "cancelled"]
DependencyKind = Literal["depends_on", "runs_on"]
NodeType = Literal["asset", "service"]

OUT_OF_SERVICE: tuple[AssetStatus, ...] = ("maintenance", "retired", "lost")

Item = TypeVar("Item")


class Bounded(BaseModel, Generic[Item]):
    """The first items of a list, with its true length."""

    total: int
    items: list[Item]


class PersonRef(BaseModel):
    id: int
    name: str
    email: str | None


class Person(PersonRef):
    username: str | None
    department: str | None
    retired_on: date | None = None


class LocationRef(BaseModel):
    id: int
    name: str


class Location(LocationRef):
    city: str | None
    assets: int


class Service(BaseModel):
    id: int
    name: str
    criticality: Criticality
    owner: PersonRef | None


class AssetRef(BaseModel):
    id: int
    tag: str
    name: str


class AssetSummary(AssetRef):
    category: str | None
    status: AssetStatus
    serial: str | None
    manufacturer: str | None
    model: str | None
    location: LocationRef | None
    custodian: PersonRef | None
    warranty_until: date | None
    due_on: date | None
    days_overdue: int


class Asset(AssetSummary):
    purchased_on: date | None
    purchase_cost: float | None
    notes: str | None
    extra: dict[str, Any]


class Checkout(BaseModel):
    id: int
    person: PersonRef
    out_at: datetime
    due_on: date | None
    in_at: datetime | None


class MaintenanceTask(BaseModel):
    id: int
    kind: MaintenanceKind
    due_on: date
    status: MaintenanceStatus
    repeat_months: int | None


class NodeRef(BaseModel):
    type: NodeType
    id: int
    name: str


class Neighbour(NodeRef):
    """The far end of a dependency."""

    tag: str | None
    kind: DependencyKind
    group: str | None
    min_up: int | None


class Links(BaseModel):
    dependencies: Bounded[Neighbour]
    dependents: Bounded[Neighbour]


class Sighting(BaseModel):
    """A system whose export listed the asset."""

    source: str
    source_id: str | None
    first_listed_at: datetime
    last_listed_at: datetime
    last_seen_on: date | None = Field(description="The device's own last check-in, else the last import. Null: never.")


class AssetDetail(Links, Asset):
    open_checkout: Checkout | None
    maintenance: Bounded[MaintenanceTask]
    sources: list[Sighting]
    log_groups: list[str]


class ServiceDetail(Links, Service):
    log_groups: list[str]


class PersonDetail(Person):
    assets: Bounded[AssetSummary]
    services: Bounded[Service]


def days_late(due_on: date | None, today: date) -> int:
    return max((today - due_on).days, 0) if due_on else 0
