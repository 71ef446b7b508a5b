"""`assetpilot confirmation`, for IT."""

from typing import Annotated

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, report
from assetpilot.domain.wording import count

app = typer.Typer(help="Ask people to confirm what they hold.", no_args_is_help=True)

RoundName = Annotated[
    str | None, typer.Argument(metavar="[ROUND]", help="Its name. By default the one that is open, or else the latest.")
]
_WHY = {"no_email": "they have no email", "no_channel": "no channel reaches them", "failed": "their message failed"}


@app.command()
def ask(
    department: Annotated[str | None, typer.Option(help="Ask everyone in it.")] = None,
    person: Annotated[list[str] | None, typer.Option(help="Ask this person. It can be repeated.")] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Ask the whole company.")] = False,
    name: Annotated[str | None, typer.Option(help="Of the round. Those who are asked can read it.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a round, and send each holder one message."""
    _act("ask", name, as_json, department=department, people=person, everyone=everyone)


@app.command()
def remind(name: RoundName = None, as_json: JsonFlag = False) -> None:
    """Send another message to those who have not answered, at most once a day."""
    _act("remind", name, as_json)


@app.command("report")
def show(name: RoundName = None, as_json: JsonFlag = False) -> None:
    """Show who disputes what, who is silent, and who could not be reached."""
    _act("report", name, as_json)


@app.command()
def close(name: RoundName = None, as_json: JsonFlag = False) -> None:
    """End a round, so that its answers stay as they are."""
    _act("close", name, as_json)


def _act(action: str, name: str | None, as_json: bool, **more: object) -> None:
    with open_backend() as backend:
        found = backend.tool_data("ask_holders", {"action": action, "round": name, **more})
    report(as_json, found, _described(found))


def _described(found: Json) -> str:
    lines = [f"{one_line(found['round'])} ({found['status']})", found["summary"]]
    for title, key, worded in (
        ("Disputes", "disputes", _dispute),
        ("People who have not answered", "silent_people", _unanswered),
        ("People who could not be reached", "unreached_people", _unanswered),
    ):
        total, items = found[key]["total"], found[key]["items"]
        if total:
            lines += [f"{title}: {total:,}", *(f"  {one_line(worded(item))}" for item in items)]
        if total > len(items):
            lines.append(f"  … and {count(total - len(items), 'other')}.")
    every_row = f"For every row: assetpilot export confirmations --where round_id={found['id']}"
    return "\n".join([*lines, *map(one_line, found["notes"]), every_row])


def _dispute(item: Json) -> str:
    ended = "" if item["open_dispute"] else " (no longer open)"
    return f"{item['person_name']}, {item['tag']}{ended}: {item['notes'] or 'no reason given'}"


def _unanswered(item: Json) -> str:
    why = f", {_WHY[item['why']]}" if "why" in item else ""
    return f"{item['person']} ({count(item['assets'], 'asset')}){why}"
