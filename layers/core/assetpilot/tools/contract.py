"""What a tool is. One declaration serves the model, HTTP and the terminal."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, model_validator

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.transaction import Transaction

__all__ = ["Effect", "ToolContext", "ToolInput", "tool"]

LIST_LIMIT = 25
CORE, PLUGINS = "core", "plugins"

Scope = Literal["inventory", "host", "memory"]
"""What a tool works on: the inventory, the machine that it runs on, or its caller's memory."""

Envelope = dict[str, Any]
"""`{"ok": true, "data": …}` or `{"ok": false, "error": {"code", "message", "details"}}`."""


def failure(error: AssetPilotError) -> Envelope:
    return {"ok": False, "error": error.body()}


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    """Only adds records."""
    DESTRUCTIVE = "destructive"
    """Changes existing records."""


class ToolInput(BaseModel):
    # A misspelt filter must not pass for no filter. A tag or an id may arrive as a number.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_left_out(cls, given: Any) -> Any:
        """Many models fill in every field, with null or "" for those that they do not need."""
        if not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {name: value for name, value in given.items() if value not in (None, "") or name not in optional}


@dataclass(frozen=True)
class ToolContext:
    tx: Transaction
    caller: Caller
    clock: Clock
    list_limit: int = LIST_LIMIT
    """The most items in any list of the result. The executor lowers it until a read's result fits."""

    def limit(self, asked: int) -> int:
        """For a tool whose caller says how long a list may be."""
        return max(asked * self.list_limit // LIST_LIMIT, 1)


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    effect: Effect
    timeout: float
    input_model: type[BaseModel]
    output_model: type[BaseModel]
    function: Callable[[Any, ToolContext], BaseModel]
    always_ask: bool = False
    """A model's call waits for a person's approval, however little it changes."""
    scope: Scope = "inventory"
    toolset: str = PLUGINS
    """A model sees the core set from the start, and loads any other when it needs it."""
    undoes: bool = False
    """Its write is an undo: it works alone, and cannot itself be undone."""
    investigates: bool = False
    """Before the call, an investigation is started or awaited, and its `id` put into the input."""
    for_employees: bool = False
    """An employee may call it, and it then sees only their own records. If it writes, it decides who may do what."""

    @property
    def writes(self) -> bool:
        """Whether it changes the inventory."""
        return self.effect is not Effect.READ and self.scope != "memory"

    def closed_to(self, caller: Caller) -> str | None:
        """Why the caller may not use it."""
        if caller.is_employee and not self.for_employees:
            return "is not open to employees"
        if self.for_employees and self.scope == "inventory" and caller.may_serve_themselves:
            return None
        if self.scope == "memory":
            return None if caller.has_memory else "needs a caller with a memory of their own"
        if caller.may_write or not (self.writes or self.scope == "host"):
            return None
        return f"{'changes the inventory' if self.writes else 'looks at this machine'}, which needs the operator role"

    def input_schema(self) -> dict[str, Any]:
        schema = self.input_model.model_json_schema()
        properties = {name: _without_null(field) for name, field in schema["properties"].items()}
        return {key: value for key, value in schema.items() if key != "title"} | {"properties": properties}

    def output_schema(self) -> dict[str, Any]:
        return self.output_model.model_json_schema(mode="serialization")


def tool(
    *,
    title: str,
    effect: Effect,
    timeout: float = 15,
    always_ask: bool = False,
    scope: Scope = "inventory",
    toolset: str = PLUGINS,
    undoes: bool = False,
    investigates: bool = False,
    for_employees: bool = False,
) -> Callable[[Callable[[Any, ToolContext], BaseModel]], Tool]:
    """Declare a tool. Its name, description and models are the function's name, docstring and annotations."""

    def declare(function: Callable[[Any, ToolContext], BaseModel]) -> Tool:
        hints = get_type_hints(function)
        first_parameter = next(iter(inspect.signature(function).parameters))
        description = " ".join((function.__doc__ or title).split())
        return Tool(
            function.__name__,
            title,
            description,
            effect,
            timeout,
            hints[first_parameter],
            hints["return"],
            function,
            always_ask,
            scope,
            toolset,
            undoes,
            investigates,
            for_employees,
        )

    return declare


def _without_null(field: dict[str, Any]) -> dict[str, Any]:
    """An optional field is simply left out. Unions cost tokens, and strict tools are allowed few of them."""
    field = {key: value for key, value in field.items() if key != "title" and value is not None}
    options = [option for option in field.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        del field["anyOf"]
        return dict(options[0]) | field
    return field
