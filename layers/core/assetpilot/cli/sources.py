"""`assetpilot source`."""

import os
import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Json, segment
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.cli.files import Confirm, Force, Resolve, asking_before_large_drop, described
from assetpilot.cli.jobs import awaited
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.sources import SourceType, secret_variable
from assetpilot.domain.wording import count
from assetpilot.settings import load_settings

PATIENCE_SECONDS = 3600

app = typer.Typer(help="Read NetBox, Snipe-IT, Intune, Jamf Pro or AWS through its API.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Letters, digits and dashes.")]


@app.command()
def add(
    name: Name,
    type: Annotated[SourceType, typer.Option(help="The system.")],
    url: Annotated[str | None, typer.Option(help="Its address. Intune and AWS need none.")] = None,
    every: Annotated[str | None, typer.Option(help="How often to sync, such as 6h. By default never.")] = None,
    client_id: Annotated[str | None, typer.Option(help="For Intune and Jamf.")] = None,
    tenant: Annotated[str | None, typer.Option(help="For Intune.")] = None,
    token_url: Annotated[str | None, typer.Option(help="For Intune in a national cloud.")] = None,
    region: Annotated[list[str] | None, typer.Option(help="For AWS. Repeatable. By default AWS_REGION.")] = None,
    replace: Annotated[
        bool | None, typer.Option(help="By default only a source at the same address is replaced.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a source, or replace one. Its secret comes from standard input, or from ASSETPILOT_SECRET_NAME."""
    usual = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or ""
    request: Json = {"name": name, "type": type, "url": url, "every": every, "client_id": client_id, "tenant": tenant}
    regions = ",".join(region or [usual]).replace(",", " ").split() if type == "aws" else []
    secret = None if type == "aws" else _secret(name)
    if replace is not None:
        request["replace"] = replace
    with open_backend() as backend:
        added = backend.one(
            "POST", "/sources", request | {"token_url": token_url, "regions": regions, "secret": secret}
        )
    if type != "aws" and not secret and not as_json:
        err.print(f"No secret was stored. Syncs use an earlier one, or {secret_variable(name)} where they run.")
    report(as_json, added, f"Added {added['name']}. Try `assetpilot source sync {added['name']} --dry-run`.")


@app.command("list")
def list_sources(as_json: JsonFlag = False) -> None:
    """List the sources, and how each one's last sync went."""
    with open_backend() as backend:
        found = backend.request("GET", "/sources")["data"]
    report(as_json, found, "\n".join(map(_line, found)) or "There are no live sources.")


@app.command()
def sync(
    name: Name,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    force: Force = False,
    resolve: Resolve = None,
    confirm: Confirm = None,
    as_json: JsonFlag = False,
) -> None:
    """Read a source now, as one change that can be undone."""
    with open_backend() as backend:

        def run(force: bool) -> Json:
            request = {"dry_run": dry_run, "force": force, "resolve": resolve, "confirm": confirm}
            with err.status(f"Syncing {one_line(name)}"):
                job = awaited(backend, backend.one("POST", f"/sources/{segment(name)}/sync", request), PATIENCE_SECONDS)
            if job["status"] != "succeeded":
                cause = job["error"] or {"code": "timeout", "message": f"It has not ended yet. It is job {job['id']}."}
                raise AssetPilotError(cause["code"], cause["message"], **cause.get("details", {}))
            return dict(job["result"])

        result = asking_before_large_drop(run, force)
    undoing = f"\n`assetpilot undo {result['change_id']}` takes it back." if result["change_id"] else ""
    report(as_json, result, described(result) + undoing)


@app.command()
def remove(name: Name, as_json: JsonFlag = False) -> None:
    """Remove a source and its secret. Its records stay."""
    with open_backend() as backend:
        removed = backend.one("DELETE", f"/sources/{segment(name)}", repeatable=False)
    report(as_json, removed, f"Removed {removed['name']}.")


def _secret(name: str) -> str | None:
    if in_environment := os.environ.get(secret_variable(name)):
        # A server elsewhere cannot see this environment.
        return in_environment if load_settings().assetpilot_url else None
    if sys.stdin.isatty():
        return str(typer.prompt("Secret", hide_input=True, default="", show_default=False, err=True)) or None
    return sys.stdin.readline().strip() or None


def _line(source: Json) -> str:
    every = f", every {source['every_seconds'] / 3600:g} h" if source["every_seconds"] else ""
    synced = f"Last synced {source['synced_at'][:16]}Z" if source["synced_at"] else "Never synced"
    conflicts = f", with {count(source['conflicts']['total'], 'conflict')}" if source["conflicts"]["total"] else ""
    failure = f" The latest sync failed: {one_line(source['failure'])}" if source["failure"] else ""
    where = f" at {source['url']}" if source["url"] else ""
    return f"{source['name']}: {source['type']}{where}{every}. {synced}{conflicts}.{failure}"
