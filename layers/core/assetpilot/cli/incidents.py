"""`assetpilot incident`."""

import json
from typing import Annotated

import typer

from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, report
from assetpilot.cli.investigate import follow
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.wording import count, listing

app = typer.Typer(help="Post alerts, and follow and resolve incidents.", no_args_is_help=True)

IncidentId = Annotated[int, typer.Argument(metavar="ID", min=1)]


@app.command("list")
def list_incidents(
    everything: Annotated[bool, typer.Option("--all", help="Resolved ones too.")] = False, as_json: JsonFlag = False
) -> None:
    """List the open incidents, the newest first."""
    question = {
        "kind": "incidents",
        "where": [] if everything else [{"field": "status", "op": "eq", "value": "open"}],
        "fields": ["title", "status", "opened_at", "alerts_firing", "cause", "finding"],
        "sort": ["-opened_at", "-id"],
        "limit": 50,
    }
    with open_backend() as backend:
        found = backend.tool_data("find_records", question)
    lines = [
        f"{each['id']:>4}  {each['status']:8}  {each['opened_at']}  {one_line(each['title'])} "
        f"({each['alerts_firing']:,} firing)\n"
        f"      {one_line(each.get('cause') or each.get('finding') or 'No finding.')}"
        for each in found["records"]
    ]
    if found["total"] > len(lines):
        lines.append(f"… and {found['total'] - len(lines):,} older ones.")
    if_none = "There are no incidents." if everything else "There are no open incidents."
    report(as_json, found, "\n".join(lines) or if_none)


@app.command()
def show(incident_id: IncidentId, as_json: JsonFlag = False) -> None:
    """Show an incident's timeline, and the earlier ones that are like it."""
    with open_backend() as backend:
        story = backend.one("GET", f"/incidents/{incident_id}/timeline")
    events = story["timeline"]
    lines = [f"Incident {story['id']}, {story['status']}: {story['title']}", ""]
    lines += [f"{each['at'][:19]}Z {each['text']}" for each in events["items"]]
    if rest := events["total"] - len(events["items"]):
        lines.append(f"… and {count(rest, 'more event')} of single alerts.")
    if late := story["not_investigated"]:
        lines.append(f"These began to alert after the investigation started: {listing(late)}.")
    for each in story["similar"]:
        lines.append(f"It is like incident {each['id']}, {each['title']}. Cause: {each['cause'] or 'never confirmed'}")
    report(as_json, story, "\n".join(map(one_line, lines)))


@app.command()
def investigate(incident_id: IncidentId, as_json: JsonFlag = False) -> None:
    """Investigate it now, with every node that has alerted."""
    with open_backend() as backend:
        follow(backend, backend.one("POST", f"/incidents/{incident_id}/investigate"), as_json)


@app.command()
def resolve(
    incident_id: IncidentId,
    cause: Annotated[str | None, typer.Option(help="The confirmed cause. It is shown when a like one recurs.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Resolve an incident, or record the cause of one that is resolved."""
    where = [{"field": "id", "op": "eq", "value": incident_id}]
    values = {"status": "resolved"} | ({"cause": cause} if cause else {})
    with open_backend() as backend:
        done = backend.tool_data("update_records", {"kind": "incidents", "where": where, "values": values})
    report(as_json, done, f"Incident {incident_id} is resolved.")


@app.command()
def post(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A webhook's JSON body, or - for standard input.")],
    as_json: JsonFlag = False,
) -> None:
    """Post alerts. Where no server runs, the next `tick` investigates them."""
    try:
        body = json.load(file)
    except (ValueError, RecursionError) as fault:
        raise AssetPilotError("invalid_file", f"The file is not JSON: {fault}") from None
    with open_backend() as backend:
        got = backend.one("POST", "/alerts", body)
    lines = [", ".join(f"{got[each]:,} {each}" for each in ("new", "repeated", "cleared", "ignored")) + "."]
    if got["without_node"]:
        lines.append(f"{count(got['without_node'], 'names', 'name')} no known node.")
    lines += [f"Incident {each} was {what}." for what in ("opened", "resolved") for each in got[what]]
    report(as_json, got, "\n".join(lines))
