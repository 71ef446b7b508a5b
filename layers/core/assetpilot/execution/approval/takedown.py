"""What a write's retirements and removals take down, all together.

It is worked out twice: on the dependencies as the write leaves them, and as they were. What goes down only on the
second has had its dependencies changed by the same write, and nothing tells whether it really does without.
"""

from collections.abc import Collection, Iterable, Sequence

from assetpilot.domain.changes import NAME_LENGTH, Change
from assetpilot.domain.errors import printable
from assetpilot.domain.graph.propagation import Node, Outcome, propagate
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.wording import count, listing
from assetpilot.domain.writes import PlannedCall, Takedown, changes_in
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.subgraphs import downstream
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.impact_report import RANK

MOST_NAMED, FEW_NAMED = 10, 3
# This lets a sentence fit one line of a message in Slack.
NAMES_LENGTH = 200


def afterwards(tx: Transaction, calls: Sequence[PlannedCall]) -> Outcome:
    """Call this while the calls' changes stand."""
    changes = changes_in(calls)
    outcome = _fail(tx, _taken_out(changes))
    # A new record has another id at each try, and was not up before.
    for node in (_node(change) for change in changes if change.action == "create"):
        outcome.down.discard(node)
        outcome.degraded.pop(node, None)
    return outcome


def exceeds(outcome: Outcome, shown: Takedown | None) -> bool:
    """Something goes down of which the approver was not told."""
    return not outcome.down.keys() <= set(shown.down if shown else ())


def takedown(tx: Transaction, calls: Sequence[PlannedCall], after: Outcome) -> Takedown | None:
    """Call this once the changes are rolled back. None if they cannot bear on what is up."""
    changes = changes_in(calls)
    added = {_node(change) for change in changes if change.action == "create"}
    before = _fail(tx, after.failed - added)
    in_doubt = before.down.keys() - after.down.keys()
    degraded = (after.degraded.keys() | before.degraded.keys()) - after.down.keys() - in_doubt
    lonely = graph.without_dependents(tx, before.failed) if before.failed else []
    services = sum(node < 0 for node in after.down)

    effects, unknown = [], []
    if after.down:
        causes = {cause.via for cause in after.down.values()} & before.failed
        effects.append(f"This takes down {_counted(after.down)}: {_names(tx, after.down)}.")
        if causes:
            effects.append(f"They go down for lack of {_names(tx, _with_alternatives(causes, after) - added)}.")
    elif len(lonely) < len(before.failed) and not in_doubt:
        effects.append("By the recorded dependencies, nothing else goes down.")
    if degraded:
        effects.append(f"{_counted(degraded)} will stay up with less redundancy: {_names(tx, degraded)}.")
    if in_doubt:
        unknown.append(
            f"{_counted(in_doubt)} may go down, as only dependencies that this also changes say otherwise: "
            f"{_names(tx, in_doubt)}."
        )
    if lonely:
        them = "it" if len(lonely) == 1 else "them"
        names = _names(tx, lonely, FEW_NAMED)
        unknown.append(f"No dependents are recorded for {names}, so what needs {them} is not known.")
    if cut := sum(change.entity == "dependencies" and change.action == "delete" for change in changes):
        unknown.append(
            f"Removing {count(cut, 'dependency', 'dependencies')} switches nothing off, but no later analysis will "
            "see a need that is still real."
        )
    if any(change.harm == "unknown" for change in changes):
        unknown.append("Some of its changes cannot be shown beforehand, so what they retire or take down is not known.")
    if not effects and not unknown:
        return None
    return Takedown(
        services=services,
        assets=len(after.down) - services,
        effects=effects,
        unknown=unknown,
        down=sorted(after.down),
    )


def _node(change: Change) -> Node:
    """0 for a record that is not in the graph."""
    return kind_of(change.entity).node_sign * (change.record_id or 0)


def _taken_out(changes: Iterable[Change]) -> set[Node]:
    out, merged = set(), set()
    for change in changes:
        if change.takes_out:
            out.add(_node(change))
        elif "status" in change.after:  # A later call has put it back.
            out.discard(_node(change))
        elif change.entity == "merges" and change.action == "create":  # It lives on as the record that is kept.
            merged.add(kind_of(change.after["entity"]).node_sign * change.after["dropped_record"])
    return out - merged


def _fail(tx: Transaction, nodes: Collection[Node]) -> Outcome:
    return propagate(downstream(tx, nodes), nodes) if nodes else Outcome(frozenset())


def _with_alternatives(causes: set[Node], outcome: Outcome) -> set[Node]:
    """A group fails for lack of all of its lost members, though only one is noted as the cause."""
    groups = (group for node in outcome.down for group in outcome.weakened.get(node, {}).values())
    lost = {member for group in groups if len(group.up) < group.min_up for member in group.unavailable}
    return causes | (lost & outcome.failed)


def _counted(nodes: Collection[Node]) -> str:
    services = sum(node < 0 for node in nodes)
    numbers = {"service": services, "asset": len(nodes) - services}
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)


def _names(tx: Transaction, nodes: Collection[Node], most: int = MOST_NAMED) -> str:
    """The most critical first."""
    criticality = graph.criticalities(tx, nodes)
    first = sorted(nodes, key=lambda node: (RANK[criticality.get(node)], abs(node)))[:most]
    records = graph.describe(tx, first)
    names: list[str] = []
    for node in first:
        name, aside = records[node]["name"], records[node]["criticality"] or records[node]["tag"]
        told = printable(name if name == aside else f"{name} ({aside})", NAME_LENGTH)
        if sum(map(len, names)) + len(told) > NAMES_LENGTH:
            break
        names.append(told)
    return listing(names, len(nodes), most)
