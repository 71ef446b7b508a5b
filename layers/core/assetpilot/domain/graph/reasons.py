"""How a single point of failure takes a node down."""

from typing import NamedTuple

from assetpilot.domain.graph.propagation import Group, Node, Outcome, propagate
from assetpilot.domain.graph.scenarios import Subgraph


class Step(NamedTuple):
    """The source goes down with the targets. Without a group there is one, which it needs outright."""

    source: Node
    targets: list[Node]
    group: Group | None = None


class Paths:
    """From one node to its single points of failure."""

    def __init__(self, upstream: Subgraph, node: Node) -> None:
        self._graph, self._node = upstream, node
        self._required_by = {node: node}
        queue = [node]
        for source in queue:
            for target in sorted(upstream.required.get(source, ())):
                if target not in self._required_by:
                    self._required_by[target] = source
                    queue.append(target)

    def to(self, point: Node) -> list[Step]:
        """It ends at the point, or at a group of which the point takes several members."""
        return self._outright(point) if point in self._required_by else self._through_groups(point)

    def _outright(self, point: Node) -> list[Step]:
        steps = []
        while point != self._node:
            steps.append(Step(self._required_by[point], [point]))
            point = self._required_by[point]
        return steps[::-1]

    def _through_groups(self, point: Node) -> list[Step]:
        outcome, steps, source = propagate(self._graph, [point]), [], self._node
        while source != point:
            steps.append(step := self._step(outcome, source))
            if len(step.targets) > 1:
                break
            source = step.targets[0]
        return steps

    def _step(self, outcome: Outcome, source: Node) -> Step:
        via = outcome.down[source].via
        if via not in self._graph.required.get(source, ()):
            for alternatives in self._graph.groups_by_source[source]:
                group = outcome.weakened[source].get(alternatives.name)
                if group and len(group.up) < group.min_up and via in alternatives.members:
                    lost = set(alternatives.members) - group.up - group.unavailable
                    return Step(source, sorted(lost, key=abs) if len(lost) > 1 else [via], group)
        return Step(source, [via])
