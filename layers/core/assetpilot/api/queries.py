"""The query strings of the list routes."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, TypeVar
from uuid import UUID

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from assetpilot.api.answers import Listing, Meta
from assetpilot.domain.changes import UNAUDITED
from assetpilot.domain.errors import invalid_fields, validated
from assetpilot.domain.fields import MAX_ID, Day, Text
from assetpilot.domain.kinds import TABLES
from assetpilot.domain.money import Currency
from assetpilot.domain.questions import Format, Question, SampleSize
from assetpilot.domain.records import AssetStatus, Bounded, Criticality
from assetpilot.domain.runs import RunStatus
from assetpilot.domain.where import Clause, FieldNames, Op, Where, clause
from assetpilot.domain.writes import ProposalStatus
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory.references import LOCATION, PERSON, require

T = TypeVar("T")
Moment = Annotated[datetime, Field(description="Without an offset, it is in the inventory's time zone.")]


class _Query(BaseModel):
    # Ignoring a misspelt filter would pass the whole list off as its result.
    model_config = ConfigDict(extra="forbid")

    per_page: int = Field(25, ge=1, le=100, description="At most 100.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends a box that was left empty as an empty value."""
        return {name: value for name, value in given.items() if str(value).strip()}


class NodeQuery(_Query):
    q: Text | None = None


class PageQuery(_Query):
    page: int = Field(1, ge=1, le=10**7, description="The first is 1.")

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.per_page

    def answer(self, found: Bounded[T]) -> Listing[T]:
        return Listing(data=found.items, meta=Meta(page=self.page, per_page=self.per_page, total=found.total))


def _from_json(given: Any) -> Any:
    try:
        return json.loads(given)
    except (ValueError, RecursionError):
        raise PydanticCustomError(
            "json", 'Give JSON, such as [{"field": "status", "op": "eq", "value": "lost"}]'
        ) from None


def names_in(given: str | None) -> list[str]:
    """Separated by commas. Where a name has a comma, they are a JSON list."""
    if not given:
        return []
    names: list[str] = _from_json(given) if given.startswith("[") else given.split(",")
    return names


