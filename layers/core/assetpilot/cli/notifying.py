"""`assetpilot channel`, `assetpilot schedule` and `assetpilot slack`."""

import shlex
import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Json, segment
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, print_json, report
from assetpilot.cli.jobs import awaited
from assetpilot.domain.errors import AssetPilotError

channel = typer.Typer(help="Manage where reminders and other events are sent.", no_args_is_help=True)
schedule = typer.Typer(help="Have a prompt answered at set times.", no_args_is_help=True)
slack = typer.Typer(help="Set up the Slack app.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The channel's name in AssetPilot.")]


@channel.command("add")
def add_channel(
    name: Name,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Or - to read it from standard input.")] = None,
    slack: Annotated[str | None, typer.Option(metavar="CHANNEL", help="A name or an id, or `borrower`.")] = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="One or several, or `borrower`.")] = None,
    events: Annotated[
        list[str] | None, typer.Option(help="Separated by commas. `checkout.*` and `*` work too.")
    ] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Send this check's new matches. Repeatable.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a channel. A webhook's secret is printed once."""
    given = {type: address for type, address in (("webhook", webhook), ("slack", slack), ("email", email)) if address}
    if len(given) != 1:
        raise AssetPilotError("invalid_input", "Give one of --webhook, --slack and --email.")
    ((type, address),) = given.items()
    request: Json = {"name": name, "type": type, "address": sys.stdin.readline() if address == "-" else address}
    if check:
        request["checks"] = check
    with open_backend() as backend:
        wanted = ",".join(events or ()).replace(",", " ").split()
        added = backend.one("POST", "/channels", request | {"events": wanted}, repeatable=False)
    if not as_json:
        err.print(f"Added {_channel_line(added)}\nMessages go out while a server runs, and at each `assetpilot tick`.")
        if added["secret"]:
            err.print("The receiver checks signatures with this secret, which is shown only this once:")
    if as_json or added["secret"]:
        report(as_json, added, added["secret"] or "")


@channel.command("list")
def list_channels(as_json: JsonFlag = False) -> None:
    """List the channels, with their messages that are waiting or gave up."""
    with open_backend() as backend:
        found = backend.request("GET", "/channels")["data"]
    report(as_json, found, "\n".join(map(_channel_line, found)) or "There are no channels.")


@channel.command("test")
def test_channel(name: Name, as_json: JsonFlag = False) -> None:
    """Send a test message, and say whether it was accepted."""
    with open_backend() as backend:
        job = awaited(backend, backend.one("POST", f"/channels/{segment(name)}/test", repeatable=False))
    if job["status"] != "succeeded":
        cause = job["error"] or {"code": "timeout", "message": f"No worker has sent it yet. It is job {job['id']}."}
        raise AssetPilotError(cause["code"], cause["message"])
    report(as_json, job, "The test message was accepted.")


@channel.command("enable")
def enable_channel(name: Name, as_json: JsonFlag = False) -> None:
    """Switch on a webhook that was switched off, since its receiver answered 410."""
    with open_backend() as backend:
        enabled = backend.one("POST", f"/channels/{segment(name)}/enable", repeatable=False)
    report(as_json, enabled, f"{enabled['name']} is switched on.")


@channel.command("remove")
def remove_channel(name: Name, as_json: JsonFlag = False) -> None:
    """Remove a channel, and cancel its waiting messages."""
    with open_backend() as backend:
        removed = backend.one("DELETE", f"/channels/{segment(name)}", repeatable=False)
    report(as_json, removed, f"Removed {removed['name']}.")


@schedule.command("add")
def add_schedule(
    cron: Annotated[str, typer.Argument(help="Such as '0 8 * * mon', in the inventory's time zone.")],
    prompt: Annotated[str, typer.Argument(help="What to ask. The run can only read.")],
    channel: Annotated[str, typer.Option(help="Where the answer goes.")],
    as_json: JsonFlag = False,
) -> None:
    """Add a scheduled prompt."""
    record = {"cron": cron, "prompt": prompt, "channel": channel}
    with open_backend() as backend:
        added = backend.tool_data("create_records", {"kind": "schedules", "records": [record]})
    (made,) = added["created"]["items"]
    report(as_json, {"id": made["id"], **record}, " ".join([f"Added schedule {made['id']}.", *added["warnings"]]))


@schedule.command("list")
def list_schedules(as_json: JsonFlag = False) -> None:
    """List the scheduled prompts. `jobs list --type prompt` has their next times and their results."""
    found: list[Json] = []
    request: Json = {"kind": "schedules", "fields": ["id", "cron", "channel", "prompt"], "limit": 50}
    with open_backend() as backend:
        while not found or request["cursor"]:
            page = backend.tool_data("find_records", request)
            found, request["cursor"] = found + page.get("records", []), page.get("next_cursor")
            if not found:
                break
    lines = (f"{each['id']}  {each['cron']}  to {each['channel']}: {one_line(each['prompt'])}" for each in found)
    report(as_json, found, "\n".join(lines) or "There are no schedules.")


@schedule.command("remove")
def remove_schedule(
    id: Annotated[int, typer.Argument(help="As `schedule list` shows it.")], as_json: JsonFlag = False
) -> None:
    """Remove a scheduled prompt."""
    with open_backend() as backend:
        backend.tool_data("remove_records", {"kind": "schedules", "records": [str(id)]})
    report(as_json, {"id": id}, f"Removed schedule {id}.")


@slack.command()
def manifest(
    url: Annotated[
        str | None, typer.Option(help="A deployment's ApiUrl. Without it, the app uses Socket Mode.")
    ] = None,
) -> None:
    """Print the manifest to create the Slack app from."""
    from assetpilot.slack.manifest import manifest as shipped

    print_json(shipped(url))


def _channel_line(found: Json) -> str:
    counts = [
        f"{found[name]:,} {word}" for name, word in (("waiting", "waiting"), ("failed", "gave up")) if found[name]
    ]
    events = ", ".join(found["events"]) or "scheduled prompts only"
    line = f"{found['name']}: {found['type']} to {found['address']}, for {events}"
    if found.get("checks") is not None:
        line += f". Its checks: {one_line('; '.join(found['checks'])) or 'all removed'}"
    if counts:
        line += f" ({', '.join(counts)})"
    if found.get("off_since"):
        line += f"\n  Switched off since {found['off_since'][:10]}: {found['off_reason']}"
        line += f"\n  To switch it on: assetpilot channel enable {shlex.quote(found['name'])}"
    return line
