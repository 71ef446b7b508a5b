"""A run's events, printed as they come. The answer goes to standard output, and all else to standard error."""

import json

from rich.console import Console

from assetpilot.cli.backend import Json
from assetpilot.cli.common import err, one_line, out, plain
from assetpilot.domain.errors import printable
from assetpilot.domain.runs import Event, flag
from assetpilot.domain.wording import count

_NOTICES = {
    "replay": "Replay of a synthetic recording: no model or tool runs now, and nothing changes.",
    "mock": "Scripted model: the tools are real, and the prose is a template.",
}


class Transcript:
    def __init__(self, run: Json, asides: Console = err) -> None:
        self._asides = asides
        self._channel: str | None = None
        self._last_call_failed = False
        if run["mode"] in _NOTICES:
            self._asides.print(_NOTICES[run["mode"]], style="yellow")

    def show(self, event: Event) -> None:
        name, data = event.name, event.data
        if name != self._channel:
            self.end_line()
        if name == "tool_result":
            self._last_call_failed = data["is_error"]
        match name:
            case "text":
                out.print(plain(data["delta"]), end="")
                self._channel = name
            case "progress":
                self._asides.print(plain(data["delta"]), end="", style="dim")
                self._channel = name
            case "tool_call":
                arguments = printable(json.dumps(data["input"], ensure_ascii=False), 300)
                self._asides.print(f"> {one_line(data['name'])} {arguments}", style="cyan")
            case "tool_result" if data["is_error"]:
                error = data["output"]["error"]
                self._asides.print("  " + one_line(f"{error['code']}: {error['message']}"), style="red")
            case "tool_result":
                self._asides.print(f"  ok, {data['duration_ms']} ms", style="green")
            case "step_reset":
                self._asides.print(
                    "The model's turn broke off and starts again. Disregard what it said.", style="yellow"
                )
            case "error":
                self._asides.print(f"Error: {plain(data['message'])}", style="red")
            case "done":
                if caution := flag(data.get("unsupported", ())):  # An older server sends none.
                    self._asides.print(one_line(caution), style="yellow")
                turns = count(data["iterations"], "turn")
                summary = f"{data['status']}, {turns}, ${data['cost_usd']:.4f}, conversation {data['conversation_id']}"
                self._asides.print(summary, style="dim")
                if data["writes"]:
                    self._asides.print(f"To reverse its changes: assetpilot undo {data['id']}", style="dim")
                elif self._last_call_failed and data["mode"] == "live":  # A weak model may claim success all the same.
                    self._asides.print("The last call failed, and this run changed nothing.", style="yellow")

    def end_line(self) -> None:
        if self._channel:
            (out if self._channel == "text" else self._asides).print()
        self._channel = None
