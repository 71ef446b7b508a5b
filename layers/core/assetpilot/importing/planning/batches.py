"""Plans a table, one batch after another."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from datetime import datetime
from functools import partial
from typing import NamedTuple

from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.wording import count
from assetpilot.importing.arrival import Arrival
from assetpilot.importing.plan import Earlier, ImportPlan, Ledger
from assetpilot.importing.planning.assets import plan_assets
from assetpilot.importing.planning.components import link_components
from assetpilot.importing.planning.declared import plan_declared
from assetpilot.importing.planning.dependencies import plan_dependencies
from assetpilot.importing.planning.exchange_rates import plan_exchange_rates
from assetpilot.importing.planning.licences import plan_licences, plan_seats
from assetpilot.importing.planning.loans import plan_loans
from assetpilot.importing.planning.maintenance import plan_maintenance
from assetpilot.importing.planning.mirroring import flag_missing
from assetpilot.importing.planning.people import plan_people
from assetpilot.importing.planning.services import plan_services
from assetpilot.importing.planning.stock import plan_stock
from assetpilot.importing.report import Problems
from assetpilot.importing.three_way_merge import Memory
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.tables import KnownTable
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Transaction

# Leaving a row out can invalidate one that refers to it, and so on.
MAX_ROUNDS = 20
# These kinds need more than their declarations to be imported. Each planner returns the file's records.
_PLANNERS: dict[str, Callable[[Sheet, ImportPlan], Ledger]] = {
    "assets": plan_assets,
    "people": plan_people,
    "services": plan_services,
    "dependencies": plan_dependencies,
    "checkouts": plan_loans,
    "maintenance": plan_maintenance,
    "licences": plan_licences,
    "licence_seats": plan_seats,
    "stock": plan_stock,
    "exchange_rates": plan_exchange_rates,
}


class Batch(NamedTuple):
    plan: ImportPlan
    sheet: Sheet
    listed: Ledger | None
    """The records that its rows are about. None if earlier batches have listed them."""


class TablePlanner:
    def __init__(
        self,
        tx: Transaction,
        table: KnownTable,
        arrival: Arrival,
        clock: Clock,
        now: datetime,
        progress: Callable[[str], None],
    ) -> None:
        self._tx, self._table, self._zone, self._now, self._progress = tx, table, clock.zone, now, progress
        self._arrival, self._earlier = arrival, Earlier(table.is_batched)
        self._currency = clock.currency
        # A copy, since a write that met contention is planned again.
        self.problems = deepcopy(table.part.problems)

    def batches(self) -> Iterator[Batch]:
        """Each must be written before the next is asked for, which may build on it. Raises the file's errors."""
        table, earlier, problems = self._table, self._earlier, self.problems
        batches, has_parents = table.batches(), False
        for number, places in enumerate(batches):
            if table.is_batched:
                self._progress(f"Loading rows: {number * table.batch_size:,} of {len(table.part.table.rows):,}")
            plan, sheet, listed = self._plan_valid_rows(places)
            if problems.has_errors and not table.options.skip_invalid:
                continue  # The other batches are still checked, so that every fault is counted.
            earlier.places |= {id: sheet.places[index] for id, index in listed.claims.items()}
            earlier.descriptions.update(plan.descriptions)
            earlier.directory = plan.directory
            has_parents = bool(sheet.title("parent"))
            if number == len(batches) - 1:
                self._finish_mirror(plan)
            yield Batch(plan, sheet, listed)
        if not table.options.skip_invalid:
            problems.raise_errors()
        if table.is_batched and has_parents:
            yield from self._component_links()

    def _new_plan(self) -> ImportPlan:
        memory = Memory(self._tx, self._arrival, self._currency)
        return ImportPlan(self._tx, self._now, self._zone, self._progress, memory, self._earlier)

    def _plan_valid_rows(self, places: Sequence[int]) -> tuple[ImportPlan, Sheet, Ledger]:
        """Plans afresh without the rows that prove invalid, so that the people and places they name go too."""
        table, options, problems = self._table, self._table.options, self.problems
        planner = _PLANNERS.get(table.kind.name) or partial(plan_declared, table.kind)
        for _ in range(MAX_ROUNDS):
            plan, found = self._new_plan(), Problems(by_row=options.skip_invalid)
            plan.is_mirror = options.mirror and not self._arrival.is_superseded
            plan.is_complete = plan.is_mirror and not problems.faults
            sheet = table.sheet(places, found, problems.faults)
            sheet.home_currency = self._currency
            if not table.is_batched:
                self._progress(f"Checking {count(len(sheet), 'row')}")
            listed = planner(sheet, plan)
            _pass_on_remarks(sheet, plan, listed)
            _check_invariants(sheet, listed)
            problems.absorb(found, "error")
            if not found.faults:
                problems.absorb(found, "warning")
                return plan, sheet, listed
        raise problems.failure()

    def _finish_mirror(self, plan: ImportPlan) -> None:
        """Dependencies and seats have been dropped by their planners."""
        kind = self._table.kind
        if plan.is_complete and kind.is_sighted:
            flag_missing(plan, self._table)
        elif plan.is_mirror and not plan.is_complete and kind.is_mirrored:
            self.problems.add("warning", None, None, "Rows were rejected, so nothing counts as gone.")

    def _component_links(self) -> Iterator[Batch]:
        """These come last, since a parent may be in a later batch."""
        listed, size = list(self._earlier.places.items()), self._table.batch_size
        for start in range(0, len(listed), size):
            ids, places = zip(*listed[start : start + size], strict=True)
            plan, sheet = self._new_plan(), self._table.sheet(places, self.problems, quiet=True)
            wanted = {index: ids[index] for index, text in enumerate(sheet.prose("parent")) if text}
            assets = loading.by_id(self._tx, self._table.kind.table, wanted.values())
            link_components(sheet, plan, {index: assets[id] for index, id in wanted.items()}, {})
            yield Batch(plan, sheet, None)


def _pass_on_remarks(sheet: Sheet, plan: ImportPlan, listed: Ledger) -> None:
    for remark in plan.memory.remarks:
        index = listed.claims[remark.record_id]
        if not sheet.is_faulty(index):
            report = sheet.error if remark.is_error else sheet.warn
            report(index, remark.field, remark.message)


def _check_invariants(sheet: Sheet, listed: Ledger) -> None:
    """The database would refuse these too, but the whole file with them, and could not name the row."""
    for invariant in BY_TABLE[listed.table].invariants:
        if not invariant.is_broken_by:
            continue
        for record_id, row in (listed.created | listed.updated).items():
            index = listed.claims.get(record_id)
            if index is not None and not sheet.is_faulty(index) and invariant.is_broken_by(row):
                sheet.error(index, invariant.field, invariant.message or "")
