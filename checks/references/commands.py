"""Every command, as its help gives it."""

from collections.abc import Iterator
from typing import Any

import typer

from assetpilot.cli.main import app
from checks.references.markdown import table


def commands() -> str:
    return "\n\n".join(_commands("assetpilot", typer.main.get_command(app)))


def _commands(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, each in command.commands.items():
            yield from _commands(f"{name} {word}", each)
        return
    context = typer.Context(command)
    rows = [[f"`{usage}`", meaning] for usage, meaning in (each.get_help_record(context) for each in command.params)]
    yield f"## `{name}`\n\n{command.help}"
    if rows:
        yield table(["Argument or option", "Meaning"], rows)
