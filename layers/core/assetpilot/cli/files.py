"""`assetpilot import` and `assetpilot export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from assetpilot.cli.backend import open_backend
from assetpilot.cli.common import JsonFlag, print_json, report
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.options import MAX_BYTES, DateOrder, ImportOptions, Kind


def import_file(
    file: Annotated[Path, typer.Argument(help="A CSV or TSV file, or - for standard input.", readable=False)],
    kind: Annotated[Kind | None, typer.Option(help="What the rows are, if the headers do not say.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    create_missing: Annotated[
        bool, typer.Option("--create-missing", help="Make a service of each unknown name in a dependency.")
    ] = False,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date like 03/04/2023.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Needed unless UTF-8, UTF-16 or Windows-1252.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Load assets, people, locations, services, dependencies or maintenance from a file."""
    from assetpilot.importing.report import ImportReport

    data = _read(file)
    with open_backend() as backend:
        result = backend.import_file(data, ImportOptions(kind, dry_run, create_missing, date_order, encoding))
    report(as_json, result, ImportReport.model_validate(result).describe())


def export(kind: Annotated[Kind, typer.Argument(help="What to write.")], as_json: JsonFlag = False) -> None:
    """Write records to standard output, as CSV that `import` reads."""
    with open_backend() as backend:
        if as_json:
            print_json(backend.export_records(kind))
        elif sys.stdout.isatty():
            for chunk in backend.export_csv(kind):
                report(False, None, chunk.removesuffix("\n"))
        else:
            sys.stdout.buffer.writelines(chunk.encode() for chunk in backend.export_csv(kind))
            sys.stdout.buffer.flush()


def _read(file: Path) -> bytes:
    """One byte past the limit is enough for the import to refuse the file."""
    if str(file) == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise AssetPilotError("unreadable_file", f"Cannot read {file}: {error.strerror}.") from None
