from collections.abc import Iterable, Sequence
from functools import cache, partial

from assetpilot.domain.graph.propagation import Node
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import editing, graph, groups, loading
from assetpilot.store.inventory.references import assets_by_tag, resolve_node
from assetpilot.store.transaction import Row


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    _find_ends(context, edits)
    members = [edit for edit in edits if edit["group_name"]]
    _take_over_required(context, [edit for edit in members if not edit.current])
    _settle_quorums(context, [edit for edit in members if edit.changes("group_name") or "min_up" in edit.given])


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


def _end(edit: Edit, end: str) -> Node:
    return int(edit[f"{end}_asset_id"] or -edit[f"{end}_service_id"])


def _ends(edit: Edit) -> tuple[Node, Node]:
    return _end(edit, "source"), _end(edit, "target")


def _is_asked_as_new(edit: Edit) -> bool:
    return "source" in edit.given


def _take_over_required(context: WriteContext, new_members: Sequence[Edit]) -> None:
    """What was required joins the group. Left beside it, it would keep the group from protecting anything."""
    required = groups.required_between(context.tx, [_ends(edit) for edit in new_members]) if new_members else {}
    for edit in new_members:
        if row := required.pop(_ends(edit), None):
            edit.current, edit.id = row, row["id"]


def _settle_quorums(context: WriteContext, edits: Sequence[Edit]) -> None:
    """Gives all the members of each group one number."""
    by_group: dict[tuple[Node, str], list[Edit]] = {}
    for edit in edits:
        by_group.setdefault((_end(edit, "source"), edit["group_name"].lower()), []).append(edit)
    if not by_group:
        return
    stored = groups.members_of(context.tx, [(source, own[0]["group_name"]) for (source, _), own in by_group.items()])
    edited = {edit.id for edit in edits}
    others: dict[int, Row] = {}
    for own, members in zip(by_group.values(), stored, strict=True):
        quorum = _quorum(own, members)
        for edit in own:
            edit.columns["min_up"] = quorum
        others |= {
            row["id"]: {"min_up": quorum} for row in members if row["id"] not in edited and row["min_up"] != quorum
        }
    editing.update_all(context.tx, "dependencies", others)


def _quorum(edits: Sequence[Edit], members: Sequence[Row]) -> int | None:
    """The largest that is given, or else the group's own. A group that only has a new name keeps its number."""
    standing = _largest(member["min_up"] for member in members)
    given = _largest(edit.given.get("min_up") for edit in edits)
    if given and standing and given < standing and all(map(_is_asked_as_new, edits)):
        problem = (
            f'The group "{members[0]["group_name"]}" needs {standing} up, and adding a member does not lower that. '
            "Leave it out, or change the group."
        )
        raise edits[0].refusal("invalid_input", problem, "min_up")
    if given or any("min_up" in edit.given and not edit.changes("group_name") for edit in edits):
        return given
    return standing if members else _largest(edit["min_up"] for edit in edits)


def _largest(numbers: Iterable[int | None]) -> int | None:
    return max(filter(None, numbers), default=None)


def _tell_of_required(context: WriteContext, edits: Sequence[Edit]) -> Iterable[str]:
    moved = [edit for edit in edits if edit.current and _is_asked_as_new(edit)]
    both = groups.unprotected(context.tx, [edit.id for edit in edits])
    pairs = [*map(_ends, moved), *((row["source"], row["target"]) for row in both)]
    if not pairs:
        return
    records = graph.describe(context.tx, {node for pair in pairs for node in pair})
    for edit in moved:
        source, target = (records[node]["name"] for node in _ends(edit))
        yield f'{source} no longer needs {target} outright: it has joined the group "{edit["group_name"]}".'
    for row in both:
        source, target = records[row["source"]]["name"], records[row["target"]]["name"]
        yield f'{source} also needs {target} outright, so the group "{row["group_name"]}" does not stand in for it.'


# A change to one edge may be a change to its whole group.
HOOKS = Hooks(lock=editing.lock_groups, prepare=_prepare, finish=_tell_of_required)
