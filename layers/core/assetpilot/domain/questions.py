"""What can be asked of the records of a kind. The tools, the list routes and the exports all take this."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import WHOLE
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import is_none
from assetpilot.domain.where import Clause

Format = Literal["csv", "json", "xlsx", "labels"]
Aggregate = Literal["sum", "average", "minimum", "maximum"]
AGGREGATES: tuple[Aggregate, ...] = get_args(Aggregate)
MAX_SAMPLE = 10_000
SampleSize = Annotated[int, Field(ge=1, le=MAX_SAMPLE), WHOLE]
_MOST = {"xlsx": 1_048_575, "labels": 5000}


@dataclass(frozen=True)
class Question:
    query: str | None = None
    where: tuple[Clause, ...] = ()
    fields: tuple[str, ...] = ()
    sort: tuple[str, ...] = ()
    group_by: tuple[str, ...] = ()
    sum: tuple[str, ...] = ()
    min_count: int = 1
    average: tuple[str, ...] = ()
    minimum: tuple[str, ...] = ()
    maximum: tuple[str, ...] = ()
    currency: str | None = None
    """Amounts are converted to it."""
    as_of: date | None = None
    sample: int | None = None
    seed: str | None = None
    check: str | None = None
    """The name of a check, whose conditions must hold too."""

    def __post_init__(self) -> None:
        if self.min_count > 1 and not self.group_by:
            raise invalid_fields([("min_count", "It needs group_by")])
        if self.seed and not self.sample:
            raise invalid_fields([("seed", "It needs sample")])

    @property
    def measured(self) -> list[tuple[Aggregate, str]]:
        """Each total that is asked for, with its field."""
        return [(aggregate, name) for aggregate in AGGREGATES for name in dict.fromkeys(getattr(self, aggregate))]

    @property
    def has_totals(self) -> bool:
        return bool(self.group_by or self.measured)


_ByField = Annotated[dict[str, Any] | None, Field(exclude_if=is_none)]


class Totals(BaseModel):
    """Over every match. Only those that were asked for are present."""

    sum: _ByField = Field(None, description="Null for amounts in several currencies.")
    average: _ByField = None
    minimum: _ByField = None
    maximum: _ByField = None
    sum_by_currency: _ByField = None
    average_by_currency: _ByField = None
    minimum_by_currency: _ByField = None
    maximum_by_currency: _ByField = None


def require_exportable(kind: str, question: Question, format: Format, records: int, provenance: bool) -> None:
    if format == "labels" and (not BY_NAME[kind].has_labels or question.group_by):
        raise invalid_fields([("format", "Only assets have labels")])
    if records > _MOST.get(format, records) and not question.group_by:
        raise invalid_fields([("format", f"{records:,} records match, and {format} takes at most {_MOST[format]:,}")])
    if provenance and format == "labels":
        raise invalid_fields([("provenance", "A page of labels has no room for it")])
