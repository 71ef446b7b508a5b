"""`assetpilot ask`."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from assetpilot.cli.backend import Backend, Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, LocalFlag, err, print_json
from assetpilot.cli.following import follow
from assetpilot.cli.transcript import Transcript
from assetpilot.domain.errors import AssetPilotError

# Windows has no SIGHUP.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def ask(
    prompt: Annotated[list[str], typer.Argument(metavar="PROMPT", help="A question or a request.")],
    mock: Annotated[bool, typer.Option("--mock", help="Use the scripted model, with the real tools.")] = False,
    replay: Annotated[bool, typer.Option("--replay", help="Play the recording of this prompt.")] = False,
    conversation: Annotated[str | None, typer.Option(help="Follow up on this conversation.")] = None,
    as_json: JsonFlag = False,
    local: LocalFlag = False,
) -> None:
    """Ask the agent, and stream its answer. Ctrl-C cancels the run."""
    if [mock, replay, local].count(True) > 1:
        raise AssetPilotError("invalid_input", "Give only one of --mock, --replay and --local.")
    mode = "mock" if mock else "replay" if replay else None
    stop_as_on_ctrl_c()
    with open_backend(local=local, with_model=mode is None) as backend:
        run = create_run(backend, {"prompt": " ".join(prompt), "mode": mode, "conversation_id": conversation})
        try:
            follow(backend, run, None if as_json else Transcript(run))
        except KeyboardInterrupt as stop:
            run = backend.cancel_run(run["id"])
            err.print("\nCancelled. Changes that were already made stay.", style="yellow")
            code = 128 + (stop.number if isinstance(stop, Stopped) else signal.SIGINT)
        except BaseException:
            # A closed pipe, say. Left unfinished, the run would be resumed by the next server, with no one watching.
            with suppress(AssetPilotError):
                backend.cancel_run(run["id"])
            raise
        else:
            run = backend.get_run(run["id"])
            code = 0 if run["status"] == "succeeded" else 1
    if as_json:
        print_json(run)
    raise typer.Exit(code)


def stop_as_on_ctrl_c() -> None:
    def stop(number: int, _: object) -> None:
        # A closing terminal hangs up twice, and the second must not break off the cancelling.
        for each in _STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise Stopped(number)

    for each in _STOP_SIGNALS:
        if signal.getsignal(each) is not signal.SIG_IGN:  # Under nohup the signal is ignored, and must stay so.
            signal.signal(each, stop)


def create_run(backend: Backend, request: Json) -> Json:
    try:
        return backend.create_run(request)
    except AssetPilotError as error:
        if replays := error.body()["details"].get("replays"):
            error.message += " These prompts have a recording, made on the demo inventory (--replay):"
            error.message += "".join(f"\n  {replay['prompt']}" for replay in replays)
        raise
