"""Numbered SQL migrations, applied in one transaction under a lock."""

from importlib.resources import files
from typing import NamedTuple

from pg8000.exceptions import DatabaseError

from assetpilot.domain.errors import AssetPilotError
from assetpilot.store import secrecy
from assetpilot.store.database import Database
from assetpilot.store.transaction import Transaction


class Migration(NamedTuple):
    version: int
    name: str
    sql: str


def migrations() -> list[Migration]:
    return sorted(
        Migration(int(file.name[:4]), file.name.removesuffix(".sql"), file.read_text(encoding="utf-8"))
        for file in files("assetpilot.store").joinpath("migrations").iterdir()
        if file.name.endswith(".sql")
    )


def migrate(db: Database) -> list[str]:
    """Bring the schema up to date, and return the names of the migrations that this call applied."""
    with db.snapshot() as tx:
        if not _pending(tx) and secrecy.shapes_are_current(tx):
            return []
    with db.transaction() as tx:
        tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot migrations'))")
        tx.execute("""
            CREATE TABLE IF NOT EXISTS assetpilot_migrations (
                version integer PRIMARY KEY,
                name text NOT NULL,
                applied_at timestamptz NOT NULL DEFAULT now()
            )""")
        pending = _pending(tx)
        for version, name, sql in pending:
            try:
                tx.execute(sql)
            except DatabaseError as error:
                message = f"Migration {name} could not be applied, and nothing was changed: {error.args[0]['M']}."
                raise AssetPilotError("migration_failed", message) from error
            tx.execute("INSERT INTO assetpilot_migrations VALUES (:version, :name)", version=version, name=name)
        if not secrecy.shapes_are_current(tx):
            secrecy.survey(tx)
    return [migration.name for migration in pending]


def _pending(tx: Transaction) -> list[Migration]:
    known = migrations()
    if tx.value("SELECT to_regclass('assetpilot_migrations')") is None:
        return known
    applied = set(tx.column("SELECT version FROM assetpilot_migrations"))
    if (current := max(applied, default=0)) > known[-1].version:
        raise AssetPilotError(
            "schema_too_new",
            f"The database is at schema version {current}, and this AssetPilot knows only up to "
            f"{known[-1].version}. Upgrade AssetPilot.",
        )
    return [migration for migration in known if migration.version not in applied]
