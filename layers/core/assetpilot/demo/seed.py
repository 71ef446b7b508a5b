"""Loading the demo."""

from uuid import UUID

from assetpilot.demo.inventory import DemoInventory
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_TABLE, TABLES
from assetpilot.inventory import rules
from assetpilot.inventory.writing import Json, Write, write
from assetpilot.store.database import Database
from assetpilot.store.inventory import bulk
from assetpilot.store.transaction import Transaction


def seed_demo(db: Database, clock: Clock, caller: Caller, *, force: bool = False) -> dict[str, int]:
    """Load the demo in one transaction, and return how many rows each table got."""
    tables = DemoInventory(clock.now(), clock.today(), clock.zone).tables

    def load(tx: Transaction, _: UUID) -> Json:
        if not force and not bulk.is_empty(tx):
            raise AssetPilotError("not_empty", "The database already has an inventory. --force replaces it.")
        bulk.delete_everything(tx)
        for table in filter(tables.get, TABLES):
            kind = BY_TABLE[table]
            blank: Json = {column: kind[column].default for column in kind.columns} | {"extra": {}}
            columns = ["id", *kind.columns]
            rows = ([(blank | row)[column] for column in columns] for row in tables[table])
            bulk.copy_rows(tx, table, columns, rows)
        rules.pass_over(tx)
        bulk.advance_ids(tx)
        bulk.refresh_statistics(tx)
        return {}

    write(db, Write(caller, "seed", clock.local_now(), alone=True), load)
    return {table: len(tables[table]) for table in TABLES if table in tables}


def seed_if_empty(db: Database, clock: Clock, caller: Caller) -> bool:
    try:
        seed_demo(db, clock, caller)
    except AssetPilotError as error:
        if error.code != "not_empty":
            raise
        return False
    return True
