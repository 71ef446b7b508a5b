"""`assetpilot chat`."""

from typing import Annotated

import typer

from assetpilot.cli.backend import open_backend


def chat(
    mock: Annotated[bool, typer.Option("--mock", help="Use the scripted model, with the real tools.")] = False,
) -> None:
    """Talk to the agent. /help lists the commands."""
    from assetpilot.cli.ask import stop_as_on_ctrl_c
    from assetpilot.cli.repl import Repl

    stop_as_on_ctrl_c()
    with open_backend() as backend:
        Repl(backend, "mock" if mock else None).run()
