"""Conditions on records, as every face takes them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from assetpilot.domain.fields import MAX_TEXT, WHOLE, Text, storable

MAX_CONDITIONS, MAX_VALUES, MAX_FIELDS, MAX_WORDS = 20, 10_000, 50, 20
MAX_LINKED, MAX_DEPTH = 10, 3
"""How many conditions of one search may be `has` or `has_no`, and how deeply they may lie within each other."""
_FROM_TODAY = re.compile(r"today(?: *([-+]) *([0-9]{1,5}) *(?:d|days?)?)?", re.IGNORECASE)

Op = Literal["eq", "ne", "lt", "le", "gt", "ge", "contains", "in", "empty", "not_empty"]


class Condition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    field: Text
    op: Op = "eq"
    value: tuple[str, ...] = ()
    """As text, since only the field says what type it is. Only `in` has several."""

    @field_validator("value", mode="before")
    @classmethod
    def _as_texts(cls, given: Any) -> tuple[str, ...]:
        values = given if isinstance(given, list | tuple) else [given]
        if len(values) > MAX_VALUES or not all(isinstance(each, str | int | float | None) for each in values):
            raise PydanticCustomError(
                "value", f"Give a text, a number, true or false, or a list of up to {MAX_VALUES:,}"
            )
        texts = [
            str(each).lower() if isinstance(each, bool) else str(each).strip() for each in values if each is not None
        ]
        if any(len(text) > MAX_TEXT for text in texts):
            raise PydanticCustomError("value", f"A value has at most {MAX_TEXT} characters")
        return tuple(storable(text) for text in texts if text)

    @model_validator(mode="after")
    def _has_what_its_op_needs(self) -> Self:
        if self.op in ("empty", "not_empty"):
            if self.value not in ((), ("true",)):
                raise PydanticCustomError("value", f"{self.op} takes no value")
        elif not self.value:
            raise PydanticCustomError("value", f"{self.op} needs a value. The op empty finds blank fields")
        elif len(self.value) > 1 and self.op != "in":
            raise PydanticCustomError("value", f"{self.op} takes one value. The op in takes a list")
        return self

    def as_given(self) -> dict[str, Any]:
        given: dict[str, Any] = {"field": self.field, "op": self.op}
        if self.value:
            given["value"] = self.value if len(self.value) > 1 else self.value[0]
        return given

    def __str__(self) -> str:
        shown = ", ".join(self.value[:3])
        if len(self.value) > 3:
            shown += ", …"
        return f"{self.field} {self.op}" + ("" if "empty" in self.op else f' "{shown}"')


class LinkCondition(BaseModel):
    """A condition on the records of another kind that link to this one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    has: Text | None = None
    has_no: Text | None = None
    via: Text | None = None
    """The link, where the kind has two."""
    where: tuple["Clause", ...] = Field((), max_length=MAX_CONDITIONS)
    min_count: Annotated[int, Field(ge=1, le=10**6), WHOLE] = 1

    @field_validator("where", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return _listed(given)

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if bool(self.has) == bool(self.has_no):
            raise PydanticCustomError("has", "Give either has or has_no. For both, write two conditions")
        if self.has_no and self.min_count > 1:
            raise PydanticCustomError("has", "min_count goes with has")
        return self

    @property
    def word(self) -> str:
        return "has" if self.has else "has_no"

    @property
    def kind(self) -> str:
        return self.has or self.has_no or ""

    def as_given(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"where"}, exclude_defaults=True)
        if self.where:
            given["where"] = [each.as_given() for each in self.where]
        return given


def _read_condition(given: Any) -> Condition | LinkCondition:
    """Its keys say which sort it is, so that an error speaks of that sort alone."""
    if isinstance(given, Condition | LinkCondition):
        return given
    if not isinstance(given, dict):
        return Condition.model_validate(given)
    filled = {key: value for key, value in given.items() if value is not None}
    if not filled.keys() & {"has", "has_no"}:
        return Condition.model_validate(filled)
    if _depth(filled) > MAX_DEPTH:
        raise PydanticCustomError("has", f"has and has_no can lie at most {MAX_DEPTH} deep")
    return LinkCondition.model_validate(filled)


def _depth(given: dict[str, Any]) -> int:
    """Of conditions that have not been read yet. It stops counting just past the limit."""
    level = [given]
    for depth in range(MAX_DEPTH + 1):
        level = [each for clause in level for each in _objects(clause.get("any") or clause)]
        level = [each for each in level if each.get("has") or each.get("has_no")]
        if not level:
            return depth
        level = [clause for each in level for clause in _objects(each.get("where"))]
    return MAX_DEPTH + 1


