"""The toolsets, each tool's inputs, and the programs that `shell` may run."""

from collections.abc import Iterator
from typing import Any

from assetpilot.execution.registry import load_registry
from assetpilot.execution.toolsets import PURPOSES, by_toolset
from assetpilot.llm.schemas import resolved
from assetpilot.tools.contract import Tool
from assetpilot.tools.host import HOST_TOOLS
from assetpilot.tools.host.programs import PROGRAMS
from checks.references.markdown import listed, table


def tools() -> str:
    every = (*load_registry(), *HOST_TOOLS)
    sets = by_toolset(every)
    rows = (
        [f"`{name}`", purpose, ", ".join(f"[`{tool.name}`](#{tool.name})" for tool in sets[name])]
        for name, purpose in PURPOSES.items()
    )
    return "\n\n".join([table(["Toolset", "For", "Tools"], rows), *map(_tool, every)])


def host_programs() -> str:
    rows = (
        [f"`{name}`", f"`-{program.switches}`" if program.switches else "", listed(program.options)]
        for name, program in PROGRAMS.items()
    )
    return table(["Program", "Switches", "Options that take a value"], rows)


def _tool(tool: Tool) -> str:
    schema = tool.input_schema()
    rows = list(_inputs(schema, schema.get("$defs", {})))
    facts = f"Toolset: {tool.toolset}. Effect: {tool.effect}. Works on: {tool.scope}."
    if tool.always_ask:
        facts += " A model's call always needs approval."
    parts = [f"## `{tool.name}`", tool.description, facts]
    if rows:
        parts.append(table(["Input", "Takes", "Default", "Meaning"], rows))
    return "\n\n".join(parts)


def _inputs(schema: dict[str, Any], definitions: dict[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, given in schema["properties"].items():
        field = resolved(given, definitions)
        if "properties" in field:
            yield from _inputs(field, definitions, f"{prefix}{name}.")
            continue
        default = "" if field.get("default") in (None, [], "") else f"`{field['default']}`"
        needed = "required" if name in schema.get("required", ()) else default
        yield [f"`{prefix}{name}`", _takes(field, definitions), needed, field.get("description", "")]


def _takes(field: dict[str, Any], definitions: dict[str, Any]) -> str:
    if "items" in field:
        most = f"up to {field['maxItems']}" if "maxItems" in field else "a list"
        return f"{most} of: {_takes(resolved(field['items'], definitions), definitions)}"
    if "minimum" in field and "maximum" in field:
        return f"{field['minimum']:,} to {field['maximum']:,}"
    return listed(field.get("enum", ())) or str(field.get("format") or field["type"])
