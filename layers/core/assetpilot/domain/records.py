"""The inventory's records, as tools and routes show them."""

from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from assetpilot.domain.secrets import redact
from assetpilot.domain.shapes import ReadFrom

PersonStatus = Literal["joining", "active", "leaving", "left"]
AssetStatus = Literal["available", "checked_out", "in_use", "maintenance", "retired", "lost"]
Criticality = Literal["critical", "high", "medium", "low"]
MaintenanceKind = Literal["inspection", "repair", "firmware_update", "battery_replacement", "other"]
MaintenanceStatus = Literal["scheduled", "in_progress", "done", "cancelled"]
DependencyKind = Literal["depends_on", "runs_on"]
NodeType = Literal["asset", "service"]
ShownText = Annotated[str, AfterValidator(redact)]
"""Stored text as it is shown. An earlier release may have stored a secret in it."""

GONE: tuple[AssetStatus, ...] = ("retired", "lost")
"""An asset in any other status is live. Those are the fleet, which screens, checks and a record's counts go by."""
OUT_OF_SERVICE: tuple[AssetStatus, ...] = ("maintenance", *GONE)
OPEN_TASK: tuple[MaintenanceStatus, ...] = ("scheduled", "in_progress")

Item = TypeVar("Item")


def is_none(value: object) -> bool:
    return value is None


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
    employee_number: str | None = Field(None, exclude_if=is_none)
    department: str | None
    retired_on: date | None = None
    manager: PersonRef | None = Field(None, exclude_if=is_none)
    starts_on: date | None = Field(None, exclude_if=is_none)
    leaves_on: date | None = Field(None, exclude_if=is_none)
    status: PersonStatus | None = Field(None, exclude_if=is_none)


class LocationRef(BaseModel):
    id: int
    name: str


class Location(LocationRef):
    city: str | None
    assets: Annotated[int, ReadFrom("assets_here")] = Field(
        description="In this very location, and not in those within it."
    )
    parent: LocationRef | None = Field(None, exclude_if=is_none)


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
    held_for: str | None = Field(None, description="Who gets it by a plan.", exclude_if=is_none)


class Asset(AssetSummary):
    purchased_on: date | None
    purchase_cost: float | None
    notes: str | None
    extra: dict[str, Any]
    parent: AssetRef | None = Field(None, description="The asset that it is a component of.", exclude_if=is_none)
    supplier: str | None = Field(None, exclude_if=is_none)
    order_number: str | None = Field(None, exclude_if=is_none)
    depreciation_months: int | None = Field(None, exclude_if=is_none)
    book_value: float | None = Field(None, exclude_if=is_none)
    currency: str | None = Field(None, description="Of all its amounts, if they name one.", exclude_if=is_none)
    disposed_on: date | None = Field(None, exclude_if=is_none)
    sale_price: float | None = Field(None, exclude_if=is_none)
    value_at_disposal: float | None = Field(None, exclude_if=is_none)
    disposal_gain: float | None = Field(None, description="A loss is below 0.", exclude_if=is_none)
    os: str | None = Field(None, exclude_if=is_none)
    os_version: str | None = Field(None, exclude_if=is_none)
    encrypted: bool | None = Field(None, description="Left out if it is not known.", exclude_if=is_none)


class Checkout(BaseModel):
    id: int
    person: PersonRef
    out_at: datetime
    due_on: date | None
    in_at: datetime | None
    notes: ShownText | None = Field(None, exclude_if=is_none)
    accepted_at: datetime | None = Field(None, description="By its holder.", exclude_if=is_none)
    confirmed_at: datetime | None = Field(None, exclude_if=is_none)


class MaintenanceTask(BaseModel):
    id: int
    kind: MaintenanceKind
    due_on: date
    status: MaintenanceStatus
    repeat_months: int | None
    starts_at: datetime | None = Field(
        None, description="Without times, a task takes its whole day.", exclude_if=is_none
    )
    ends_at: datetime | None = Field(None, exclude_if=is_none)
    takes_down: bool = Field(True, description="Shown only if false.", exclude_if=bool)
    assignee: PersonRef | None = Field(None, exclude_if=is_none)
    notes: ShownText | None = Field(None, exclude_if=is_none)
    cost: float | None = Field(None, exclude_if=is_none)
    currency: str | None = Field(None, exclude_if=is_none)
    completed_on: date | None = Field(None, exclude_if=is_none)


class TaskAsset(AssetRef):
    status: AssetStatus
    location: str | None


class AssetTask(MaintenanceTask):
    asset: TaskAsset
    overdue: bool = Field(False, description="Shown only if true.", exclude_if=lambda overdue: not overdue)
    days_overdue: int


class NodeRef(BaseModel):
    type: NodeType
    id: int
    name: str


class Neighbour(NodeRef):
    """The far end of a dependency."""

    name: ShownText
    tag: str | None
    kind: DependencyKind
    group: ShownText | None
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
    last_seen_on: date | None = Field(description="The device's own last check-in. Null if the source has none.")
    missing_since: datetime | None = Field(None, description="The source no longer lists it.", exclude_if=is_none)


class Reservation(BaseModel):
    id: int
    asset: str
    person: str
    starts_on: date
    ends_on: date


class Related(BaseModel):
    related: dict[str, Bounded[dict[str, Any]]] = Field(
        {}, description="The other records that link to it, where there are any.", exclude_if=lambda lists: not lists
    )

    def lists(self) -> dict[str, Bounded[Any]]:
        return {name: each for name, each in self if isinstance(each, Bounded)} | self.related


class Claims(Related):
    """What an asset or a person has besides. Each is shown only if there is any."""

    aliases: str | None = Field(None, description="What it was called before.", exclude_if=is_none)
    licences: Bounded[str] | None = Field(None, exclude_if=is_none)
    reservations: Bounded[Reservation] | None = Field(None, description="Current and coming ones.", exclude_if=is_none)


class AssetDetail(Claims, Links, Asset):
    book_value_note: str | None = Field(None, exclude_if=is_none)
    components: Bounded[AssetRef] | None = Field(None, exclude_if=is_none)
    open_checkout: Checkout | None
    maintenance: Bounded[MaintenanceTask]
    sources: list[Sighting]
    log_groups: list[str]


class ServiceDetail(Related, Links, Service):
    log_groups: list[str]


class PersonDetail(Claims, Person):
    extra: dict[str, Any] = Field({}, exclude_if=lambda fields: not fields)
    assets: Bounded[AssetSummary]
    services: Bounded[Service]


def days_late(due_on: date | None, today: date) -> int:
    return max((today - due_on).days, 0) if due_on else 0
