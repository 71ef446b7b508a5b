"""`assetpilot attachments`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from assetpilot.cli.backend import Backend, Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, report
from assetpilot.cli.output import whole_output
from assetpilot.cli.tables import draw_table
from assetpilot.domain.attached_files import MAX_BYTES, file_name, require_size
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.linking import kind_named
from assetpilot.domain.wording import count

app = typer.Typer(help="Keep files, such as invoices, photos and signed forms, on any record.", no_args_is_help=True)

AttachmentId = Annotated[int, typer.Argument(metavar="ID", help="As `attachments list` shows it.")]
_KIND_HELP = "Such as assets, people or checkouts."
_RECORD_HELP = "A tag, a name, an email or id:N."


@app.command()
def add(
    kind: Annotated[str, typer.Argument(help=_KIND_HELP)],
    record: Annotated[str, typer.Argument(help=_RECORD_HELP)],
    file: Annotated[Path, typer.Argument(help="Of at most 25 MB.")],
    name: Annotated[str | None, typer.Option(help="What to call it, if not as the file is called.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let the employee whose record it is download it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Attach a file to a record."""
    from assetpilot.cli.attachment_transfers import send  # It would slow the commands that send nothing.

    given = {"kind": kind, "record": record, "name": name or file.name}
    place = {key: text.encode(errors="replace").decode() for key, text in given.items()} | {"shared": str(share)}
    content = _read(file)
    with open_backend() as backend:
        made = send(backend.connection, place, content)
    what = f"{one_line(made['name'])} ({count(made['size'], 'byte')})"
    done = f"Attached {what} to" if made["change_id"] else f"{what} was already attached to"
    seen = "It is shared with the employee whose record that is." if made["shared"] else "No employee can see it."
    report(as_json, made, f"{done} {one_line(made['record'])}, as attachment {made['id']}. {seen}")


@app.command("list")
def list_attachments(
    kind: Annotated[str | None, typer.Argument(help=_KIND_HELP)] = None,
    record: Annotated[str | None, typer.Argument(help=_RECORD_HELP)] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the attachments of a record, of a kind, or of everything."""
    with open_backend() as backend:
        found = backend.every("/attachments", _search(backend, kind, record) if kind else {})
    if as_json or not found:
        report(as_json, found, "There are no attachments.")
        return
    names = ["id", "name", "kind", "record", "bytes", "shared", "added", "by"]
    draw_table(names, [_cells(each) for each in found], [name in ("id", "bytes") for name in names])


@app.command()
def get(
    id: AttachmentId,
    output: Annotated[
        Path | None, typer.Option(help="A new file, a folder, or - for standard output. By default this folder.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Save an attachment's file. It replaces no file that is there."""
    from assetpilot.cli.attachment_transfers import fetch  # It would slow the commands that send nothing.

    with open_backend() as backend:
        attachment = backend.one("GET", f"/attachments/{id}")
        content = fetch(backend.connection, attachment)
    if str(output) == "-":
        if sys.stdout.isatty():
            raise AssetPilotError("invalid_input", "A file could drive the terminal. Send it to a pipe or a file.")
        with whole_output():
            sys.stdout.buffer.write(content)
        return
    output = output or Path()
    path = output / file_name(attachment["name"]) if output.is_dir() else output
    _write(path, content)
    report(as_json, attachment | {"file": str(path)}, f"Wrote {path} ({count(len(content), 'byte')}).")


@app.command()
def remove(id: AttachmentId, as_json: JsonFlag = False) -> None:
    """Remove an attachment. Undo brings it back."""
    with open_backend() as backend:
        removal = backend.one("DELETE", f"/attachments/{id}", repeatable=False)
    report(as_json, removal, f"Removed attachment {id}. To bring it back: assetpilot undo {removal['change_id']}")


def _search(backend: Backend, kind: str, record: str | None) -> Json:
    if (named := kind_named(kind)) is None:
        raise AssetPilotError("invalid_input", f'"{printable(kind)}" is not a kind of record.')
    where: list[Json] = [{"field": "kind", "value": named.name}]
    if record:
        asked = {"kind": named.name, "reference": record.removeprefix("id:")}
        where.append({"field": "record_id", "value": backend.one("GET", "/record", asked)["id"]})
    return {"where": json.dumps(where), "notes": False}


def _cells(attachment: Json) -> list[str]:
    named = [one_line(str(attachment[key])) for key in ("id", "name", "kind", "record")]
    added = [attachment["added_at"][:10], one_line(attachment["added_by"] or "")]
    return [*named, f"{attachment['size']:,}", "yes" if attachment["shared"] else "no", *added]


def _read(file: Path) -> bytes:
    try:
        if file.is_file():
            require_size(file.stat().st_size)
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise AssetPilotError("invalid_input", f"{file} cannot be read: {error.strerror}.") from None
    require_size(len(content))
    return content


def _write(path: Path, content: bytes) -> None:
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise AssetPilotError("conflict", f"{path} exists already. Give another with --output.") from None
    except OSError as error:
        raise AssetPilotError("invalid_input", f"{path} cannot be written: {error.strerror}.") from None
    try:
        path.write_bytes(content)
    except OSError:
        path.unlink()
        raise
