"""The SQL around making and restoring a backup."""

from uuid import UUID

from assetpilot.store.access import own_views
from assetpilot.store.transaction import Transaction

# Any command has made the tables, and the backup brings its own.
EMPTY_SCHEMA = (
    f"{own_views.DROP}; DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC"
)
_FILLED_BY_MIGRATIONS = ("assetpilot_migrations", "last_pruning", "secret_shapes", "checks", "shipped_checks")


def table_in_use(tx: Transaction) -> str | None:
    """One that has rows. In a database that is not ours, any table at all."""
    tables: list[str] = tx.column(
        """SELECT CAST(CAST(oid AS regclass) AS text) FROM pg_class
           WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace ORDER BY relname"""
    )
    if "assetpilot_migrations" not in tables:
        return next(iter(tables), None)
    for_data = [table for table in tables if table not in _FILLED_BY_MIGRATIONS]
    return next((table for table in for_data if tx.value(f"SELECT EXISTS (SELECT FROM {table})")), None)


def version_check(newest: int) -> str:
    return f"""DO $$ BEGIN
        IF (SELECT max(version) FROM public.assetpilot_migrations) > {newest:d} THEN
            RAISE 'This backup is from a newer AssetPilot. Upgrade first.';
        END IF; END $$"""


def shared_snapshot(tx: Transaction) -> str:
    """With its name, pg_dump sees what this transaction does, for as long as this stays open."""
    tx.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    return str(tx.value("SELECT pg_export_snapshot()"))


def move_to_folder(folder_id: UUID, place: str) -> str:
    """psql takes no parameters in a command, so the text goes as hex."""
    text = f"convert_from(decode('{place.encode().hex()}', 'hex'), 'UTF8')"
    return f"UPDATE public.file_folder SET id = '{folder_id}', place = {text}"
