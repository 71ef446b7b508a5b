"""A failure scenario, worked out and described. The tool, the routes and the terminal all show this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nsmallest
from itertools import groupby
from typing import get_args

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.graph.propagation import Cause, Node, Outcome, node_of, propagate, type_of
from assetpilot.domain.records import (
    Bounded,
    Criticality,
    DependencyKind,
    LocationRef,
    NodeRef,
    NodeType,
    PersonRef,
    is_none,
)
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.assets import in_location
from assetpilot.store.inventory.references import LOCATION, resolve, resolve_node
from assetpilot.store.inventory.responsibility import responsibility_for
from assetpilot.store.inventory.subgraphs import Standing
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.unknowns import NAMED, Unavailable, Unknowns

MAX_FAILED = 100
RANK: dict[Criticality | None, int] = {level: rank for rank, level in enumerate((*get_args(Criticality), None))}


class GraphNode(NodeRef):
    tag: str | None
    criticality: Criticality | None


class Redundancy(BaseModel):
    group: str
    up: int = Field(description="Members that are neither down nor unavailable.")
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


class FailedLocation(LocationRef):
    assets: int = Field(description="How many fail with it. `failed` may list only some.")


class Impact(BaseModel):
    failed: list[GraphNode]
    counts: Counts
    by_criticality: dict[Criticality, int] = Field(description="The services that are down.")
    truncated: bool = Field(description="The failure spreads beyond max_depth, so the counts are too low.")
    services: list[Affected]
    assets: list[Affected]
    degraded: list[Affected]
    people: list[Contact]
    locations: list[FailedLocation] = Field([], exclude_if=lambda given: not given)
    failed_total: int | None = Field(None, description="With locations, all that fail.", exclude_if=is_none)
    unavailable: Bounded[Unavailable] = Field(
        Bounded[Unavailable](total=0, items=[]),
        description="Members of the affected groups that did not count as up, even before the failure.",
        exclude_if=lambda found: not found.total,
    )
    warnings: list[str] = Field([], description="What this answer cannot know. Pass them on.")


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


def resolve_failures(
    tx: Transaction, references: Iterable[str], node_type: NodeType | None = None
) -> tuple[list[Node], list[FailedLocation]]:
    """`location:NAME` stands for every asset in that location and within it."""
    nodes, locations = [], []
    for reference in references:
        prefix, _, name = reference.partition(":")
        try:
            nodes += resolve_nodes(tx, [reference], node_type)
        except AssetPilotError as error:
            if error.code != "not_found" or prefix.strip().lower() != "location" or not name.strip():
                raise
            location = resolve(tx, LOCATION, name.strip())
            nodes += (there := in_location(tx, location["id"]))
            locations.append(FailedLocation(**location, assets=len(there)))
    return list(dict.fromkeys(nodes)), locations


def empty_locations(locations: Iterable[FailedLocation]) -> list[str]:
    return [
        f"No asset is recorded in {each.name}, so what is there is not known." for each in locations if not each.assets
    ]


def analyse_with_edges(
    tx: Transaction,
    failed: Sequence[Node],
    max_depth: int | None,
    limit: int,
    offset: int = 0,
    locations: Sequence[FailedLocation] = (),
    named: int = NAMED,
) -> ImpactGraph:
    stored = graph.StoredGraph(tx)
    outcome = propagate(stored, failed, max_depth)
    failed = failed[offset : offset + limit] if locations else failed
    impact = describe_outcome(tx, failed, outcome, limit, offset, stored.standing, named=named)
    impact.failed_total = len(outcome.failed) if locations else None
    impact.locations = list(locations)
    impact.warnings += empty_locations(locations)
    if outcome.truncated:
        impact.warnings.insert(
            0,
            f"This answer is not complete: it stops at depth {max_depth}, as was asked, and the failure spreads "
            "further. More goes down than is counted, and so may what is only degraded here.",
        )
    listed = [node_of(each.type, each.id) for each in (*impact.services, *impact.assets, *impact.degraded)]
    edges = []
    for row in graph.edges_between(tx, listed, [*listed, *failed]):
        source, target = row.pop("source"), row.pop("target")
        carried = _carried(outcome, source, target, row["group"])
        edges.append(Edge(source=_node_id(source), target=_node_id(target), carried=carried, **row))
    return ImpactGraph(**dict(impact), edges=edges)


def describe_outcome(
    tx: Transaction,
    failed: Sequence[Node],
    outcome: Outcome,
    limit: int,
    offset: int = 0,
    standing: Standing | None = None,
    asked: Collection[Node] | None = None,
    named: int = NAMED,
) -> Impact:
    """Counts are exact, but only listed nodes are looked up. `asked` are those that the question is about."""
    unknowns, lost = Unknowns(tx, standing or Standing(tx), named), outcome.failed.union(outcome.down)
    weakened = [group for groups in outcome.weakened.values() for group in groups.values()]
    away = {member for group in weakened for member in group.unavailable} - lost
    responsibility = responsibility_for(tx, lost, offset + limit, named, excused=outcome.failed)
    warnings = [
        *unknowns.no_dependents(sorted(outcome.failed if asked is None else asked)),
        *unknowns.needing_the_gone(lost | outcome.degraded.keys() | away),
        *unknowns.short(weakened),
        *unknowns.no_owner(responsibility),
    ]
    down_services = [node for node in outcome.down if node < 0]
    criticality = graph.criticalities(tx, [*down_services, *outcome.degraded])

    def first(causes: Mapping[Node, Cause], nodes: Iterable[Node]) -> list[tuple[Node, Cause]]:
        ranked = nsmallest(
            offset + limit, nodes, lambda node: (RANK[criticality.get(node)], causes[node].depth, abs(node))
        )
        return [(node, causes[node]) for node in ranked[offset:]]

    def shallowest(nodes: Iterable[Node]) -> list[Node]:
        """Down nodes of one criticality come in order of depth, so those deeper than a page's last need no ranking."""
        found: list[Node] = []
        for _, same_depth in groupby(nodes, lambda node: outcome.down[node].depth):
            if len(found) >= offset + limit:
                break
            found += same_depth
        return found

    by_level: dict[Criticality, list[Node]] = {level: [] for level in get_args(Criticality)}
    for node in down_services:
        by_level[criticality[node]].append(node)
    lists = {
        "services": first(outcome.down, [node for nodes in by_level.values() for node in shallowest(nodes)]),
        "assets": first(outcome.down, shallowest(node for node in outcome.down if node > 0)),
        "degraded": first(outcome.degraded, outcome.degraded),
    }
    mentioned = {each for listed in lists.values() for node, cause in listed for each in (node, cause.via)}
    records = graph.describe(tx, mentioned.union(failed))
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
            people=responsibility.people["total"],
            degraded=len(outcome.degraded),
        ),
        by_criticality={level: len(nodes) for level, nodes in by_level.items()},
        truncated=outcome.truncated,
        people=[Contact(**person) for person in responsibility.people["items"][offset:]],
        unavailable=Bounded[Unavailable](
            total=len(away), items=unknowns.unavailable(sorted(away)[offset:][:limit], weakened)
        ),
        warnings=warnings,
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
