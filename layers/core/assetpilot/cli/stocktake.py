"""`assetpilot stocktake`."""

import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.domain.wording import count

app = typer.Typer(help="Count what is in a location.", no_args_is_help=True)

Location = Annotated[str, typer.Argument(help="The location that is counted.")]


@app.command()
def start(location: Location, as_json: JsonFlag = False) -> None:
    """Begin a count, which expects what is recorded there now."""
    _act(location, "start", as_json)


@app.command()
def scan(
    location: Location,
    codes: Annotated[list[str], typer.Argument(metavar="CODE...", help="Tags, serials or labels. - reads lines.")],
    as_json: JsonFlag = False,
) -> None:
    """Record what was seen."""
    if codes == ["-"]:
        codes = [line.strip() for line in sys.stdin.buffer.read().decode("utf-8-sig", "replace").splitlines()]
    _act(location, "scan", as_json, scanned=list(filter(None, codes)))


@app.command("report")
def show(
    location: Location,
    offset: Annotated[int, typer.Option(help="Skip so many of each list.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Show what is missing, misplaced or unknown so far."""
    _act(location, "report", as_json, offset=offset)


@app.command()
def apply(
    location: Location,
    mark_lost: Annotated[bool, typer.Option("--mark-lost", help="What is missing without excuse is lost.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Without this, you first see how many would be lost.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """End the count. What is misplaced moves here, and what is missing is recorded as missed."""
    shown: Json = {}
    if mark_lost and not yes:
        shown = _confirmed_losses(location, as_json)
    _act(location, "apply", as_json, mark_lost=mark_lost, **shown)


@app.command()
def cancel(location: Location, as_json: JsonFlag = False) -> None:
    """End the count, and change no asset."""
    _act(location, "cancel", as_json)


def _confirmed_losses(location: str, as_json: bool) -> Json:
    with open_backend() as backend:
        found = backend.tool_data("take_stock", {"location": location, "action": "report"})
    lost = found["would_be_lost"]
    shown = {"expect_id": found["id"], "expect_lost": lost}
    if not lost:
        return shown
    report(as_json, found, _described(found))
    many = count(lost, "asset")
    if as_json or not sys.stdin.isatty() or not typer.confirm(f"Mark {many} as lost?", err=True):
        err.print(f"Nothing was changed. To mark {many} as lost, give --yes.")
        raise typer.Exit(1)
    return shown


def _act(location: str, action: str, as_json: bool, **more: object) -> None:
    with open_backend() as backend:
        found = backend.tool_data("take_stock", {"location": location, "action": action, **more})
    report(as_json, found, _described(found))


def _described(found: Json) -> str:
    lines = [f"{one_line(found['stocktake'])} is {found['status']}. Found: {found['found']:,}."]
    for result in ("missing", "misplaced", "unknown"):
        total, items = found[result]["total"], found[result]["items"]
        if total:
            lines.append(f"{result.capitalize()}: {total:,}")
            lines += (f"  {one_line(item if result == 'unknown' else _item(item))}" for item in items)
        if total > len(items):
            lines.append(f"  … and {count(total - len(items), 'other')}.")
    if found.get("would_be_lost"):
        lines.append(f"Applying with --mark-lost would mark {count(found['would_be_lost'], 'asset')} as lost.")
    return "\n".join([*lines, *map(one_line, found["notes"])])


def _item(item: Json) -> str:
    name = "" if item["name"] == item["tag"] else f" {item['name']}"
    recorded = f"{item['status'].replace('_', ' ')}, {item['location'] or 'no location'}"
    return f"{item['tag']}{name} ({recorded}) {item.get('excuse', '')}".rstrip()
