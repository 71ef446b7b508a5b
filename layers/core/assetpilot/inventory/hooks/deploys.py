from collections.abc import Sequence
from functools import cache, partial

from assetpilot.domain.graph.propagation import node_of
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.inventory.hooks.moments import settle_moment
from assetpilot.store.inventory.references import resolve_node


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    find = cache(partial(resolve_node, context.tx))
    for edit in edits:
        settle_moment(context, edit, "deployed_at")
        if edit.changes("node"):
            node = find(edit["node"])
            edit.columns |= {"node": node.get("tag") or node["name"], "graph_node": node_of(node["type"], node["id"])}


HOOKS = Hooks(prepare=_prepare)