class _Parsed(BaseModel):
    where: Where
    fields: FieldNames
    sort: FieldNames
    group_by: FieldNames
    sum: FieldNames
    average: FieldNames
    minimum: FieldNames
    maximum: FieldNames

    @field_validator("*", mode="wrap")
    @classmethod
    def _read(cls, given: str | None, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        return handler(_from_json(given or "[]") if info.field_name == "where" else names_in(given))


_AS_GIVEN = {"currency", "as_of", "sample", "seed", "check", "min_count"}


class RecordQuery(PageQuery):
    q: Text | None = Field(None, description="Words that must all occur, in any field.")
    words: Text | None = Field(None, description="The same, even for a kind whose `q` searches only a few fields.")
    where: str | None = Field(None, description="Conditions in JSON, as the tool find_records takes them.")
    sort: str | None = Field(None, description="Fields, separated by commas. -field puts the largest first.")
    fields: str | None = Field(None, description="Only these, as find_records gives them.")
    group_by: str | None = Field(None, description="Fields. The list is then of groups, as find_records gives them.")
    sum: str | None = Field(None, description="Fields. Their totals over every match are in `meta`, as are the next.")
    average: str | None = None
    minimum: str | None = None
    maximum: str | None = None
    min_count: int | None = Field(None, ge=1, le=10**6, description="Of a group.")
    currency: Currency | None = Field(None, description="Converts amounts at the stored rates.")
    as_of: Day | None = Field(None, description="The records as they stood at the end of that day.")
    sample: SampleSize | None = Field(None, description="So many at random, the same for the same `seed`.")
    seed: Text | None = None
    check: Text | None = Field(None, description="A check's name. Its conditions must hold too.")
    notes: bool = Field(True, description="Whether to say what the answer leaves out, which can be slow.")

    searched: ClassVar[tuple[str, ...]] = ()
    """The fields of which `q` is a part, if it does not search all."""
    meanings: ClassVar[dict[str, tuple[str, Op]]] = {}
    """A field and an op for each filter that is not simply a field's value."""

    @property
    def has_only_own_filters(self) -> bool:
        given = self.model_dump(include={"words", *_Parsed.model_fields, *_AS_GIVEN}, exclude_none=True)
        return not (given or (self.q and not self.searched))

    def own_conditions(self) -> list[Clause]:
        conditions = []
        for name, value in self.model_dump(exclude=set(RecordQuery.model_fields), exclude_none=True).items():
            field, op = self.meanings.get(name, (name, "eq"))
            conditions.append(clause(field, op, value))
        if self.q and self.searched:
            parts = [{"field": name, "op": "contains", "value": self.q} for name in self.searched]
            conditions.append(Clause.model_validate({"any": parts}))
        return conditions

    def require_known_values(self, lookup: Lookup) -> None:
        """Refuses a filter for which an empty list would pass for an answer."""

    def question(self) -> Question:
        texts = self.model_dump(include=set(_Parsed.model_fields))
        parsed: dict[str, Any] = {name: tuple(value) for name, value in validated(_Parsed, texts)}
        parsed["where"] = (*self.own_conditions(), *parsed["where"])
        return Question(
            " ".join(filter(None, (self.words, None if self.searched else self.q))) or None,
            **parsed,
            **self.model_dump(include=_AS_GIVEN, exclude_none=True),
        )


class AssetQuery(RecordQuery):
    q: Text | None = Field(None, description="Part of a name, tag or serial.")
    status: AssetStatus | None = None
    category: Text | None = None
    location_id: int | None = Field(None, ge=1, le=MAX_ID)
    custodian_id: int | None = Field(None, ge=1, le=MAX_ID)
    warranty_before: Day | None = None

    searched = ("tag", "name", "serial")
    meanings: ClassVar = {"warranty_before": ("warranty_until", "lt")}

    def require_known_values(self, lookup: Lookup) -> None:
        if self.location_id:
            require(lookup.columns.tx, LOCATION, self.location_id)
        if self.custodian_id:
            require(lookup.columns.tx, PERSON, self.custodian_id)
        if self.category:
            lookup.require_in_use("category", self.category)


class PersonQuery(RecordQuery):
    q: Text | None = Field(None, description="Part of a name, email or username.")
    department: Text | None = None

    searched = ("name", "email", "username")


class ServiceQuery(RecordQuery):
    criticality: Criticality | None = None


class DependencyQuery(RecordQuery):
    source: Text | None = Field(None, description="An asset's tag or name, or a service's name.")
    target: Text | None = None


class ExportOptions(BaseModel):
    format: Format = "csv"
    provenance: bool = False
    base_url: HttpUrl | None = Field(None, description="What labels link to, if not this server as it was called.")


def query_class(kind: str) -> type[RecordQuery]:
    own: dict[str, type[RecordQuery]] = {
        "assets": AssetQuery,
        "people": PersonQuery,
        "services": ServiceQuery,
        "dependencies": DependencyQuery,
    }
    return own.get(kind, RecordQuery)


def read_export(kind: str, given: Mapping[str, str]) -> tuple[Question, ExportOptions]:
    """An export takes the filters of its kind's list."""
    if paging := given.keys() & PageQuery.model_fields:
        raise invalid_fields([(min(paging), "An export has no pages")])
    filled = {name: value for name, value in given.items() if value.strip()}
    options = validated(ExportOptions, filled)
    filters = validated(query_class(kind), {name: filled[name] for name in filled.keys() - ExportOptions.model_fields})
    return filters.question(), options


class RunQuery(PageQuery):
    status: RunStatus | None = None
    conversation_id: UUID | None = None


class ConversationQuery(PageQuery):
    q: Text | None = Field(None, description="Words that must all occur in its prompts or answers.")
    unfinished: bool = False


class ProposalQuery(PageQuery):
    status: ProposalStatus = "pending"


class AuditQuery(PageQuery):
    entity: Literal[(*TABLES, "guardrail", UNAUDITED)] | None = None  # type: ignore[valid-type]
    entity_id: int | None = Field(None, ge=1, le=MAX_ID)
    actor: Text | None = None
    face: Text | None = None
    operation: Text | None = None
    run_id: UUID | None = None
    change_id: UUID | None = None
    since: Moment | None = None
    until: Moment | None = None
