"""`assetpilot check`."""

from typing import Annotated

import typer

from assetpilot.cli.backend import Backend, Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, print_json, report
from assetpilot.cli.finding import Conditions, Has, HasNo, read_where
from assetpilot.cli.tables import draw_table
from assetpilot.domain.errors import AssetPilotError, printable

# 1 is any command's failure, and 2 a mistake in its arguments.
EXIT_FAILING, EXIT_BROKEN = 3, 4
_STATES = ("broken", "failing", "unknown", "passing", "off")

app = typer.Typer(help="Run and keep the saved questions that should have no matches.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The check's name.")]
Description = Annotated[str | None, typer.Option(help="Why it matters, or what to do about a match.")]
Urgency = Annotated[str | None, typer.Option(help="How soon to act on a match: now, soon or later.")]


@app.command()
def run(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME...]", help="Without any, all.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also exit with 4 if one is unknown.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the checks, the most urgent first. Exits with 4 if one is broken, and else with 3 if one has matches."""
    with open_backend() as backend:
        found = _chosen(_outcomes(backend), names or [])
    found.sort(key=lambda check: _STATES.index(check["state"]))
    if as_json:
        print_json(found)
    else:
        _draw(found)
    states = {check["state"] for check in found}
    if "broken" in states or (strict and "unknown" in states):
        raise typer.Exit(EXIT_BROKEN)
    if "failing" in states:
        raise typer.Exit(EXIT_FAILING)


@app.command()
def add(
    name: Name,
    kind: Annotated[str, typer.Argument(help="Such as assets, people or licences.")],
    where: Conditions = None,
    has: Has = None,
    has_no: HasNo = None,
    description: Description = None,
    urgency: Urgency = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a check, and say how many records match it now."""
    record = {"name": name, "of_kind": kind, "where": read_where(where, has, has_no), "description": description}
    if urgency:
        record["urgency"] = urgency
    with open_backend() as backend:
        added = backend.tool_data("create_records", {"kind": "checks", "records": [record]})
    report(as_json, added, one_line(" ".join(["Added.", *added["warnings"]])))


@app.command()
def edit(
    name: Name,
    where: Conditions = None,
    has: Has = None,
    has_no: HasNo = None,
    description: Description = None,
    urgency: Urgency = None,
    enabled: Annotated[bool | None, typer.Option("--on/--off", help="Switch it on or off.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Change a check. The conditions that you give replace all that it has."""
    conditions = read_where(where, has, has_no) if where or has or has_no else None
    given = {"where": conditions, "description": description, "urgency": urgency, "enabled": enabled}
    if not (values := {field: value for field, value in given.items() if value is not None}):
        raise AssetPilotError(
            "invalid_input", "Give --where, --has, --has-no, --description, --urgency, --on or --off."
        )
    with open_backend() as backend:
        changed = backend.tool_data("update_records", {"kind": "checks", "records": [name], "values": values})
    report(as_json, changed, one_line(" ".join(["Saved.", *changed["warnings"]])))


@app.command()
def remove(name: Name, as_json: JsonFlag = False) -> None:
    """Remove a check."""
    with open_backend() as backend:
        removed = backend.tool_data("remove_records", {"kind": "checks", "records": [name]})
    report(as_json, removed, "Removed.")


def _outcomes(backend: Backend) -> list[Json]:
    found: list[Json] = []
    query: Json = {
        "fields": "name,of_kind,urgency,state,matches,note",
        "sort": "urgency,id",
        "per_page": 100,
        "page": 1,
    }
    while True:
        page = backend.request("GET", "/checks", query)
        found += page["data"]
        if not page["data"] or len(found) >= page["meta"]["total"]:
            return found
        query["page"] += 1


def _chosen(checks: list[Json], names: list[str]) -> list[Json]:
    by_name = {check["name"].lower(): check for check in checks}
    for name in names:
        if name.lower() not in by_name:
            message = f'No check is called "{printable(name)}". `assetpilot check run` lists them.'
            raise AssetPilotError("not_found", message)
    return [by_name[name.lower()] for name in names] or checks


def _draw(checks: list[Json]) -> None:
    cells = [
        [
            one_line(each["name"]),
            each["of_kind"],
            each["urgency"],
            each["state"],
            "" if each["matches"] is None else f"{each['matches']:,}",
        ]
        for each in checks
    ]
    draw_table(["check", "kind", "urgency", "state", "matches"], cells, [False, False, False, False, True])
    for check in checks:
        if check["note"]:
            out.print(one_line(f"{check['name']}: {check['note']}"), style="yellow")
    out.print("To see a check's matches: assetpilot find KIND --check NAME")
