"""An import from start to end: read the file, plan against the inventory, write if nothing is wrong."""

from collections.abc import Callable

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.assets import plan_assets
from assetpilot.importing.columns import choose_kind
from assetpilot.importing.delimited import read_delimited
from assetpilot.importing.dependencies import plan_dependencies
from assetpilot.importing.maintenance import plan_maintenance
from assetpilot.importing.named import plan_locations, plan_services
from assetpilot.importing.options import MAX_BYTES, ImportOptions, Kind
from assetpilot.importing.people import plan_people
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.report import ImportReport, Problems, refusal
from assetpilot.importing.sheet import Sheet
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
_WITHOUT_EXTRA = ("dependencies", "maintenance")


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
    if not caller.may_write:
        raise AssetPilotError("forbidden", "Only an operator can import.")
    if len(data) > MAX_BYTES:
        raise refusal(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it.")
    problems = Problems()
    table = read_delimited(data, options.encoding, problems)
    kind = choose_kind(table.header, table.header_row, options.kind)
    sheet = Sheet(table, kind, options, problems)
    with db.snapshot() if options.dry_run else db.transaction() as tx:
        if not options.dry_run:
            if receipt and (stored := receipt.claim(tx)):
                return ImportReport.model_validate(stored)
            bulk.lock_inventory(tx)
        plan = Plan(tx, clock.now())
        listed = _PLANNERS[kind](sheet, plan)
        problems.raise_errors()
        report = _report(kind, sheet, plan, listed, problems)
        if not options.dry_run:
            change_id = audit.declare_change_set(tx, caller, "import", plan.now)
            plan.write()
            report.change_id = change_id if report.created or report.updated or report.related else None
            if receipt:
                receipt.record(tx, report.model_dump(mode="json"))
    return report


def _report(kind: Kind, sheet: Sheet, plan: Plan, listed: Ledger, problems: Problems) -> ImportReport:
    unrecognised = list(sheet.unrecognised)
    return ImportReport(
        kind=kind,
        dry_run=sheet.options.dry_run,
        rows=len(sheet),
        created=len(listed.created),
        updated=len(listed.updated),
        unchanged=len(listed.claims.keys() - listed.created.keys() - listed.updated.keys()),
        skipped=len(sheet) - len(listed.claims),
        related={
            name: ledger.tally()
            for name, ledger in sorted(plan.ledgers.items())
            if ledger is not listed and (ledger.created or ledger.updated)
        },
        extra_columns=[] if kind in _WITHOUT_EXTRA else unrecognised,
        ignored_columns=unrecognised if kind in _WITHOUT_EXTRA else [],
        warnings=problems.listed("warning"),
    )
