"""`assetpilot tool`."""

import os
import sys
from typing import Annotated

import typer

from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import print_json
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.json_input import read_input


def tool(
    name: Annotated[str, typer.Argument(help="Such as search_assets.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="The input, or - for standard input.")] = "",
    idempotency_key: Annotated[str | None, typer.Option(help="A repeat with this key changes nothing more.")] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show what a write would change, and roll it back.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="The envelope is always JSON.")] = False,
) -> None:
    """Call one tool and print its envelope."""
    try:
        request = read_input(sys.stdin.buffer.read() if arguments == "-" else os.fsencode(arguments))
        with open_backend() as backend:
            envelope = backend.call_tool(name, request, idempotency_key, preview)
    except AssetPilotError as error:
        envelope = {"ok": False, "error": error.body()}
    print_json(envelope)
    raise typer.Exit(0 if envelope["ok"] else 1)
