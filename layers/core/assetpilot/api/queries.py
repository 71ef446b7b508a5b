"""The query strings of the list routes."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, model_validator

from assetpilot.api.answers import Listing, Meta
from assetpilot.domain.fields import MAX_ID, Day, Text
from assetpilot.domain.records import AssetStatus, Bounded, Criticality
from assetpilot.domain.runs import RunStatus
from assetpilot.domain.writes import ProposalStatus

T = TypeVar("T")
Moment = Annotated[datetime, Field(description="Without an offset, it is in the inventory's time zone.")]


class _Query(BaseModel):
    # Ignoring a misspelt filter would pass the whole list off as its result.
    model_config = ConfigDict(extra="forbid")

    per_page: int = Field(25, ge=1, le=100)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends a box that was left empty as an empty value."""
        return {name: value for name, value in given.items() if str(value).strip()}


class NodeQuery(_Query):
    q: Text | None = None


class PageQuery(_Query):
    page: int = Field(1, ge=1, le=10**7)

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.per_page

    def answer(self, found: Bounded[T]) -> Listing[T]:
        return Listing(data=found.items, meta=Meta(page=self.page, per_page=self.per_page, total=found.total))


class AssetQuery(PageQuery):
    q: Text | None = Field(None, description="Part of a name, tag or serial.")
    status: AssetStatus | None = None
    category: Text | None = None
    location_id: int | None = Field(None, ge=1, le=MAX_ID)
    custodian_id: int | None = Field(None, ge=1, le=MAX_ID)
    warranty_before: Day | None = None


class PersonQuery(PageQuery):
    q: Text | None = Field(None, description="Part of a name, email or username.")
    department: Text | None = None


class ServiceQuery(PageQuery):
    criticality: Criticality | None = None


class DependencyQuery(PageQuery):
    source: Text | None = Field(None, description="An asset's tag or name, or a service's name.")
    target: Text | None = None


class RunQuery(PageQuery):
    status: RunStatus | None = None
    conversation_id: UUID | None = None


class ProposalQuery(PageQuery):
    status: ProposalStatus = "pending"


class AuditQuery(PageQuery):
    entity: (
        Literal[
            "locations", "people", "services", "assets", "checkouts", "maintenance_tasks", "dependencies", "guardrail"
        ]
        | None
    ) = None
    entity_id: int | None = Field(None, ge=1, le=MAX_ID)
    actor: Text | None = None
    face: Text | None = None
    operation: Text | None = None
    run_id: UUID | None = None
    change_id: UUID | None = None
    since: Moment | None = None
    until: Moment | None = None
