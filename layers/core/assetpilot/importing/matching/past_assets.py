"""Finds the assets that a history is about. Some may have left the register before it was moved here."""

from collections.abc import Sequence

from assetpilot.domain.keys import fold
from assetpilot.domain.sentences import option
from assetpilot.importing.headers.words import meanings_of
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading

_ADVICE = "Import the asset first, or add it with " + option("create_missing") + "."


def asset_ids(sheet: Sheet, plan: ImportPlan, names: Sequence[str | None]) -> list[int | None]:
    nodes = Nodes(sheet, plan, names, for_unknown_asset=_ADVICE)
    may_add = not sheet.system and (sheet.options.create_missing or _is_first_of_all(sheet, plan))
    added: dict[str, int] = {}
    ids: list[int | None] = []
    for index, name in enumerate(names):
        if name and may_add and not nodes.knows_asset(name):
            if fold(name) not in added:
                added[fold(name)] = plan.ledger("assets").add({"tag": name, "name": name})["id"]
                sheet.warn(index, "asset", f"{quote(name)} is added as a new asset. If it is gone, retire it.")
            ids.append(added[fold(name)])
        else:
            ids.append(nodes.resolve(index, "asset", name, "asset"))
    return ids


def _is_first_of_all(sheet: Sheet, plan: ImportPlan) -> bool:
    """In an inventory without assets, a tag cannot be a misspelling of one, and a later register will match it."""
    is_history = sheet.kind == "checkouts" or not sheet.title("due_on")
    return is_history and "tag" in meanings_of(sheet.title("asset") or "") and not loading.has_assets(plan.tx)
