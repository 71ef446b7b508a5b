"""`assetpilot request`."""

import json
from typing import Annotated

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, print_json, report
from assetpilot.cli.tables import draw_table
from assetpilot.domain.wording import count

MOST_LISTED = 100

app = typer.Typer(help="Ask for equipment, report a fault, and answer requests.", no_args_is_help=True)

Id = Annotated[int, typer.Argument(help="The request's id.")]
Reason = Annotated[str | None, typer.Option(help="Why. The other parties read it.")]


@app.command()
def new(
    type: Annotated[str, typer.Argument(help="equipment, licence, repair, lost or return.")],
    what: Annotated[str, typer.Argument(help="What is wanted, or which of one's own assets it is about.")],
    reason: Reason = None,
    person: Annotated[str | None, typer.Option(help="For IT: whom it is for.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a request."""
    field = "item" if type in ("equipment", "licence") else "asset"
    _call("create_request", {"type": type, field: what, "reason": reason, "person": person}, as_json)


@app.command("list")
def list_all(
    closed_too: Annotated[bool, typer.Option("--all", help="Also those that are closed.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the newest requests that are waiting. An employee sees their own, and those of their reports."""
    where = [] if closed_too else [{"field": "waits_for", "op": "not_empty"}]
    query = {"where": json.dumps(where), "sort": "-id", "per_page": MOST_LISTED, "notes": False}
    with open_backend() as backend:
        page = backend.request("GET", "/requests", query)
    if as_json:
        print_json(page["data"])
    elif page["data"]:
        names = ["id", "person", "type", "what", "status", "waits for", "reason"]
        draw_table(names, [_cells(each) for each in page["data"]], [name == "id" for name in names])
        if older := page["meta"]["total"] - len(page["data"]):
            out.print(f"… and {count(older, 'older one')}. To search them: assetpilot find requests")
    else:
        out.print("There are no requests." if closed_too else "No request is waiting.")


@app.command()
def approve(id: Id, reason: Reason = None, as_json: JsonFlag = False) -> None:
    """Approve a request, as its person's manager or as IT."""
    _call("answer_request", {"request": id, "action": "approve", "reason": reason}, as_json)


@app.command()
def deny(id: Id, reason: Reason = None, as_json: JsonFlag = False) -> None:
    """Deny a request."""
    _call("answer_request", {"request": id, "action": "deny", "reason": reason}, as_json)


@app.command()
def withdraw(id: Id, reason: Reason = None, as_json: JsonFlag = False) -> None:
    """Withdraw your own request, or as IT anybody's."""
    _call("answer_request", {"request": id, "action": "withdraw", "reason": reason}, as_json)


@app.command()
def fulfil(
    id: Id,
    asset: Annotated[str | None, typer.Option(help="What to give: a tag, category, model, stock or licence.")] = None,
    due_on: Annotated[str | None, typer.Option(help="When equipment is due back. Without it, it is for good.")] = None,
    reason: Reason = None,
    as_json: JsonFlag = False,
) -> None:
    """For IT: make the loan, handout, seat or repair, or record the loss or the return."""
    answer = {"request": id, "action": "fulfil", "asset": asset, "due_on": due_on, "reason": reason}
    _call("answer_request", answer, as_json)


def _call(tool: str, arguments: Json, as_json: bool) -> None:
    with open_backend() as backend:
        result = backend.tool_data(tool, arguments)
    report(as_json, result, "\n".join(map(one_line, [result["summary"], *result.get("warnings", ())])))


def _cells(request: Json) -> list[str]:
    waits_for = ""
    if request["status"] in ("open", "approved"):
        waits_for = request["approver"]["name"] if request["status"] == "open" and request["approver"] else "IT"
    what = request["item"] or request["asset"]["name"]
    cells = [request["id"], request["person"]["name"], request["type"], what, request["status"], waits_for]
    return [one_line(str(cell)) for cell in (*cells, request["reason"] or "")]
