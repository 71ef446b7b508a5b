"""What an edit may say. In a change, a field that is left out stays as it is, and null empties it."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from assetpilot.domain import log_groups
from assetpilot.domain.fields import MAX_ID, MAX_NOTES, WHOLE, Day, Text, storable
from assetpilot.domain.records import AssetStatus, Criticality, DependencyKind, NodeType


def _blank_is_null(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


BLANK = BeforeValidator(_blank_is_null)
Label = Annotated[Text | None, BLANK]
LongText = Annotated[str, StringConstraints(max_length=MAX_NOTES), AfterValidator(storable)]
Id = Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]
Extra = Annotated[dict[Text, LongText], Field(max_length=300, description="Replaces all of it.")]
LogGroups = Annotated[
    list[Annotated[str, StringConstraints(pattern=f"^{log_groups.NAME}$")]],
    Field(max_length=15, description="In CloudWatch."),
]
# The default of a field that may be left out, but may not be null.
KEPT: Any = Field(default_factory=lambda: None)


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Text | None = Field(None, description="In a change: the version that you read. Or send If-Match.")


class AssetChange(Shape):
    tag: Text = KEPT
    name: Text = KEPT
    category: Label = None
    status: AssetStatus = KEPT
    serial: Label = None
    manufacturer: Label = None
    model: Label = None
    location_id: Id | None = None
    custodian_id: Id | None = None
    purchased_on: Annotated[Day | None, BLANK] = None
    purchase_cost: Annotated[Annotated[Decimal, Field(ge=0, max_digits=14, decimal_places=2)] | None, BLANK] = None
    warranty_until: Annotated[Day | None, BLANK] = None
    notes: Annotated[LongText | None, BLANK] = None
    extra: Extra = KEPT
    log_groups: LogGroups = KEPT


class NewAsset(AssetChange):
    tag: Text
    name: Text


class PersonChange(Shape):
    name: Text = KEPT
    email: Label = None
    username: Label = None
    department: Label = None
    retired_on: Day | None = Field(None, description="Null brings a retired person back.")


class NewPerson(PersonChange):
    name: Text


class LocationChange(Shape):
    name: Text = KEPT
    city: Label = None


class NewLocation(LocationChange):
    name: Text


class ServiceChange(Shape):
    name: Text = KEPT
    criticality: Criticality = KEPT
    owner_id: Id | None = None
    log_groups: LogGroups = KEPT


class NewService(ServiceChange):
    name: Text


class DependencyChange(Shape):
    kind: DependencyKind = KEPT
    group: Label = None
    min_up: Annotated[int, Field(ge=1, le=10_000), WHOLE] | None = Field(None, description="Set for the whole group.")


class NewDependency(DependencyChange):
    source: Text = Field(description="What needs the target: an asset's tag, serial or name, or a service's name.")
    target: Text
    source_type: NodeType | None = None
    target_type: NodeType | None = None
