"""Failure propagation. Each node goes down once, so the cost is linear in the edges reached."""

from collections.abc import Collection, Iterable, Iterator, KeysView, Mapping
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
        """(source, target, group name) of the edges that end at one of the targets.

        Of a source's ungrouped edges, only the one to the least target is needed.
        """

    def groups_of(self, sources: Collection[Node]) -> Iterable[Group]:
        """Every group of the sources, as it stands before anything fails."""


class Cause(NamedTuple):
    depth: int
    via: Node


class Causes(Mapping[Node, Cause]):
    """In order of depth. A cause is made when it is asked for, since few of a large failure's are."""

    def __init__(self) -> None:
        self._vias: dict[Node, Node] = {}
        self._depths: dict[Node, int] = {}

    def add_round(self, depth: int, vias: dict[Node, Node]) -> None:
        self._vias |= vias
        self._depths |= dict.fromkeys(vias, depth)

    def discard(self, node: Node) -> None:
        self._vias.pop(node, None)

    def keys(self) -> KeysView[Node]:
        return self._vias.keys()

    def __getitem__(self, node: Node) -> Cause:
        return Cause(via=self._vias[node], depth=self._depths[node])

    def __contains__(self, node: object) -> bool:
        return node in self._vias

    def __iter__(self) -> Iterator[Node]:
        return iter(self._vias)

    def __len__(self) -> int:
        return len(self._vias)


@dataclass
class Outcome:
    failed: frozenset[Node]
    down: Causes = field(default_factory=Causes)
    degraded: dict[Node, Cause] = field(default_factory=dict)
    weakened: dict[Node, dict[str, Group]] = field(default_factory=dict)
    """Each node's groups that had lost a member by the time that it went down, or by the end."""
    truncated: bool = False


def propagate(graph: Graph, failed: Iterable[Node], max_depth: int | None = None) -> Outcome:
    outcome = Outcome(frozenset(failed))
    down = outcome.down.keys()
    groups: dict[Node, dict[str, Group]] = {}
    frontier: Collection[Node] = outcome.failed
    depth = 0
    while frontier:
        depth += 1
        falling: dict[Node, Node] = {}
        grouped: list[tuple[Node, Node, str]] = []
        for source, target, name in graph.edges_into(frontier):
            if source in down or source in outcome.failed:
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
        outcome.down.add_round(depth, falling)
        for node in outcome.degraded.keys() & falling.keys():
            del outcome.degraded[node]
        frontier = falling.keys()
    return outcome
