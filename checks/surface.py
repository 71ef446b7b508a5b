"""All that a program can rely on: routes, flags, settings, tool inputs and the manual's Python names.

`tests/release` compares today's with what was recorded of each release.
"""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumType
from pkgutil import resolve_name
from typing import Any

import typer

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.cli.main import app
from assetpilot.settings import Settings
from assetpilot.store.database import Database

Json = dict[str, Any]
NEEDS = " needs"
"""Ends the name of a list that may only shrink. Any other may only grow."""

# What the manual shows. Each list is its module's `__all__`.
PUBLIC_NAMES = {
    "assetpilot.api.phase_shell": ["build_shell"],
    "assetpilot.domain.errors": ["AssetPilotError"],
    "assetpilot.extras.code_worker": ["CodeWorker"],
    "assetpilot.extras.deep_agent": ["build_deep_agent", "deep_diver", "readers_for"],
    "assetpilot.infra.deployment": ["AssetPilot", "Config"],
    "assetpilot.investigation.protocol": ["Identity"],
    "assetpilot.investigation.writers": ["redis_writer", "store_only"],
    "assetpilot.store.database": ["Database"],
    "assetpilot.tools.contract": ["Effect", "ToolContext", "ToolInput", "tool"],
}
# What its examples use on those, or on the objects that they are handed.
PUBLIC_METHODS = [
    "assetpilot.agent.guard:Guard.query",
    "assetpilot.agent.guard:Guard.reserve",
    "assetpilot.agent.guard:Guard.settle",
    "assetpilot.store.database:Database.at",
    "assetpilot.store.transaction:Transaction.value",
    "assetpilot.tools.contract:Effect.DESTRUCTIVE",
    "assetpilot.tools.contract:Effect.READ",
    "assetpilot.tools.contract:Effect.WRITE",
]


def outside() -> dict[str, list[str]]:
    surface = {"settings": list(Settings.model_fields)} | dict(_commands("assetpilot", typer.main.get_command(app)))
    with Agent(Database(lambda: None), Settings.model_construct(agent_host_tools=True)) as agent:
        document = create_app(agent).openapi()
        for tool in agent.executor.registry:
            takes, gives = tool.input_schema(), tool.output_schema()
            surface |= _exchange(f"tool {tool.name}", takes, gives, takes.get("$defs", {}) | gives.get("$defs", {}))
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            given = {each["name"]: each for each in route.get("parameters", ())}
            takes = {
                "properties": {name: each["schema"] for name, each in given.items()}
                | {"body": _json(route.get("requestBody"))},
                "required": [name for name in given if given[name].get("required")],
            }
            gives = {"properties": {code: _json(each) for code, each in route["responses"].items() if code < "3"}}
            surface |= _exchange(f"{method.upper()} {path}", takes, gives, document["components"]["schemas"])
    return surface


def python_names() -> dict[str, list[str] | None]:
    """The parameters of each public name, as `module:name`. A name that is missing is left out."""
    names = [f"{module}:{name}" for module, names in PUBLIC_NAMES.items() for name in names]
    with Agent(Database(lambda: None), Settings.model_construct()) as agent:
        names += [f"assetpilot.tools.{tool.name}:{tool.name}" for tool in agent.executor.registry]
    found = {}
    for name in [*names, *PUBLIC_METHODS]:
        with suppress(ModuleNotFoundError, AttributeError):
            found[name] = _parameters(resolve_name(name))
    return found


def _parameters(thing: Any) -> list[str] | None:
    """Optional ones end in `=`, and those that must be named begin with `*`. None if no program would call it."""
    if not callable(thing) or isinstance(thing, EnumType):
        return None
    # A construct's metaclass hides its signature.
    is_construct = isinstance(thing, type) and hasattr(thing, "is_construct")
    parameters = []
    for each in inspect.signature(thing.__init__ if is_construct else thing).parameters.values():
        name = f"*{each.name}" if each.kind is each.KEYWORD_ONLY else each.name
        is_optional = each.default is not each.empty or each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        parameters.append(f"{name}=" if is_optional else name)
    return parameters


def _commands(name: str, command: Any) -> Iterator[tuple[str, list[str]]]:
    for word, each in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", each)
    yield name, [flag for each in command.params for flag in each.opts]
    yield name + NEEDS, [each.opts[0] for each in command.params if each.required]


def _exchange(name: str, takes: Json, gives: Json, definitions: Json) -> dict[str, list[str]]:
    inputs = list(_fields(takes, definitions))
    return {
        f"{name} takes": sorted({path for path, _ in inputs}),
        name + NEEDS: sorted({path for path, required in inputs if required}),
        f"{name} gives": sorted({path for path, _ in _fields(gives, definitions) if "=" not in path}),
    }


def _fields(schema: Json, definitions: Json, path: str = "", seen: tuple[str, ...] = ()) -> Iterator[tuple[str, bool]]:
    """Each field's path, and each value of a choice, with whether it is required."""
    if (reference := schema.get("$ref")) and reference not in seen:
        yield from _fields(definitions[reference.rpartition("/")[2]], definitions, path, (*seen, reference))
    for part in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _fields(part, definitions, path, seen)
    yield from ((f"{path}={value}", False) for value in schema.get("enum", ()))
    for name, part in schema.get("properties", {}).items():
        yield f"{path}.{name}".lstrip("."), name in schema.get("required", ())
        yield from _fields(part, definitions, f"{path}.{name}".lstrip("."), seen)


def _json(body: Json | None) -> Json:
    return dict((body or {}).get("content", {}).get("application/json", {}).get("schema", {}))
