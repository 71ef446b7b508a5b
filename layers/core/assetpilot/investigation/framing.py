"""FRAME and QUALIFY. The graph and the audit trail answer these exactly, so neither asks a model."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from assetpilot.domain.causes import common_causes, single_points
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.propagation import Node, node_of
from assetpilot.domain.scenarios import Rules, reach
from assetpilot.investigation.context import PhaseContext
from assetpilot.investigation.findings import Suspect, key_of
from assetpilot.investigation.shapes import MAX_DIRECTIONS, Direction, Directions, FrameInput, Lead, Verdict, Window
from assetpilot.investigation.survey import LOOK_BACK, MAX_SUSPECTS, suspects_of
from assetpilot.store import graph, subgraphs
from assetpilot.store.recent_changes import recent_changes
from assetpilot.store.references import resolve_node
from assetpilot.store.transaction import Transaction

DEFAULT_WINDOW = timedelta(hours=1)
# Of those that explain the alerts best, and of those that changed last.
MOST_BY_GRAPH, MOST_BY_CHANGE = 20, 10
_HINTS = (
    "These changed shortly before or during the alerts. Did a change start them?",
    "Each of these would take down every alerting node. Which failed first?",
    "These explain only some of the alerts. Are there separate faults, or did one spread?",
)


def frame(given: FrameInput, context: PhaseContext) -> Directions:
    now = context.clock.now()
    windows = [lead.window for lead in given.leads if isinstance(lead, Lead) and lead.window]
    window = windows[0] if windows else Window(start=now - DEFAULT_WINDOW, end=now)
    failing: dict[Node, None] = {}
    healthy: dict[Node, None] = {}
    remarks = []
    with context.db.snapshot() as tx:
        for lead in given.leads:
            if node := _node_in(tx, lead):
                (healthy if isinstance(lead, Lead) and lead.healthy else failing)[node] = None
            else:
                remarks.append(printable(lead if isinstance(lead, str) else lead.model_dump_json(), 300))
        if not failing:
            hint = f"No lead names an alerting node of the inventory. The leads: {'; '.join(remarks)}"
            return Directions(directions=[Direction(window=window, hint=hint)])
        suspects, changed = _suspects(tx, list(failing), [node for node in healthy if node not in failing], window)

    groups: list[list[Suspect]] = [[], [], []]
    for suspect in suspects:
        groups[0 if suspect.node in changed else 1 if suspect.explains == suspect.alerts else 2].append(suspect)
    parts = [(hint, group) for hint, group in zip(_HINTS, groups, strict=True) if group]
    hint, largest = max(parts, key=lambda part: len(part[1]))
    if len(largest) > MAX_SUSPECTS // 5 and len(parts) < MAX_DIRECTIONS:
        parts.append((hint, largest[len(largest) // 2 :]))
        del largest[len(largest) // 2 :]
    also = f" Other leads: {'; '.join(remarks)}" if remarks else ""
    return Directions(
        directions=[
            Direction.model_validate(
                {"window": window, "hint": hint + also, "suspects": [s.model_dump() for s in group]}
            )
            for hint, group in parts
        ]
    )


def qualify(given: Directions, context: PhaseContext) -> Verdict:
    for number, direction in enumerate(given.directions, 1):
        if direction.window.start > context.clock.now():
            return Verdict(passed=False, reason=f"The window of direction {number} lies in the future.")
        if not suspects_of(direction, context):
            return Verdict(passed=False, reason=f"Direction {number} has no node and no log group to look at.")
    return Verdict(passed=True, reason="Each direction has a window that has begun, and something to look at.")


def _node_in(tx: Transaction, lead: Lead | str) -> Node | None:
    reference, node_type = (lead, None) if isinstance(lead, str) else (lead.node, lead.node_type)
    if not reference or printable(reference, 500) != reference or not reference.strip():
        return None
    try:
        row = resolve_node(tx, reference.strip(), node_type)
    except AssetPilotError as error:
        if error.code != "not_found":
            raise
        return None
    return node_of(row["type"], row["id"])


def _suspects(
    tx: Transaction, failing: Sequence[Node], healthy: Sequence[Node], window: Window
) -> tuple[list[Suspect], set[Node]]:
    upstream = subgraphs.upstream(tx, [*failing, *healthy])
    needed = list(reach(failing, Rules(upstream).targets))
    changes = recent_changes(tx, needed, window.start - LOOK_BACK, 1, window.end)
    changed = sorted(changes, key=lambda node: changes[node][0]["at"], reverse=True)[:MOST_BY_CHANGE]
    # What changed or alerts is a suspect however far down the graph alone would rank it.
    _, ranked = common_causes(upstream, failing, healthy, partial(subgraphs.downstream, tx), slice(0, 500))
    fits = {each.node: each for each in ranked}
    nodes = list(dict.fromkeys([*failing, *changed, *list(fits)[:MOST_BY_GRAPH]]))[:MAX_SUSPECTS]
    records = graph.describe(tx, nodes)
    suspects = []
    for node in nodes:
        fit = fits.get(node)
        suspects.append(
            Suspect(
                **records[node],
                alerting=node in failing,
                alerts=len(failing),
                explains=len(fit.explains) if fit else int(node in failing),
                contradicts=len(fit.contradicts) if fit else 0,
                impact=fit.impact if fit else 0,
                falls_with=[key_of(each.node) for each in single_points(upstream, node) if each.node in records],
            )
        )
    return suspects, set(changed)
