"""Every command, as its help gives it."""

from collections.abc import Iterator
from typing import Any

import typer

from assetpilot.cli.main import app
from checks.references.markdown import table

# Nearly every command has this option, so the page explains it once.
JSON_OPTION = ("--json", "Print the result as JSON.")


def commands() -> str:
    by_name = dict(_commands("assetpilot", typer.main.get_command(app)))
    without_json = [name for name, command in by_name.items() if "--json" not in dict(_options(command))]
    exceptions = ", ".join(f"`{name.removeprefix('assetpilot ')}`" for name in without_json)
    opening = f"`--json` prints a command's result as JSON. Only these lack it:\n{exceptions}."
    return "\n\n".join([opening, *(_section(name, command) for name, command in by_name.items())])


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(command, "commands"):
        for word, each in command.commands.items():
            yield from _commands(f"{name} {word}", each)
    else:
        yield name, command


def _options(command: Any) -> list[tuple[str, str]]:
    context = typer.Context(command)
    return [each.get_help_record(context) for each in command.params]


def _section(name: str, command: Any) -> str:
    parts = [f"## `{name}`", command.help]
    rows = [[f"`{usage}`", meaning] for usage, meaning in _options(command) if (usage, meaning) != JSON_OPTION]
    if rows:
        parts.append(table(["Argument or option", "Meaning"], rows))
    return "\n\n".join(parts)
