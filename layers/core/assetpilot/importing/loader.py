"""Plans and writes tables within one transaction. A long list of assets goes in batches, to bound the memory."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from uuid import UUID

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.wording import count
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.plan import Earlier, Ledger, Plan
from assetpilot.importing.planning.assets import in_order
from assetpilot.importing.planning.components import link_components
from assetpilot.importing.planning.mirroring import flag_missing
from assetpilot.importing.planning.planners import plan_sheet
from assetpilot.importing.reading.table import Part
from assetpilot.importing.report import ImportReport, Problems
from assetpilot.importing.reporting.totals import Totals
from assetpilot.importing.three_way_merge import Memory
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import Source, object_type, recognise
from assetpilot.importing.writing.digest import Digest
from assetpilot.inventory.rules import Breach, Effects, accept_report
from assetpilot.store.inventory import bulk, loading, sightings
from assetpilot.store.transaction import Transaction

BATCH_ROWS, BATCH_CELLS = 20_000, 2_000_000
# Leaving a row out can invalidate one that refers to it, and so on.
MAX_ROUNDS = 20
MIRRORED = ("assets", "dependencies", "licence_seats")
FEW, LARGE_SHARE = 5, 0.25


@dataclass(frozen=True)
class Reading:
    """A table, and how it is to be read."""

    part: Part
    kind: Kind
    source: Source
    options: ImportOptions
    is_remembered: bool = False

    @property
    def batch_size(self) -> int:
        rows = len(self.part.table.rows)
        return (
            min(BATCH_ROWS, BATCH_CELLS // len(self.part.table.header) + 1)
            if self.kind == "assets" and rows
            else rows or 1
        )

    @property
    def is_batched(self) -> bool:
        return len(self.part.table.rows) > self.batch_size


@dataclass
class Loader:
    tx: Transaction
    clock: Clock
    progress: Callable[[str], None]
    change_id: UUID
    digest: Digest | None = None
    written: int = 0
    large_drops: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.now = self.clock.now()

    def load(self, reading: Reading) -> ImportReport:
        # A copy, since a write that met contention is planned again.
        problems, earlier = deepcopy(reading.part.problems), Earlier(reading.is_batched)
        totals, order, size = Totals(reading.kind, reading.part.table), self._order(reading), reading.batch_size
        if earlier.is_batched:
            bulk.prefer_indexes(self.tx)
        for start in range(0, len(order) or 1, size):
            if earlier.is_batched:
                self.progress(f"Loading rows: {start:,} of {len(order):,}")
            plan, sheet, listed = self._plan(reading, order[start : start + size], problems, earlier)
            if problems.has_errors and not reading.options.skip_invalid:
                continue  # The other batches are still checked, so that every fault is counted.
            earlier.places |= {id: sheet.places[index] for id, index in listed.claims.items()}
            earlier.descriptions.update(plan.descriptions)
            earlier.directory = plan.directory
            gone = self._mirror(reading, plan, earlier, problems) if start + size >= len(order) else []
            totals.add(sheet, plan, listed, gone)
            effects = self._write(plan, gone)
            totals.followed += effects.followed
            _warn_of_breaches(effects.breaches, sheet, listed, problems)
            if earlier.is_batched and start // size in (0, 7):
                bulk.refresh_statistics(self.tx, ("assets", "people", "checkouts"))
                sightings.refresh_statistics(self.tx)
        if not reading.options.skip_invalid:
            problems.raise_errors()
        if earlier.is_batched and "parent" in totals.mapping.columns.values():
            self._link_components(reading, problems, earlier, totals)
        totals.mapping.remembered = reading.is_remembered
        return totals.report(reading.options, reading.source.name, problems)

    def _order(self, reading: Reading) -> Sequence[int]:
        table = reading.part.table
        if not (reading.is_batched and reading.source.enrols):
            return range(len(table.rows))
        check_ins, size = [], reading.batch_size
        for start in range(0, len(table.rows), size):
            sheet = Sheet(
                table, reading.kind, reading.options, Problems(), batch=range(len(table.rows))[start : start + size]
            )
            recognise(sheet)
            check_ins += sheet.dates("last_seen_on")
        order = in_order(reading.source, check_ins)
        table.rows.settled["first"] = order[0]
        return order

    def _new_plan(self, reading: Reading, earlier: Earlier) -> Plan:
        memory = Memory(self.tx, reading.source.name, reading.options.resolve)
        return Plan(self.tx, self.now, self.progress, zone=self.clock.zone, memory=memory, earlier=earlier)

    def _plan(
        self, reading: Reading, batch: Sequence[int], problems: Problems, earlier: Earlier
    ) -> tuple[Plan, Sheet, Ledger]:
        """Plans afresh without the rows that prove invalid, so that the people and places they name go too."""
        options = reading.options
        for _ in range(MAX_ROUNDS):
            plan, found = self._new_plan(reading, earlier), Problems(by_row=options.skip_invalid)
            plan.is_mirror = options.mirror
            plan.is_complete = options.mirror and not problems.faults
            sheet = Sheet(reading.part.table, reading.kind, options, found, problems.faults, batch)
            if not earlier.is_batched:
                self.progress(f"Checking {count(len(sheet), 'row')}")
            listed = plan_sheet(reading.kind, sheet, plan)
            problems.absorb(found, "error")
            if not found.faults:
                problems.absorb(found, "warning")
                return plan, sheet, listed
        raise problems.failure()

    def _mirror(self, reading: Reading, plan: Plan, earlier: Earlier, problems: Problems) -> list[int]:
        """Returns the assets that are flagged. Dependencies and seats have been dropped by their planners."""
        table, source = reading.part.table, reading.source
        if plan.is_mirror and not plan.is_complete and reading.kind in MIRRORED:
            problems.add("warning", None, None, "Rows were rejected, so nothing counts as gone.")
        gone = []
        if plan.is_complete and reading.kind == "assets":
            type = None if table.system and source.system != "rvtools" else _type_listed(reading)
            gone = flag_missing(plan, source.name, type, earlier.places.__contains__)
        dropped = len(gone) + sum(len(ledger.removed) for ledger in plan.ledgers.values())
        is_empty = reading.kind == "assets" and not table.rows
        if dropped > max(0 if is_empty else FEW, plan.droppable * LARGE_SHARE):
            what = "assets" if gone else "seats" if reading.kind == "licence_seats" else "dependencies"
            self.large_drops.append(f"{dropped:,} of the {plan.droppable:,} {what} of {source.name}")
        return gone

    def _write(self, plan: Plan, gone: list[int]) -> Effects:
        plan.write_rows(self.change_id)
        self.written += sum(len(each.created) + len(each.updated) for each in plan.ledgers.values())
        effects = accept_report(self.tx, self.now.astimezone(self.clock.zone))
        if self.digest:
            self.digest.add(plan, gone, sorted(effects.followed.items()))
        return effects

    def _link_components(self, reading: Reading, problems: Problems, earlier: Earlier, totals: Totals) -> None:
        """Last, since a parent may be in a later batch."""
        listed, size = list(earlier.places.items()), reading.batch_size
        for start in range(0, len(listed), size):
            ids, places = zip(*listed[start : start + size], strict=True)
            plan = self._new_plan(reading, earlier)
            sheet = Sheet(reading.part.table, reading.kind, reading.options, problems, batch=places, quiet=True)
            wanted = {index: ids[index] for index, text in enumerate(sheet.prose("parent")) if text}
            assets = loading.by_id(self.tx, "assets", wanted.values())
            link_components(sheet, plan, {index: assets[id] for index, id in wanted.items()}, {})
            totals.add_changes(plan)
            self._write(plan, [])


def _warn_of_breaches(breaches: list[Breach], sheet: Sheet, listed: Ledger, problems: Problems) -> None:
    for breach in breaches:
        records = ((breach.kind.table, breach.id), breach.about)
        indexes = [listed.claims[id] for table, id in records if table == listed.table and id in listed.claims]
        row = sheet.numbers[indexes[0]] if indexes else None
        problems.add("warning", row, None, f"Stored as reported, though against the rules: {breach.message}")


def _type_listed(reading: Reading) -> str | None:
    """One list of RVTools says nothing of what another has."""
    table = reading.part.table
    if not table.system:
        return object_type(table.header, reading.source)
    types = {cells[0].partition(":")[0] for cells in table.rows}
    return types.pop() if len(types) == 1 else None


def refuse_large_drop(loader: Loader, report: ImportReport) -> AssetPilotError:
    dropped = " and ".join(loader.large_drops)
    message = f"Nothing was changed: this would drop {dropped}. If they have really gone, give --force."
    return AssetPilotError("large_drop", message, report=report.model_dump(mode="json"))
