"""`assetpilot db`."""

from typing import Annotated

import typer

from assetpilot.cli.common import JsonFlag, report, terminal_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.local.database import database_url, embedded_postgres, open_database
from assetpilot.settings import Settings, load_settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate as apply_migrations

app = typer.Typer(help="Look after the database.", no_args_is_help=True)


@app.command()
def migrate(as_json: JsonFlag = False) -> None:
    """Bring the schema up to date. Every other command does this by itself."""
    with Database.at(database_url(_local_settings())) as db:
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

    settings = _local_settings()
    with open_database(settings) as db:
        counts = seed_demo(db, settings.clock, terminal_caller(), force=force)
    listed = ", ".join(f"{count} {table.replace('_', ' ')}" for table, count in counts.items())
    report(as_json, counts, f"Seeded {listed}.")


@app.command()
def url(as_json: JsonFlag = False) -> None:
    """Print the database's URL, password included, for psql or pg_dump."""
    address = database_url(_local_settings())
    report(as_json, {"url": address}, address)


@app.command()
def stop(as_json: JsonFlag = False) -> None:
    """Stop the embedded PostgreSQL. The next command that needs it starts it again."""
    stopped = embedded_postgres(load_settings()).stop()
    report(as_json, {"stopped": stopped}, "Stopped." if stopped else "It was not running.")


def _local_settings() -> Settings:
    """Someone who has named a server would take the local database for that server's."""
    settings = load_settings()
    if settings.assetpilot_url:
        message = "ASSETPILOT_URL is set, and this command cannot reach that server's database. Unset it first."
        raise AssetPilotError("local_only", message)
    return settings
