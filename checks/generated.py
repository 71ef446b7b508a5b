"""`make generated`: the manual's references and the protocol's schemas. A test fails if they are out of date."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

from assetpilot.cli.main import app
from assetpilot.investigation import schemas
from assetpilot.settings import Settings
from assetpilot.tools.contract import Tool
from assetpilot.tools.host import HOST_TOOLS
from assetpilot.tools.registry import load_registry

DOCS = Path(__file__).parents[1] / "docs"
START, END = "<!-- Made by `make generated`, from here -->", "<!-- to here -->"


def generated_files() -> dict[Path, str]:
    references = {
        "settings.md": _table(["Variable", "Default", "Meaning"], _settings()),
        "cli.md": "\n\n".join(_commands("assetpilot", typer.main.get_command(app))),
        "tool-reference.md": "\n\n".join(map(_tool, (*load_registry(), *HOST_TOOLS))),
    }
    pages = {DOCS / name: _filled(DOCS / name, text) for name, text in references.items()}
    return pages | {Path(schemas.__file__).with_name(name): text for name, text in schemas.schema_files().items()}


def _filled(page: Path, reference: str) -> str:
    before, rest = page.read_text(encoding="utf-8").split(START)
    return f"{before}{START}\n\n{reference}\n\n{END}{rest.split(END)[1]}"


def _settings() -> Iterator[list[str]]:
    for name, field in Settings.model_fields.items():
        if not field.description:
            raise ValueError(f"The setting {name} has no description.")
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        default = int(field.default) if isinstance(field.default, bool) else field.default
        meaning = ". ".join(filter(None, [_either(choices), field.description]))
        yield [f"`{name.upper()}`", "" if default in (None, "") else f"`{default}`", meaning]


def _commands(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, each in command.commands.items():
            yield from _commands(f"{name} {word}", each)
        return
    context = typer.Context(command)
    rows = [[f"`{usage}`", meaning] for usage, meaning in (each.get_help_record(context) for each in command.params)]
    yield f"## `{name}`\n\n{command.help}" + f"\n\n{_table(['Argument or option', 'Meaning'], rows)}" * bool(rows)


def _tool(tool: Tool) -> str:
    schema = tool.input_schema()
    rows = list(_inputs(schema, schema.get("$defs", {})))
    kind = (
        f"Effect: {tool.effect}. Works on: {tool.scope}." + " A model's call always needs approval." * tool.always_ask
    )
    return f"## `{tool.name}`\n\n{tool.description}\n\n{kind}" + (
        f"\n\n{_table(['Input', 'Takes', 'Default', 'Meaning'], rows)}" * bool(rows)
    )


def _inputs(schema: dict[str, Any], definitions: dict[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, given in schema["properties"].items():
        field = _resolved(given, definitions)
        if "properties" in field:
            yield from _inputs(field, definitions, f"{prefix}{name}.")
            continue
        default = "" if field.get("default") in (None, [], "") else f"`{field['default']}`"
        needed = "required" if name in schema.get("required", ()) else default
        yield [f"`{prefix}{name}`", _takes(field, definitions), needed, field.get("description", "")]


def _resolved(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    field = next((each for each in field.get("anyOf", ()) if each != {"type": "null"}), {}) | field
    return dict(definitions.get(field.get("$ref", "").rpartition("/")[2], {})) | field


def _takes(field: dict[str, Any], definitions: dict[str, Any]) -> str:
    if "items" in field:
        most = f"up to {field['maxItems']}" if "maxItems" in field else "a list"
        return f"{most} of: {_takes(_resolved(field['items'], definitions), definitions)}"
    if "minimum" in field and "maximum" in field:
        return f"{field['minimum']:,} to {field['maximum']:,}"
    return _either(field.get("enum", ())) or str(field.get("format") or field["type"])


def _either(choices: Iterable[object]) -> str:
    return ", ".join(f"`{choice}`" for choice in choices)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ([re.sub(r"\s+", " ", cell).replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *lines))


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content, encoding="utf-8")
