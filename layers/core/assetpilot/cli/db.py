"""`assetpilot db`."""

from pathlib import Path
from typing import Annotated

import typer

from assetpilot.cli.backend_choice import local_settings
from assetpilot.cli.common import JsonFlag, err, report, terminal_caller
from assetpilot.domain.wording import count
from assetpilot.local.database import database_url, embedded_postgres, open_database
from assetpilot.settings import load_settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate as apply_migrations

app = typer.Typer(help="Look after the database.", no_args_is_help=True)


@app.command()
def migrate(as_json: JsonFlag = False) -> None:
    """Bring the schema up to date. Every other command does this by itself."""
    with Database.at(database_url(local_settings())) as db:
        applied = apply_migrations(db)
    text = f"Applied {', '.join(applied)}." if applied else "The schema is up to date."
    report(as_json, {"applied": applied}, text)


@app.command()
def seed(
    force: Annotated[bool, typer.Option("--force", help="Replace the inventory that is there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Load the synthetic demo inventory."""
    from assetpilot.demo.seed import seed_demo

    settings = local_settings()
    with open_database(settings) as db:
        counts = seed_demo(db, settings.clock, terminal_caller(), force=force)
    listed = ", ".join(f"{table.replace('_', ' ')}: {count}" for table, count in counts.items())
    report(as_json, counts, f"Seeded the demo with {listed}.")


@app.command()
def url(as_json: JsonFlag = False) -> None:
    """Print the database's URL, password included, for psql or pg_dump."""
    address = database_url(local_settings())
    report(as_json, {"url": address}, address)


@app.command()
def stop(as_json: JsonFlag = False) -> None:
    """Stop the embedded PostgreSQL. The next command that needs it starts it again."""
    stopped = embedded_postgres(load_settings()).stop()
    report(as_json, {"stopped": stopped}, "Stopped." if stopped else "It was not running.")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file.")], as_json: JsonFlag = False) -> None:
    """Write everything to a file: the inventory, its attachments, the audit trail, runs, tokens and channels."""
    from assetpilot.local.backups import back_up

    settings = local_settings()
    open_database(settings).close()
    made = back_up(database_url(settings), file, settings.home)
    size = file.stat().st_size
    files = f", with {count(made.files, 'attached file')}" if made.files else ""
    report(
        as_json,
        {"file": str(file), "bytes": size, "attached_files": made.files, "missing_files": made.missing},
        f"Wrote {file} ({size:,} bytes{files}). It holds secrets, so keep it safe.",
    )
    if made.missing:
        lack = f"The backup lacks {count(made.missing, 'attached file')}, which this machine does not have."
        err.print(f"{lack} The database keeps its files in {made.place}.", style="red")
        raise typer.Exit(1)


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="From `db backup`.")], as_json: JsonFlag = False) -> None:
    """Load a backup into a database that has no data."""
    from assetpilot.local.backups import restore as restore_backup

    settings = local_settings()
    restore_backup(database_url(settings), file, settings.home)
    report(as_json, {"restored": str(file)}, f"Restored {file}.")
