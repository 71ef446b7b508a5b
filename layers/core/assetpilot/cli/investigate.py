"""`assetpilot investigate`."""

import time
from typing import Annotated

import typer

from assetpilot.cli.backend import Json, open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, out, print_json
from assetpilot.cli.impact import draw_impact
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.spending import in_dollars
from assetpilot.domain.wording import count

POLL_SECONDS = 0.5


def investigate(
    nodes: Annotated[list[str], typer.Argument(metavar="NODE...", help="The assets and services that are alerting.")],
    healthy: Annotated[list[str] | None, typer.Option(help="A node that is known to be up. May be repeated.")] = None,
    since: Annotated[str, typer.Option(help="How far to look back, as 45m, 2h or 1d; or a time.")] = "1h",
    until: Annotated[str | None, typer.Option(help="When the window ends. By default now.")] = None,
    budget: Annotated[
        float | None, typer.Option(help="The most dollars to spend on the model. By default 0.50.")
    ] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Rank by rules, even if there is a model.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Rank the likely causes of an incident, with evidence and a plan. It changes nothing."""
    request = {"nodes": nodes, "healthy": healthy or [], "since": since, "until": until, "budget_usd": budget}
    with open_backend() as backend, err.status("Starting") as status:
        found = backend.start_investigation(request | {"mode": "no_model" if no_model else "auto"})
        while found["status"] == "running":
            status.update(found["phase"])
            time.sleep(POLL_SECONDS)
            found = backend.get_investigation(found["id"])
    if error := found["error"]:
        raise AssetPilotError(error["code"], error["message"], investigation_id=found["id"])
    if as_json:
        print_json(found)
    else:
        _draw(found)


def _draw(found: Json) -> None:
    report, cost = found["report"], found["cost"]
    out.print("Likely causes", style="bold")
    for place, cause in enumerate(report["causes"], 1):
        out.print(f"{place}. {one_line(cause['node']['name'])} (score {cause['score']:.2f})", style="bold")
        out.print(f"   {one_line(cause['statement'])}\n   Why here: {one_line(cause['reason'])}")
        for each in cause["evidence"]:
            times = f" ({each['count']:,} like it)" if each["count"] > 1 else ""
            out.print("   " + one_line(f"- {each['at']} {each['where']}: {each['text']}{times}"), style="dim")
    out.print()
    draw_impact(report["impact"])
    out.print("\nProposed plan (nothing has been changed)", style="bold")
    for place, step in enumerate(report["plan"]["steps"], 1):
        out.print(f"{place}. {one_line(step)}")
    out.print()
    for note in (*report["handoffs"], *report["notes"]):
        out.print(one_line(note), style="yellow")
    used = f"{count(cost['model_calls'], 'model call')}, {count(cost['queries'], 'log query', 'log queries')}"
    money = f"{in_dollars(cost['money_microdollars'])} of {in_dollars(found['budget_microdollars'])}"
    out.print(f"Cost: {money}; {used}. Investigation {found['id']}.", style="dim")
