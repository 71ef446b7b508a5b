"""Loading the demo."""

from assetpilot.demo.inventory import DemoInventory
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store import bulk
from assetpilot.store.audit import declare_change_set
from assetpilot.store.database import Database


def seed_demo(db: Database, clock: Clock, caller: Caller, *, force: bool = False) -> dict[str, int]:
    """Load the demo in one transaction, and return how many rows each table got."""
    tables = DemoInventory(clock.now(), clock.today()).tables
    with db.transaction() as tx:
        bulk.lock_inventory(tx)
        if not force and not bulk.is_empty(tx):
            raise AssetPilotError("not_empty", "The database already has an inventory. --force replaces it.")
        declare_change_set(tx, caller, "seed", clock.now())
        bulk.delete_everything(tx)
        for table in bulk.TABLES:
            columns = list(tables[table][0])
            bulk.copy_rows(tx, table, columns, ([row[column] for column in columns] for row in tables[table]))
        bulk.advance_ids(tx)
        bulk.refresh_statistics(tx)
    return {table: len(tables[table]) for table in bulk.TABLES}


def seed_if_empty(db: Database, clock: Clock, caller: Caller) -> bool:
    try:
        seed_demo(db, clock, caller)
    except AssetPilotError as error:
        if error.code != "not_empty":
            raise
        return False
    return True
