"""A failure scenario, worked out and described. The tool, the routes and the terminal all show this."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import get_args

from pydantic import BaseModel, Field

from assetpilot.domain.propagation import Cause, Node, Outcome, node_of, propagate, type_of
from assetpilot.domain.records import Criticality, DependencyKind, NodeRef, NodeType, PersonRef
from assetpilot.store import graph
from assetpilot.store.references import resolve_node
from assetpilot.store.transaction import Transaction

MAX_FAILED = 100
DUTIES_NAMED = 3
RANK: dict[Criticality | None, int] = {level: rank for rank, level in enumerate((*get_args(Criticality), None))}


class GraphNode(NodeRef):
    tag: str | None
    criticality: Criticality | None


class Redundancy(BaseModel):
    group: str
    up: int = Field(description="Members that are neither down nor out of service.")
    min_up: int


class Affected(GraphNode):
    depth: int
    via: NodeRef
    redundancy: Redundancy | None = Field(description="Of its groups that lost a member, the worst off.")


class Contact(PersonRef):
    nodes: int = Field(description="How many of the failed and down nodes this person owns or holds.")
    responsible_for: list[str] = Field(description="The most critical of them.")


class Counts(BaseModel):
    services: int
    assets: int
    people: int
    degraded: int


class Impact(BaseModel):
    failed: list[GraphNode]
    counts: Counts
    by_criticality: dict[Criticality, int] = Field(description="The services that are down.")
    truncated: bool = Field(description="The failure spreads beyond max_depth.")
    services: list[Affected]
    assets: list[Affected]
    degraded: list[Affected]
    people: list[Contact]


class NodeId(BaseModel):
    type: NodeType
    id: int


class Edge(BaseModel):
    source: NodeId
    target: NodeId
    kind: DependencyKind
    group: str | None
    min_up: int | None
    carried: bool = Field(description="The source went down because of this edge.")


class ImpactGraph(Impact):
    edges: list[Edge] = Field(description="The dependencies among the failed and listed nodes.")


def resolve_nodes(tx: Transaction, references: Iterable[str], node_type: NodeType | None = None) -> list[Node]:
    rows = (resolve_node(tx, reference, node_type) for reference in references)
    return [node_of(row["type"], row["id"]) for row in rows]


def analyse_with_edges(
    tx: Transaction, failed: Sequence[Node], max_depth: int, limit: int, offset: int = 0
) -> ImpactGraph:
    outcome = propagate(graph.StoredGraph(tx), failed, max_depth)
    impact = describe_outcome(tx, failed, outcome, limit, offset)
    listed = [node_of(each.type, each.id) for each in (*impact.services, *impact.assets, *impact.degraded)]
    edges = []
    for row in graph.edges_between(tx, listed, [*listed, *failed]):
        source, target = row.pop("source"), row.pop("target")
        carried = _carried(outcome, source, target, row["group"])
        edges.append(Edge(source=_node_id(source), target=_node_id(target), carried=carried, **row))
    return ImpactGraph(**dict(impact), edges=edges)


def describe_outcome(tx: Transaction, failed: Sequence[Node], outcome: Outcome, limit: int, offset: int = 0) -> Impact:
    """Counts are exact, but only the nodes that are listed are looked up."""
    criticality = graph.criticalities(tx, [*outcome.down, *outcome.degraded])

    def first(causes: dict[Node, Cause], nodes: Iterable[Node]) -> list[tuple[Node, Cause]]:
        ranked = nsmallest(
            offset + limit, nodes, lambda node: (RANK[criticality.get(node)], causes[node].depth, abs(node))
        )
        return [(node, causes[node]) for node in ranked[offset:]]

    down_services = [node for node in outcome.down if node < 0]
    lists = {
        "services": first(outcome.down, down_services),
        "assets": first(outcome.down, (node for node in outcome.down if node > 0)),
        "degraded": first(outcome.degraded, outcome.degraded),
    }
    mentioned = {each for listed in lists.values() for node, cause in listed for each in (node, cause.via)}
    records = graph.describe(tx, mentioned.union(failed))
    people_count, people = graph.people_to_notify(tx, [*outcome.failed, *outcome.down], offset + limit, DUTIES_NAMED)
    levels = Counter(criticality[node] for node in down_services)
    affected = {
        name: [
            Affected(
                **records[node],
                depth=depth,
                via=NodeRef(**records[via]),
                redundancy=_redundancy(outcome, node),
            )
            for node, (depth, via) in listed
        ]
        for name, listed in lists.items()
    }
    return Impact(
        failed=[GraphNode(**records[node]) for node in dict.fromkeys(failed)],
        counts=Counts(
            services=len(down_services),
            assets=len(outcome.down) - len(down_services),
            people=people_count,
            degraded=len(outcome.degraded),
        ),
        by_criticality={level: levels[level] for level in get_args(Criticality)},
        truncated=outcome.truncated,
        people=[Contact(**person) for person in people[offset:]],
        **affected,
    )


def _redundancy(outcome: Outcome, node: Node) -> Redundancy | None:
    if node not in outcome.weakened:
        return None
    worst = min(outcome.weakened[node].values(), key=lambda group: (len(group.up) - group.min_up, group.name))
    return Redundancy(group=worst.name, up=len(worst.up), min_up=worst.min_up)


def _carried(outcome: Outcome, source: Node, target: Node, group_name: str | None) -> bool:
    if source not in outcome.down:
        return False
    went_earlier = target in outcome.down and outcome.down[target].depth < outcome.down[source].depth
    if not (went_earlier or target in outcome.failed):
        return False
    if group_name is None:
        return True
    group = outcome.weakened[source][group_name]
    return len(group.up) < group.min_up


def _node_id(node: Node) -> NodeId:
    return NodeId(type=type_of(node), id=abs(node))
