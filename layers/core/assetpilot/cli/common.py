"""What every command shares: options, output and the caller."""

import getpass
import json
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from assetpilot.cli.output import whole_output
from assetpilot.domain.caller import Caller, local_caller
from assetpilot.domain.plain_text import one_line as one_line
from assetpilot.domain.plain_text import plain as plain

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
LocalFlag = Annotated[bool, typer.Option("--local", help="Use a model on this machine, fetching it if need be.")]


class _PlainConsole(Console):
    """Whatever a command prints, no text in it can drive the terminal. Styles are added after this."""

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=plain(segment.text))


# With markup off, a name such as "[red]" stays a name.
out: Console = _PlainConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
err: Console = _PlainConsole(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(value: Any) -> None:
    with whole_output():
        print(json.dumps(value, indent=2))


def report(as_json: bool, result: Any, text: str) -> None:
    if as_json:
        print_json(result)
    else:
        with whole_output():
            out.print(plain(text))


def terminal_caller(face: str = "cli") -> Caller:
    try:
        return local_caller(face, getpass.getuser())
    except (KeyError, OSError):  # A container may run as an id that has no name.
        return local_caller(face, f"uid {os.getuid()}")
