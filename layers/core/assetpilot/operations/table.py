"""The table of operations. `api/mounting.py` serves it over HTTP, and the terminal calls it directly.

An operation is given `installation`, `caller`, `idempotency_key` and `model_key` if it has parameters of those names.
A parameter that is named in its path comes from there. Any other is the query string if it is named `query`, or
else the body.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from inspect import signature
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from assetpilot.domain.bodies import FORM, BodyLimits
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import from_validation
from assetpilot.domain.fields import MAX_ID

SUBJECTS = (
    "runs",
    "oversight",
    "memory",
    "tools",
    "tokens",
    "impact",
    "investigations",
    "incidents",
    "kinds",
    "records",
    "history",
    "calendar",
    "attention",
    "channels",
    "jobs",
    "sources",
    "erasures",
)

Function = TypeVar("Function", bound=Callable[..., BaseModel])
RecordId = Annotated[int, Field(ge=1, le=MAX_ID)]


@dataclass(frozen=True)
class Operation:
    function: Callable[..., BaseModel]
    method: str
    path: str
    status: int = 200
    admits: Callable[[Caller], None] | None = None
    """Raises for a caller who may not, before their request is read. Without it, only an operator may send a body."""
    body: BodyLimits = FORM
    counted_as: str | None = None
    """Over HTTP it counts against the caller's rate limit of this name."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Of the HTTP answer. `{data}` is the result's."""


class Operations(list[Operation]):
    """Those of one subject, as its module's `operations`."""

    def __init__(self, tag: str) -> None:
        self.tag = tag

    def add(self, method: str, path: str, **options: Any) -> Callable[[Function], Function]:
        def declare(function: Function) -> Function:
            self.append(Operation(function, method, path, **options))
            return function

        return declare


def subjects(path: str = "") -> Iterator[Operations]:
    """The one that the path names comes first, since a command imports only as many as it needs."""
    likeliest_first = sorted(SUBJECTS, key=lambda subject: subject not in path)
    return (import_module(f"assetpilot.operations.{subject}").operations for subject in likeliest_first)


def perform(method: str, path: str, fields: object, **context: Any) -> dict[str, Any]:
    """The answer that HTTP would give, with no server. `fields` is the query or the body."""
    operation, in_path = next(
        (each, found.groupdict())
        for subject in subjects(path)
        for each in subject
        if each.method == method and (found := re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", each.path), path))
    )
    if operation.admits:
        operation.admits(context["caller"])
    arguments = {}
    for name, parameter in signature(operation.function).parameters.items():
        if name in context:
            arguments[name] = context[name]
        elif parameter.default is parameter.empty:
            try:
                given = unquote(in_path[name]) if name in in_path else fields
                arguments[name] = TypeAdapter(parameter.annotation).validate_python(given)
            except ValidationError as error:
                raise from_validation(error) from None
    return operation.function(**arguments).model_dump(mode="json")
