"""A list of services, which may also be a catalog or the nodes of a graph."""

from assetpilot.domain.kinds import BY_NAME
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.catalog import is_catalog, plan_catalog
from assetpilot.importing.planning.declared import Columns, plan_declared
from assetpilot.importing.reading.compose import PROJECT
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import aliases


def plan_services(sheet: Sheet, plan: ImportPlan) -> Ledger:
    if sheet.system:
        return _plan_graph_nodes(sheet, plan)
    return plan_catalog(sheet, plan) if is_catalog(sheet) else plan_declared(BY_NAME["services"], sheet, plan)


def _plan_graph_nodes(sheet: Sheet, plan: ImportPlan) -> Ledger:
    """Those of a Compose file, a GraphML drawing and the like, whose names may mean something here already."""

    def not_services(columns: Columns, register: Register) -> set[int]:
        names = columns["name"]
        for index, name in enumerate(names):
            project, known = sheet.extra(index).get(PROJECT), register.find(name)
            if known and project and (other := known["extra"].get(PROJECT, project)) != project:
                advice = "Rename one of the two services, or they would be taken for one."
                sheet.error(
                    index, "name", f"{quote(name)} is a service of the project {quote(other)} already. {advice}"
                )
        if sheet.system != "graphml":
            return set()
        assets = aliases.index_for(plan.tx, "assets", filter(None, names))
        return {index for index, name in enumerate(names) if assets.named(name) and not register.find(name)}

    return plan_declared(BY_NAME["services"], sheet, plan, not_services)
