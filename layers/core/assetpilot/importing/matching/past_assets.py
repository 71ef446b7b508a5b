"""Finds the assets that a history is about. Some may have left the register before it was moved here."""

from collections.abc import Sequence

from assetpilot.domain.keys import fold
from assetpilot.domain.sentences import option
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet

_ADVICE = "Import the asset first, or add it with " + option("create_missing") + "."


def asset_ids(sheet: Sheet, plan: ImportPlan, names: Sequence[str | None]) -> list[int | None]:
    nodes = Nodes(sheet, plan, names, for_unknown_asset=_ADVICE)
    added: dict[str, int] = {}
    ids: list[int | None] = []
    for index, name in enumerate(names):
        if name and sheet.options.create_missing and not sheet.system and not nodes.knows_asset(name):
            if fold(name) not in added:
                added[fold(name)] = plan.ledger("assets").add({"tag": name, "name": name})["id"]
                sheet.warn(index, "asset", f"{quote(name)} is added as a new asset. If it is gone, retire it.")
            ids.append(added[fold(name)])
        else:
            ids.append(nodes.resolve(index, "asset", name, "asset"))
    return ids
