"""Why a node is a single point of failure of another, in a sentence."""

from collections.abc import Sequence

from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.reasons import Paths, Step
from assetpilot.domain.graph.scenarios import Subgraph
from assetpilot.domain.wording import count, listing
from assetpilot.store.inventory import graph
from assetpilot.store.transaction import Transaction

STEPS_TOLD = 5
NAMED = 3


def reasons_for(tx: Transaction, upstream: Subgraph, pairs: Sequence[tuple[Node, Node]]) -> list[str]:
    """For each node and one of its single points of failure."""
    paths = {node: Paths(upstream, node) for node in {node for node, _ in pairs}}
    told = [_worth_telling(paths[node].to(point)) for node, point in pairs]
    mentioned = {node for pair in pairs for node in pair}
    for step in (step for steps in told for step in steps.values()):
        mentioned.update(step.targets[:NAMED], sorted(step.group.unavailable)[:NAMED] if step.group else ())
    names = {node: record["name"] for node, record in graph.describe(tx, mentioned).items()}
    return [_sentence(node, point, steps, names) for (node, point), steps in zip(pairs, told, strict=True)]


def _worth_telling(steps: list[Step]) -> dict[int, Step]:
    """By their places. Of a long path: its ends and its first group, each with the step that names its source."""
    if len(steps) <= STEPS_TOLD:
        return dict(enumerate(steps))
    group = next((place for place, step in enumerate(steps) if step.group), 1)
    return {place: steps[place] for place in sorted({0, max(group - 1, 0), group, len(steps) - 2, len(steps) - 1})}


def _sentence(node: Node, point: Node, steps: dict[int, Step], names: dict[Node, str]) -> str:
    clauses, previous = [], -1
    for place, step in steps.items():
        if skipped := place - previous - 1:
            clauses.append(f"through {count(skipped, 'other')} needs {names[step.targets[0]]}")
        else:
            clauses.append(_clause(step, point, names))
        previous = place
    return f"{names[node]} {', which '.join(clauses)}."


def _clause(step: Step, point: Node, names: dict[Node, str]) -> str:
    targets, group = listing([names[each] for each in step.targets[:NAMED]], len(step.targets)), step.group
    if group is None:
        return f"needs {targets}"
    without = ""
    if group.unavailable:
        away = [names[each] for each in sorted(group.unavailable)[:NAMED]]
        without = f", with {listing(away, len(group.unavailable))} unavailable"
    if len(step.targets) == 1:
        return f'needs {targets} (its group "{group.name}" has no spare{without})'
    quorum = f'{group.min_up} of the {group.size} in its group "{group.name}"'
    return f"needs {quorum}{without}, and {targets} fail with {names[point]}"
