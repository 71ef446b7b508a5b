"""`assetpilot erase`."""

import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.domain.wording import count

app = typer.Typer(help="Erase a person or a field from every table, for good.", no_args_is_help=True)

YesFlag = Annotated[bool, typer.Option("--yes", help="Erase it. Without this, you first see what would be erased.")]


@app.command()
def person(
    reference: Annotated[str, typer.Argument(help="A whole name, an email, a username or id:N.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase a person's details. Their loans stay, under a placeholder."""
    _erase({"person": reference}, yes, as_json)


@app.command()
def field(
    kind: Annotated[str, typer.Argument(help="Such as assets.")],
    name: Annotated[str, typer.Argument(help="A custom field, or a built-in one that holds secrets.")],
    only_secrets: Annotated[
        bool, typer.Option("--only-secrets", help="Keep the field, and erase the secrets in its text.")
    ] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase a custom field with all its values, or the secrets in a built-in one."""
    _erase({"kind": kind, "field": name, "only_secrets": only_secrets}, yes, as_json)


@app.command()
def secrets(as_json: JsonFlag = False) -> None:
    """List the fields in which secrets are stored and hidden. This erases nothing."""
    with open_backend() as backend:
        found = backend.request("GET", "/erasures/secrets")["data"]
    report(as_json, found, "\n".join(map(_secret_line, found)) or "No stored secret is known.")


def _erase(subject: Json, yes: bool, as_json: bool) -> None:
    with open_backend() as backend:
        if not yes:
            preview = backend.erase(subject | {"dry_run": True})
            report(as_json, preview, _described(preview))
            if as_json or not sys.stdin.isatty() or not typer.confirm("Erase it? This cannot be undone.", err=True):
                err.print("Nothing was erased. To erase it, give --yes.")
                raise typer.Exit(1)
        done = backend.erase(subject)
    report(as_json, done, _described(done))


def _described(erasure: Json) -> str:
    is_preview = erasure["dry_run"]
    lines = [f"{'This would erase' if is_preview else 'Erased'} {one_line(erasure['subject'])}."]
    if erasure["placeholder"]:
        lines.append(f'Their loans and counts stay, under the name "{erasure["placeholder"]}".')
    lines.append(f"Rows rewritten: {_places(erasure['erased']) or 'none'}.")
    if erasure["records"]:
        lines.append(f"Records whose own text changes: {one_line(', '.join(erasure['records']))}.")
    if erasure["tokens_revoked"]:
        verb = "It would revoke" if is_preview else "It revoked"
        lines.append(f"{verb} {count(erasure['tokens_revoked'], 'token')} in their name.")
    if files := erasure.get("files_removed"):
        lines.append(f"{'It would remove' if is_preview else 'It removed'} {count(files, 'attached file')} of theirs.")
    if erasure.get("files_waiting"):
        lines.append("Some could not be destroyed yet. Nobody can download them, and the worker will try again.")
    if erasure["left"]:
        lines.append(f"Rows that keep a name or a value which may be something else's: {_places(erasure['left'])}.")
    return "\n".join([*lines, "An erasure cannot reach:", *(f"  {each}" for each in erasure["not_reached"])])


def _places(rows: dict[str, int]) -> str:
    return ", ".join(f"{number:,} in {place}" for place, number in rows.items())


def _secret_line(found: Json) -> str:
    what = "the whole field is hidden"
    if not found["is_whole"]:
        what = "the secrets in its text are hidden, which --only-secrets erases"
    where = count(found["records"], "record") if found["records"] else "only the audit trail"
    return f'{found["kind"]} "{one_line(found["field"])}": in {where}, and {what}.'
