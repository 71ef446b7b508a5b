"""`assetpilot runs`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from assetpilot.cli.backend import Json, parse_id
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, plain, print_json, report
from assetpilot.cli.transcript import Transcript
from assetpilot.domain.errors import printable
from assetpilot.domain.runs import Event

app = typer.Typer(help="Read stored runs.", no_args_is_help=True)


@app.command("list")
def list_runs(
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many of the newest.")] = 20, as_json: JsonFlag = False
) -> None:
    """List the newest runs."""
    with open_backend() as backend:
        runs = backend.list_runs(limit)
    lines = [
        f"{run['id']}  {run['created_at'][:16].replace('T', ' ')}  {run['mode']:6}  {run['status']:17}  "
        + printable(one_line(run["prompt"]), 60)
        for run in runs
    ]
    report(as_json, runs, "\n".join(lines) or "There are no runs.")


@app.command()
def show(run_id: Annotated[str, typer.Argument(metavar="RUN", help="A run's id.")], as_json: JsonFlag = False) -> None:
    """Print a run's transcript, as far as it has come."""
    with open_backend() as backend:
        run = backend.get_run(str(parse_id(run_id)))
    if as_json:
        print_json(run)
        return
    out.print(f"{one_line(run['caller'])} asked: {plain(run['prompt'])}", style="bold")
    transcript = Transcript(run, asides=out)
    for event in _events_of(run):
        transcript.show(event)


def _events_of(run: Json) -> Iterator[Event]:
    """From the steps, since following a stream would also move an unfinished run on."""
    for step in run["steps"]:
        for block in step["content"] or ():
            if said := block.get("text") or block.get("thinking"):
                yield Event("text" if block["type"] == "text" else "progress", {"delta": said})
        if step["kind"] == "tool":
            yield Event("tool_call", step)
        if step["output"]:
            yield Event("tool_result", step)
    if run["error"]:
        yield Event("error", run["error"])
    yield Event("done", run)
