"""The `assetpilot` command."""

import errno
import gc
import sys
from typing import Annotated

import typer

from assetpilot import __version__
from assetpilot.cli import (
    approvals,
    ask,
    attachments,
    chat,
    checks,
    confirmations,
    db,
    doctor,
    erase,
    files,
    finding,
    holdings,
    impact,
    incidents,
    investigate,
    jobs,
    mcp,
    model,
    notifying,
    planning,
    replays,
    requests,
    runs,
    serve,
    sources,
    stocktake,
    token,
    tool,
)
from assetpilot.cli.common import err, plain, print_json
from assetpilot.cli.output import give_up_output, prepare_output
from assetpilot.domain.errors import AssetPilotError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    help="An AI operations agent for IT asset inventories.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(ask.ask)
app.command()(chat.chat)
app.command()(finding.find)
app.command()(finding.describe)
app.command()(impact.impact)
app.command()(planning.needs)
app.command()(planning.resilience)
app.command()(planning.plan)
app.command()(planning.calendar)
app.command()(investigate.investigate)
app.command()(tool.tool)
app.command()(approvals.undo)
app.command()(mcp.mcp)
app.command()(jobs.tick)
app.command()(doctor.doctor)
app.command("import")(files.import_file)
app.command("export")(files.export)
app.add_typer(checks.app, name="check")
app.add_typer(runs.app, name="runs")
app.add_typer(approvals.approvals, name="approvals")
app.add_typer(requests.app, name="request")
app.add_typer(stocktake.app, name="stocktake")
app.add_typer(confirmations.app, name="confirmation")
app.add_typer(holdings.app, name="holding")
app.add_typer(attachments.app, name="attachments")
app.add_typer(erase.app, name="erase")
app.add_typer(token.app, name="token")
app.add_typer(sources.app, name="source")
app.add_typer(notifying.channel, name="channel")
app.add_typer(notifying.schedule, name="schedule")
app.add_typer(notifying.slack, name="slack")
app.add_typer(incidents.app, name="incident")
app.add_typer(jobs.app, name="jobs")
app.add_typer(db.app, name="db")
app.add_typer(model.app, name="model")
app.add_typer(replays.app, name="replays")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"assetpilot {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Declares the options that come before any command."""


def main() -> None:
    prepare_output()
    try:
        try:
            _run()
        finally:
            sys.stdout.flush()
    except OSError as error:
        give_up_output()
        if error.errno in _NO_ROOM:
            what = error.filename or "the output"
            err.print(f"Error: Cannot write {what}: {error.strerror}. Any change that was made stands.", style="red")
        elif error.errno != errno.EPIPE:
            raise
        sys.exit(1)
    finally:
        # Python would otherwise search all its objects for cycles before it exits, a tenth of a short command's time.
        gc.freeze()


def _run() -> None:
    try:
        app(prog_name="assetpilot")
    except AssetPilotError as error:
        if "--json" in sys.argv:
            print_json({"error": error.body()})
        else:
            err.print(f"Error: {plain(error.message)}", style="red")
        sys.exit(1)
