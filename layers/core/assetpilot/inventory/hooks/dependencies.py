from collections.abc import Iterable, Sequence
from functools import cache, partial

from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import editing, loading
from assetpilot.store.inventory.references import assets_by_tag, resolve_node


def _find_ends(context: WriteContext, edits: Sequence[Edit]) -> None:
    references = [edit.given[end] for edit in edits if not edit.current for end in ("source", "target")]
    tagged = assets_by_tag(context.tx, references)
    # Exact tags are looked up all at once. One that is also a service's name goes the long way, and is ambiguous.
    if tagged:
        for service in loading.everything(context.tx, "services"):
            tagged.pop(service["name"], None)
    find = cache(partial(resolve_node, context.tx))
    for edit in edits:
        if not edit.given.get("group", True):
            edit.columns.setdefault("min_up", None)
        if edit.current:
            continue
        for end in ("source", "target"):
            reference, node_type = edit.given[end], edit.given.get(f"{end}_type")
            is_tag = reference in tagged and node_type != "service"
            node = {"type": "asset", "id": tagged[reference]} if is_tag else find(reference, node_type)
            edit.columns[f"{end}_{node['type']}_id"] = node["id"]


def _share_minimum(context: WriteContext, edits: Sequence[Edit]) -> Iterable[str]:
    if ids := [edit.id for edit in edits if "min_up" in edit.given]:
        editing.set_group_minimum(context.tx, *ids)
    return ()


# A change to one edge may be a change to its whole group.
HOOKS = Hooks(lock=editing.lock_groups, prepare=_find_ends, finish=_share_minimum)
