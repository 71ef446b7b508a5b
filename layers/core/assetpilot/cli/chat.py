"""`assetpilot chat`."""

from typing import Annotated

import typer

from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import LocalFlag
from assetpilot.domain.errors import AssetPilotError


def chat(
    mock: Annotated[bool, typer.Option("--mock", help="Use the scripted model, with the real tools.")] = False,
    local: LocalFlag = False,
) -> None:
    """Talk to the agent. /help lists the commands."""
    from assetpilot.cli.ask import stop_as_on_ctrl_c
    from assetpilot.cli.repl import Repl

    if mock and local:
        raise AssetPilotError("invalid_input", "Give either --mock or --local.")
    stop_as_on_ctrl_c()
    with open_backend(local=local, with_model=not mock) as backend:
        Repl(backend, "mock" if mock else None).run()
