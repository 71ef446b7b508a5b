"""Numbered SQL migrations, applied in one transaction under a lock."""

import logging
import math
import time
from importlib.resources import files
from typing import NamedTuple

from pg8000.exceptions import DatabaseError

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.store import secrecy
from assetpilot.store.access import own_views
from assetpilot.store.database import Database
from assetpilot.store.inventory import checks
from assetpilot.store.searching import word_indexes
from assetpilot.store.transaction import Contention, Transaction

# While a migration waits for a table, every other reader of it waits too. So it soon steps back, and tries again.
LOCK_WAIT_SECONDS, PAUSE_SECONDS = 2.0, 5.0
LOCK_PATIENCE_SECONDS = 300.0

log = logging.getLogger(__name__)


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


def migrate(db: Database, within_seconds: float = math.inf) -> list[str]:
    """Bring the schema up to date, and return the names of the migrations that this call applied."""
    with db.snapshot() as tx:
        if (
            not _pending(tx)
            and secrecy.shapes_are_current(tx)
            and checks.shipped_are_current(tx)
            and word_indexes.are_current(tx)
            and own_views.are_current(tx)
        ):
            return []
    started = time.monotonic()
    deadline = started + within_seconds
    while True:
        try:
            return _apply_pending(db, deadline)
        except Contention as error:
            if time.monotonic() + PAUSE_SECONDS >= min(deadline, started + LOCK_PATIENCE_SECONDS):
                raise AssetPilotError(
                    "migration_failed",
                    "The database could not be migrated, and nothing was changed: other work, such as an import or a "
                    "backup, kept a table in use. Try again once that has ended.",
                ) from error
            log.warning("The migration waits for other work to let go of a table.")
            time.sleep(PAUSE_SECONDS)
        except Unavailable as error:
            if time.monotonic() < deadline:
                raise
            message = f"The migration was stopped after {within_seconds:.0f} seconds, and nothing was changed."
            raise AssetPilotError("migration_timeout", message) from error


def _apply_pending(db: Database, deadline: float) -> list[str]:
    with db.transaction() as tx:
        if deadline < math.inf:
            # The server ends the transaction itself, so it cannot keep its locks after this process has been stopped.
            _limit(tx, "transaction_timeout", deadline - time.monotonic())
        tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot migrations'))")
        _limit(tx, "lock_timeout", LOCK_WAIT_SECONDS)
        tx.execute("""
            CREATE TABLE IF NOT EXISTS assetpilot_migrations (
                version integer PRIMARY KEY,
                name text NOT NULL,
                applied_at timestamptz NOT NULL DEFAULT now()
            )""")
        pending = _pending(tx)
        if pending:
            own_views.drop(tx)
        for version, name, sql in pending:
            try:
                tx.execute(sql)
            except DatabaseError as error:
                message = f"Migration {name} could not be applied, and nothing was changed: {error.args[0]['M']}."
                raise AssetPilotError("migration_failed", message) from error
            tx.execute("INSERT INTO assetpilot_migrations VALUES (:version, :name)", version=version, name=name)
        if not secrecy.shapes_are_current(tx):
            secrecy.survey(tx)
        if not checks.shipped_are_current(tx):
            checks.ship(tx)
        word_indexes.build(tx)
        if not own_views.are_current(tx):
            own_views.build(tx)
    return [migration.name for migration in pending]


def _limit(tx: Transaction, setting: str, seconds: float) -> None:
    milliseconds = max(math.ceil(seconds * 1000), 1)  # Zero would mean no limit.
    tx.execute("SELECT set_config(:setting, :value, true)", setting=setting, value=str(milliseconds))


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
