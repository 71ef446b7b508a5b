"""What can be asked of the records of a kind. The tools, the list routes and the exports all take this."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.where import Clause

Format = Literal["csv", "json", "xlsx", "labels"]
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


def require_exportable(kind: str, question: Question, format: Format, records: int) -> None:
    if format == "labels" and (not BY_NAME[kind].has_labels or question.group_by):
        raise invalid_fields([("format", "Only assets have labels")])
    if records > _MOST.get(format, records) and not question.group_by:
        raise invalid_fields([("format", f"{records:,} records match, and {format} takes at most {_MOST[format]:,}")])
