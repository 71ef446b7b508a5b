"""`assetpilot holding`, for a token that is tied to a person."""

import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Backend, Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.domain.errors import AssetPilotError

app = typer.Typer(help="Accept, confirm or dispute what you hold.", no_args_is_help=True)

Asset = Annotated[str, typer.Argument(help="Its tag, serial or name.")]
Notes = Annotated[str | None, typer.Option(help="Anything that IT should know.")]


@app.command()
def waiting(as_json: JsonFlag = False) -> None:
    """List what waits for you to accept or confirm it."""
    with open_backend() as backend:
        if not (person := backend.one("GET", "/me").get("person")):
            raise AssetPilotError("forbidden", "This needs a token that is tied to a person.")
        loans = _mine(backend, person, "checkouts", "awaits_acceptance", "terms", "terms_version")
        asked = _mine(backend, person, "confirmations", "awaits_answer", "serial")
    lines = [f"To accept: {_named(each)}" + (", on terms" if each.get("terms") else "") for each in loans]
    lines += dict.fromkeys(f"To confirm: {_named(each)}" for each in asked)
    report(as_json, {"to_accept": loans, "to_confirm": asked}, "\n".join(lines) or "Nothing waits for you.")


@app.command()
def accept(
    asset: Asset,
    terms_version: Annotated[str | None, typer.Option(help="Of the terms that you have read.")] = None,
    notes: Notes = None,
    as_json: JsonFlag = False,
) -> None:
    """Accept something that was checked out to you. Any terms are shown first."""
    try:
        _answer(asset, "accept", notes, as_json, terms_version)
    except AssetPilotError as error:
        if error.code != "terms_not_shown" or as_json:
            raise
        terms, version = error.details["terms"], error.details["terms_version"]
        err.print(f"{'The terms have changed' if terms_version else 'It comes with these terms'}:\n\n{terms}\n")
        if not sys.stdin.isatty() or not typer.confirm("Do you accept them?", err=True):
            err.print(f"Nothing was accepted. To accept these terms, give --terms-version {version}")
            raise typer.Exit(1) from None
        _answer(asset, "accept", notes, as_json, version)


@app.command()
def have(asset: Asset, notes: Notes = None, as_json: JsonFlag = False) -> None:
    """Confirm that you still have it."""
    _answer(asset, "have", notes, as_json)


@app.command()
def dispute(asset: Asset, notes: Notes = None, as_json: JsonFlag = False) -> None:
    """Say that you do not have it, or that its record is wrong."""
    _answer(asset, "dispute", notes, as_json)


def _answer(asset: str, answer: str, notes: str | None, as_json: bool, terms_version: str | None = None) -> None:
    given = {"asset": asset, "answer": answer, "notes": notes, "terms_version": terms_version}
    with open_backend() as backend:
        found = backend.tool_data("confirm_holding", given)
    report(as_json, found, found["summary"])


def _mine(backend: Backend, person: Json, kind: str, flag: str, *fields: str) -> list[Json]:
    where = f'[{{"field": "person_id", "value": {person["id"]:d}}}, {{"field": "{flag}", "value": true}}]'
    return backend.every(f"/{kind}", {"where": where, "fields": ",".join(["asset", "asset.name", *fields])})


def _named(record: Json) -> str:
    return one_line(f"{record['asset']} {record['asset.name']}")
