"""An import from start to end: read the file, plan against the inventory, write if nothing is wrong."""

from collections.abc import Callable
from functools import partial

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.wording import count
from assetpilot.importing.assets import plan_assets
from assetpilot.importing.catalog import is_catalog, plan_catalog
from assetpilot.importing.columns import NATIVE, WITHOUT_EXTRA, choose_kind
from assetpilot.importing.dependencies import plan_dependencies
from assetpilot.importing.examples import find_examples
from assetpilot.importing.maintenance import plan_maintenance
from assetpilot.importing.mapping import ColumnMap
from assetpilot.importing.named import plan_locations, plan_services
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.people import plan_people
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.reading import read_table
from assetpilot.importing.rejects import rejected_csv
from assetpilot.importing.report import ImportReport, Problems, check_file_size, refusal
from assetpilot.importing.sheet import Sheet
from assetpilot.importing.table import Table
from assetpilot.store import audit, bulk
from assetpilot.store.database import Database
from assetpilot.store.idempotency import Receipt

# Each answers with the ledger of the records that the file lists.
_PLANNERS: dict[Kind, Callable[[Sheet, Plan], Ledger]] = {
    "assets": plan_assets,
    "people": plan_people,
    "locations": plan_locations,
    "services": plan_services,
    "dependencies": plan_dependencies,
    "maintenance": plan_maintenance,
}
# Leaving a row out can invalidate one that refers to it, and so on.
MAX_ROUNDS = 20


def import_data(
    db: Database,
    data: bytes,
    options: ImportOptions,
    caller: Caller,
    clock: Clock,
    progress: Callable[[str], None] = lambda stage: None,
    receipt: Receipt | None = None,
) -> ImportReport:
    """Load a file in one transaction, or raise `invalid_file` with its problems and change nothing.

    With a receipt, the report is stored in that transaction, and a repeat returns it and loads nothing.
    """
    caller.require_operator("import")
    check_file_size(data)
    progress("Reading")
    problems = Problems(by_row=options.skip_invalid)
    table = read_table(data, options, problems)
    if not table.header:
        # An empty JSON list has no keys to tell its kind by.
        if options.kind is None:
            raise refusal("The file has no records.")
        table.header.extend(NATIVE[options.kind])
    kind = choose_kind(ColumnMap(options).rename(table.header), table.header_row, options.kind)
    with db.snapshot() if options.dry_run else db.transaction() as tx:
        if not options.dry_run:
            if receipt and (stored := receipt.claim(tx)):
                return ImportReport.model_validate(stored)
            bulk.lock_inventory(tx)
        plan, report = _plan(table, kind, options, problems, partial(Plan, tx, clock.now(), progress))
        if not options.dry_run:
            change_id = audit.declare_change_set(tx, caller, "import", plan.now)
            plan.write()
            report.change_id = change_id if report.created or report.updated or report.related else None
            if receipt:
                receipt.record(tx, report.model_dump(mode="json"))
    return report


def _plan(
    table: Table, kind: Kind, options: ImportOptions, problems: Problems, new_plan: Callable[[], Plan]
) -> tuple[Plan, ImportReport]:
    """Plans afresh without the rows that prove invalid, so that the people and places they name are left out too."""
    for _ in range(MAX_ROUNDS):
        plan, found = new_plan(), Problems(by_row=options.skip_invalid)
        sheet = Sheet(table, kind, options, found, left_out=problems.faults)
        plan.progress(f"Checking {count(len(sheet), 'row')}")
        listed = (plan_catalog if kind == "services" and is_catalog(sheet) else _PLANNERS[kind])(sheet, plan)
        problems.absorb(found, "error")
        if not found.faults:
            problems.absorb(found, "warning")
            if not options.skip_invalid:
                problems.raise_errors()
            return plan, _report(kind, table, sheet, plan, listed, problems)
    raise problems.failure()


def _report(kind: Kind, table: Table, sheet: Sheet, plan: Plan, listed: Ledger, problems: Problems) -> ImportReport:
    unrecognised = list(sheet.unrecognised)
    return ImportReport(
        kind=kind,
        dry_run=sheet.options.dry_run,
        rows=len(sheet) + len(problems.faults),
        created=len(listed.created),
        updated=len(listed.updated),
        unchanged=len(listed.claims.keys() - listed.created.keys() - listed.updated.keys()),
        skipped=len(sheet) - len(listed.claims),
        related={
            name: ledger.tally()
            for name, ledger in sorted(plan.ledgers.items())
            if ledger is not listed and (ledger.created or ledger.updated)
        },
        extra_columns=[] if kind in WITHOUT_EXTRA else unrecognised,
        ignored_columns=unrecognised if kind in WITHOUT_EXTRA else [],
        warnings=problems.listed("warning"),
        examples=find_examples(sheet, plan, listed),
        rejected=len(problems.faults),
        rejections=problems.listed("error"),
        rejected_csv=rejected_csv(table, problems.faults) if problems.faults else None,
    )
