"""Stores plans, one after another, within an import's transaction."""

from datetime import datetime
from uuid import UUID

from assetpilot.domain.kinds import TABLES
from assetpilot.importing.arrival import Arrival
from assetpilot.importing.plan import ImportPlan
from assetpilot.inventory.rules import Effects, accept_report
from assetpilot.store.audit import changes
from assetpilot.store.inventory import bulk, loading, sightings, source_values
from assetpilot.store.transaction import Transaction

LARGE_LOAD = 1000
# After these numbers of batches, the tables have grown enough to need new statistics for PostgreSQL's planner.
_OUTGROWN_AFTER = (1, 8)


class Writer:
    def __init__(self, tx: Transaction, change_id: UUID) -> None:
        self._tx, self._change_id = tx, change_id
        self._rows = self._batches = 0

    def write(self, plan: ImportPlan) -> Effects:
        """Returns what the rules made of it."""
        tx = self._tx
        for table in TABLES:
            if table in plan.ledgers:
                self._write_table(plan, table)
        change_id, memory = self._stored_change_id(), plan.memory
        sightings.save(tx, plan.new_sightings, plan.changed_sightings.values(), change_id)
        source_values.save(tx, memory.source, memory.news, memory.objections, change_id, plan.now)
        if plan.earlier.is_batched:
            self._batches += 1
            if self._batches in _OUTGROWN_AFTER:
                bulk.refresh_statistics(tx, plan.ledgers)
                sightings.refresh_statistics(tx)
        return accept_report(tx, plan.now.astimezone(plan.zone))

    def note_arrival(self, arrival: Arrival, table: str, now: datetime) -> None:
        change_id = self._stored_change_id()
        if not arrival.is_repeat and (arrival.fingerprint or change_id):
            source_values.note_import(self._tx, arrival.source, table, arrival.fingerprint, change_id, now)

    def finish(self) -> None:
        if self._rows:
            bulk.advance_ids(self._tx)
        if self._rows >= LARGE_LOAD:
            sightings.refresh_statistics(self._tx)
            bulk.refresh_statistics(self._tx)

    def _stored_change_id(self) -> UUID | None:
        """An import that has changed nothing has no change set to be undone by."""
        return self._change_id if changes.is_stored(self._tx, self._change_id) else None

    def _write_table(self, plan: ImportPlan, table: str) -> None:
        ledger, name = plan.ledgers[table], table.replace("_", " ")
        if ledger.removed:
            loading.delete_rows(self._tx, table, ledger.removed)
        # Updates come before additions, since an old checkout must be closed before the next one opens.
        if ledger.updated:
            loading.update_rows(self._tx, table, plan.counting(f"Updating {name}", ledger.updated.values()))
        if ledger.created:
            loading.insert_rows(self._tx, table, plan.counting(f"Adding {name}", ledger.created.values()))
        self._rows += len(ledger.created) + len(ledger.updated)
