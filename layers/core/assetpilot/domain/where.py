"""Conditions on records, as every face takes them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, field_validator, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.domain.fields import MAX_TEXT, Text, storable

MAX_CONDITIONS, MAX_VALUES, MAX_FIELDS, MAX_WORDS = 20, 10_000, 50, 20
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


class Clause(BaseModel):
    """It holds if any of its conditions does. A plain condition is a clause of one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    any: tuple[Condition, ...] = Field(min_length=1, max_length=MAX_CONDITIONS)

    @model_validator(mode="before")
    @classmethod
    def _of_one(cls, given: Any) -> Any:
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if value is not None}
        return given if isinstance(given, dict) and "any" in given else {"any": [Condition.model_validate(given)]}

    def as_given(self) -> dict[str, Any]:
        conditions = [each.as_given() for each in self.any]
        return {"any": conditions} if len(conditions) > 1 else conditions[0]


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
    "description": "In place of the others: conditions of which one must hold.",
}

Where = Annotated[
    list[Clause],
    Field(max_length=MAX_CONDITIONS),
    BeforeValidator(_listed),
    WithJsonSchema({"type": "array", "items": {"type": "object", "properties": _CONDITION | {"any": _ANY}}}),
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
