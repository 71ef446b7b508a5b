"""Which fields of a record an answer has, and under which names. A model's own fields say so."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, get_args

from pydantic import BaseModel

TITLE = "record title"
"""Stands for whichever field names a record."""


class Nested(NamedTuple):
    """The record that a link points to, as an object of its own."""

    link: str | None
    """None stands for the record itself."""
    shape: "Shape"


Shape = Mapping[str, str | Nested]
"""For each name in the answer, the field that it is read from."""


@dataclass(frozen=True)
class ReadFrom:
    """Annotates a model's field whose name is not that of the record's field."""

    field: str


def as_named(*fields: str) -> dict[str, str | Nested]:
    return {field: field for field in fields}


@cache
def shape_of(model: type[BaseModel]) -> Shape:
    shape: dict[str, str | Nested] = {}
    for name, info in model.model_fields.items():
        source = next((each.field for each in info.metadata if isinstance(each, ReadFrom)), name)
        shape[name] = source
        for option in (info.annotation, *get_args(info.annotation)):
            if isinstance(option, type) and issubclass(option, BaseModel):
                shape[name] = Nested(source, shape_of(option))
    return shape
