"""Which planner reads which kind of table."""

from collections.abc import Callable
from functools import partial

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.importing.options import FILE_KINDS, Kind
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.planning.assets import plan_assets
from assetpilot.importing.planning.catalog import is_catalog, plan_catalog
from assetpilot.importing.planning.declared import plan_declared
from assetpilot.importing.planning.dependencies import plan_dependencies
from assetpilot.importing.planning.graph_nodes import plan_graph_services
from assetpilot.importing.planning.licences import plan_licences, plan_seats
from assetpilot.importing.planning.maintenance import plan_maintenance
from assetpilot.importing.planning.people import plan_people
from assetpilot.importing.planning.stock import plan_stock
from assetpilot.importing.understanding.sheet import Sheet

# For the kinds that are more than their declarations. Each gives the ledger of the records that the file lists.
_PLANNERS: dict[Kind, Callable[[Sheet, Plan], Ledger]] = {
    "assets": plan_assets,
    "people": plan_people,
    "dependencies": plan_dependencies,
    "maintenance": plan_maintenance,
    "licences": plan_licences,
    "licence_seats": plan_seats,
    "stock": plan_stock,
}


def plan_sheet(kind: Kind, sheet: Sheet, plan: Plan) -> Ledger:
    planner = _PLANNERS.get(kind) or partial(plan_declared, FILE_KINDS[kind])
    if kind == "services" and (is_catalog(sheet) or sheet.system):
        planner = plan_graph_services if sheet.system else plan_catalog
    listed = planner(sheet, plan)
    _check_invariants(sheet, listed)
    return listed


def _check_invariants(sheet: Sheet, listed: Ledger) -> None:
    """The database would refuse these too, but the whole file with them, and could not name the row."""
    for invariant in BY_TABLE[listed.table].invariants:
        if not invariant.is_broken_by:
            continue
        for record_id, row in (listed.created | listed.updated).items():
            index = listed.claims.get(record_id)
            if index is not None and not sheet.is_faulty(index) and invariant.is_broken_by(row):
                sheet.error(index, invariant.field, invariant.message or "")
