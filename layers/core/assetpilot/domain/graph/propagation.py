"""Failure propagation. Each node goes down once, so the cost is linear in the edges reached."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from assetpilot.domain.records import NodeType

Node = int
"""An asset's id, or a service's id negated: one integer keeps large graphs small and quick."""


def node_of(node_type: NodeType, record_id: int) -> Node:
    return record_id if node_type == "asset" else -record_id


def type_of(node: Node) -> NodeType:
    return "asset" if node > 0 else "service"


@dataclass
class Group:
    """A node's alternatives. `up` holds the members that are neither unavailable nor down."""

    source: Node
    name: str
    min_up: int
    up: set[Node]
    unavailable: frozenset[Node] = frozenset()
    size: int = 0


class Graph(Protocol):
    """Dependencies, fetched for many nodes at a time."""

    def edges_into(self, targets: Collection[Node]) -> Iterable[tuple[Node, Node, str | None]]:
        """(source, target, group name) of every edge that ends at one of the targets."""

    def groups_of(self, sources: Collection[Node]) -> Iterable[Group]:
        """Every group of the sources, as it stands before anything fails."""


class Cause(NamedTuple):
    depth: int
    via: Node


@dataclass
class Outcome:
    failed: frozenset[Node]
    down: dict[Node, Cause] = field(default_factory=dict)
    """In order of depth."""
    degraded: dict[Node, Cause] = field(default_factory=dict)
    weakened: dict[Node, dict[str, Group]] = field(default_factory=dict)
    """Each node's groups that had lost a member by the time that it went down, or by the end."""
    truncated: bool = False


def propagate(graph: Graph, failed: Iterable[Node], max_depth: int | None = None) -> Outcome:
    outcome = Outcome(frozenset(failed))
    gone = set(outcome.failed)
    groups: dict[Node, dict[str, Group]] = {}
    frontier: Collection[Node] = outcome.failed
    depth = 0
    while frontier:
        depth += 1
        falling: dict[Node, Node] = {}
        grouped: list[tuple[Node, Node, str]] = []
        for source, target, name in graph.edges_into(frontier):
            if source in gone:
                continue
            if name is not None:
                grouped.append((source, target, name))
            elif target <= falling.get(source, target):  # The least cause, whatever order edges come in.
                falling[source] = target

        if unseen := {source for source, _, _ in grouped if source not in groups}:
            for group in graph.groups_of(unseen):
                groups.setdefault(group.source, {})[group.name] = group
        for source, target, name in grouped:
            groups[source][name].up.discard(target)
        for source, target, name in sorted(grouped):
            group = outcome.weakened.setdefault(source, {})[name] = groups[source][name]
            outcome.degraded.setdefault(source, Cause(depth, target))
            if len(group.up) < group.min_up:
                falling.setdefault(source, target)

        if max_depth is not None and depth > max_depth:
            outcome.truncated = bool(falling)
            break
        causes = {via: Cause(depth, via) for via in set(falling.values())}
        outcome.down.update(zip(falling, map(causes.__getitem__, falling.values()), strict=True))
        for node in outcome.degraded.keys() & falling.keys():
            del outcome.degraded[node]
        gone.update(falling)
        frontier = falling.keys()
    return outcome