def _objects(given: Any) -> list[dict[str, Any]]:
    return [each for each in (given if isinstance(given, list | tuple) else [given]) if isinstance(each, dict)]


class Clause(BaseModel):
    """It holds if any of its conditions does. A plain condition is a clause of one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    any: tuple[Annotated[Condition | LinkCondition, BeforeValidator(_read_condition)], ...] = Field(
        min_length=1, max_length=MAX_CONDITIONS
    )

    @model_validator(mode="before")
    @classmethod
    def _of_one(cls, given: Any) -> Any:
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if value is not None}
        return given if isinstance(given, dict) and "any" in given else {"any": [_read_condition(given)]}

    def as_given(self) -> dict[str, Any]:
        conditions = [each.as_given() for each in self.any]
        return {"any": conditions} if len(conditions) > 1 else conditions[0]


LinkCondition.model_rebuild()


def link_conditions(where: Iterable[Clause]) -> list[LinkCondition]:
    """At any depth."""
    outermost = [each for clause in where for each in clause.any if isinstance(each, LinkCondition)]
    return [found for each in outermost for found in (each, *link_conditions(each.where))]


def _within_limits(where: list[Clause]) -> list[Clause]:
    if len(link_conditions(where)) > MAX_LINKED:
        raise PydanticCustomError("has", f"A search can have at most {MAX_LINKED} conditions with has or has_no")
    return where


def clause(field: str, op: Op, value: object = None) -> Clause:
    """For a condition that the program itself sets."""
    value = value.isoformat() if isinstance(value, date) else value
    return Clause.model_validate({"field": field, "op": op, "value": value})


def filters(*conditions: tuple[str, Op, object]) -> list[Clause]:
    """Those of the conditions that were given a value."""
    return [clause(field, op, value) for field, op, value in conditions if value is not None]


def has_ended(field: str, today: date) -> Clause:
    """What ends today has not."""
    return clause(field, "lt", today)


def has_not_ended(field: str, today: date) -> Clause:
    return clause(field, "ge", today)


def ends_within(field: str, today: date, days: int) -> list[Clause]:
    return [has_not_ended(field, today), clause(field, "le", today + timedelta(days))]


def from_today(days: int) -> str:
    """A day that moves with the calendar, for a condition that is saved."""
    return f"today{days:+d}" if days else "today"


def within_days(field: str, days: int) -> list[Clause]:
    return [clause(field, "ge", from_today(0)), clause(field, "le", from_today(days))]


def day_meant(text: str, today: date) -> date | None:
    """Of a value such as `today` or `today-30`."""
    parts = _FROM_TODAY.fullmatch(text)
    return today + timedelta(int(parts[1] + parts[2]) if parts[1] else 0) if parts else None


def none_of(field: str, values: Iterable[str]) -> list[Clause]:
    return [clause(field, "ne", value) for value in values]


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


_CONDITION: dict[str, Any] = {
    "field": {"type": "string"},
    "op": {"type": "string", "enum": list(get_args(Op))},
    "value": {"description": "A list for `in`."},
}
_ANY = {
    "type": "array",
    "items": {"type": "object"},
    "description": "Conditions of which one must hold.",
}
_LINKED = {
    "has": {"type": "string", "description": "In place of field: a kind that links here."},
    "has_no": {"type": "string"},
    "where": {"type": "array", "items": {"type": "object"}, "description": "On those records."},
    "via": {"type": "string"},
    "min_count": {"type": "integer"},
}

Where = Annotated[
    list[Clause],
    Field(max_length=MAX_CONDITIONS),
    BeforeValidator(_listed),
    AfterValidator(_within_limits),
    WithJsonSchema({"type": "array", "items": {"type": "object", "properties": _CONDITION | {"any": _ANY} | _LINKED}}),
]
SameWhere = Annotated[Where, WithJsonSchema({"type": "array", "items": {"type": "object"}})]
"""For a tool that leaves it to find_records to spell the form out."""
FieldNames = Annotated[
    list[Text],
    Field(max_length=MAX_FIELDS),
    BeforeValidator(_listed),
    WithJsonSchema({"type": "array", "items": {"type": "string"}}),
]


@lru_cache(maxsize=100_000)
def field_key(name: str) -> str:
    """A field's name without its case, accents and spacing. An underscore counts as a space."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(each for each in letters if not (each.isspace() or each == "_" or "\u0300" <= each <= "\u036f"))
