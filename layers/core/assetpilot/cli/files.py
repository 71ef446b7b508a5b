"""`assetpilot import` and `assetpilot export`."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from assetpilot.cli.backend import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.wording import count
from assetpilot.importing.options import MAX_BYTES, DateOrder, ImportOptions, Kind

QUIET_SECONDS = 2


def import_file(
    file: Annotated[
        Path,
        typer.Argument(help="CSV, TSV, XLSX, JSON, JSON Lines or Backstage YAML; - is standard input.", readable=False),
    ],
    kind: Annotated[Kind | None, typer.Option(help="What the rows are, if the headers do not say.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    create_missing: Annotated[
        bool, typer.Option("--create-missing", help="Make a service of each unknown name in a dependency.")
    ] = False,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date like 03/04/2023.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Needed unless UTF-8, UTF-16 or Windows-1252.")] = None,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", metavar="'COLUMN=FIELD'", help="Read a column as a field. Repeatable.")
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Load the valid rows, and save the others.")
    ] = False,
    rejects: Annotated[Path | None, typer.Option(help="Where to save them. By default FILE.rejected.csv.")] = None,
    source: Annotated[
        str | None, typer.Option(help="The system that the file is from, if its headers do not say.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Load assets, people, locations, services, dependencies or maintenance from a file."""
    from assetpilot.importing.report import ImportReport

    data = _read(file)
    options = ImportOptions(
        kind, dry_run, create_missing, date_order, encoding, tuple(mapping or ()), skip_invalid, source
    )
    saves_rejects = skip_invalid and (rejects is not None or not dry_run)
    rejects = rejects or (Path("rejected.csv") if str(file) == "-" else file.with_name(f"{file.stem}.rejected.csv"))
    if saves_rejects:
        _require_writable(rejects, file)
    with open_backend() as backend, _progress() as progress:
        result = backend.import_file(data, options, progress)
    text = ImportReport.model_validate(result).describe()
    if saves_rejects and (rejected := result.pop("rejected_csv")):
        # The mark tells a spreadsheet that this is UTF-8.
        rejects.write_text(rejected.removeprefix("\ufeff"), encoding="utf-8-sig", newline="")
        result["rejected_file"] = str(rejects)
        text += f"\nSaved {count(result['rejected'], 'rejected row')} to {rejects}."
    report(as_json, result, text)


def export(
    kind: Annotated[Kind, typer.Argument(help="What to write.")],
    format: Annotated[Literal["csv", "json"], typer.Option(help="`import` reads either.")] = "csv",
    as_json: JsonFlag = False,
) -> None:
    """Write records to standard output, in the native columns."""
    with open_backend() as backend:
        if as_json or format == "json":
            separator = "\n"
            sys.stdout.write("[")
            for record in backend.export_records(kind):
                sys.stdout.write(separator + json.dumps(record))
                separator = ",\n"
            print("\n]")
        elif sys.stdout.isatty():
            for chunk in backend.export_csv(kind):
                report(False, None, chunk.removesuffix("\n"))
        else:
            sys.stdout.buffer.writelines(chunk.encode() for chunk in backend.export_csv(kind))
            sys.stdout.buffer.flush()


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner at a terminal. Elsewhere a line for each stage, once the import proves to be long."""
    if err.is_terminal:
        with err.status("Reading") as status:
            yield lambda stage: status.update(one_line(stage).replace("[", r"\["))
        return
    spoke = time.monotonic()

    def line(stage: str) -> None:
        nonlocal spoke
        if time.monotonic() - spoke > QUIET_SECONDS:
            spoke = time.monotonic()
            err.print(one_line(stage))

    yield line


def _require_writable(rejects: Path, file: Path) -> None:
    """Found out now, since afterwards the rejected rows would be lost."""
    if rejects.resolve() == file.resolve():
        raise AssetPilotError("invalid_input", "--rejects names the file that is being imported.")
    try:
        existed = rejects.exists()
        rejects.open("a").close()
        if not existed:
            rejects.unlink()
    except OSError as error:
        raise AssetPilotError("unwritable", f"Cannot write {rejects}: {error.strerror}. See --rejects.") from None


def _read(file: Path) -> bytes:
    """One byte past the limit is enough for the import to refuse the file."""
    if str(file) == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise AssetPilotError("unreadable_file", f"Cannot read {file}: {error.strerror}.") from None
