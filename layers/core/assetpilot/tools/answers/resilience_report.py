"""Where many services are weak. The tool and the route both show this."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.graph.causes import impact_sizes
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.resilience import Shared, Survey
from assetpilot.domain.graph.scenarios import reach
from assetpilot.domain.records import Bounded, Criticality
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.inventory.responsibility import unowned_services
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.impact_report import GraphNode, NodeId
from assetpilot.tools.answers.result_size import Page, more
from assetpilot.tools.answers.unknowns import Unknowns
from assetpilot.tools.answers.weak_point_reasons import reasons_for

NAMED = 5


class WeakPoint(GraphNode):
    takes_down: Bounded[str] = Field(description="Of the services covered.")
    impact: int = Field(description="How many other nodes it takes down in all.")
    why: str = Field(description="How it takes down the first of those services.")


class GroupOf(BaseModel):
    node: str
    source: NodeId = Field(description="Which record `node` is.")
    group: str
    serves: Bounded[str] = Field(description="The services covered that are this node, or rest on it.")


class ThinGroup(GroupOf):
    up: int
    min_up: int
    unavailable: list[str] = Field(description="Why the others do not count as up.")


class Common(BaseModel):
    type: Literal["asset", "service", "location"]
    name: str
    reference: str = Field(description="How `impact_analysis` takes it.")
    members: Bounded[str] = Field(description="Those that fail with it.")
    defeats: bool = Field(description="Too few would be left.")


class SharedFate(GroupOf):
    shares: Bounded[Common] = Field(description="Hosts, switches, power feeds and places that several members need.")


class Resilience(Page):
    services: Bounded[str] = Field(description="Those that are covered.")
    single_points: Bounded[WeakPoint]
    short_groups: Bounded[ThinGroup] = Field(description="With fewer members up than they need.")
    groups_without_spare: Bounded[ThinGroup]
    shared: Bounded[SharedFate]
    without_owner: Bounded[str]
    without_dependencies: Bounded[str] = Field(description="Nothing is known of these, which is not to say safe.")
    warnings: list[str]


def resilience_of(tx: Transaction, criticality: Criticality, limit: int, offset: int, named: int = NAMED) -> Resilience:
    services, standing = graph.services_from(tx, criticality), subgraphs.Standing(tx)
    upstream, unknowns = subgraphs.upstream(tx, services, standing), Unknowns(tx, standing, named)
    survey = Survey(upstream, services, standing.gone)
    records, places = graph.describe(tx, survey.nodes), graph.places_of(tx, survey.nodes)
    needed_by: dict[Node, list[Node]] = {}
    for source, targets in upstream.needs.items():
        for target in targets:
            needed_by.setdefault(target, []).append(source)

    def page(items: list[Any], show: Any) -> Any:
        return {"total": len(items), "items": list(map(show, items[offset:][:limit]))}

    def name(node: Node) -> str:
        return str(records[node]["name"])

    def tag_or_name(node: Node) -> str:
        return str(records[node]["tag"] or name(node))

    def names(nodes: list[Node]) -> Any:
        return {"total": len(nodes), "items": list(map(name, nodes[:named]))}

    def group_of(source: Node, group: str) -> dict[str, Any]:
        above = reach([source], needed_by)
        serves = names([service for service in services if service in above])
        return {"node": name(source), "source": NodeId(**records[source]), "group": group, "serves": serves}

    def thin(group: Any) -> ThinGroup:
        reasons = [each.reason for each in unknowns.unavailable(sorted(group.unavailable)[:named])]
        if (rest := len(group.unavailable) - len(reasons)) > 0:
            reasons.append(f"{rest:,} more")
        return ThinGroup(
            **group_of(group.source, group.name), up=len(group.up), min_up=group.min_up, unavailable=reasons
        )

    fates: dict[tuple[Node, str], list[tuple[Shared, Any, str]]] = {}
    for each in sorted(survey.shared, key=lambda each: (survey.nodes[each.cause], abs(each.cause))):
        fates.setdefault(each.group[:2], []).append((each, records[each.cause]["type"], name(each.cause)))
    for each in survey.in_places([place["assets"] for place in places]):
        fates.setdefault(each.group[:2], []).append((each, "location", places[each.cause]["name"]))

    def fate(key: tuple[Node, str]) -> SharedFate:
        # The nearest of each sort, so that a long chain of switches does not hide the rack.
        found = sorted(fates[key], key=lambda each: not each[0].defeats)
        shown = [each for each in found if each[1] != "location"][:named] + [
            each for each in found if each[1] == "location"
        ][: max(named // 2, 1)]
        shares = [
            Common(
                type=sort,
                name=called,
                reference=f"{sort}:{called if sort == 'location' else tag_or_name(each.cause)}",
                members=names(each.members),
                defeats=each.defeats,
            )
            for each, sort, called in shown
        ]
        return SharedFate(**group_of(*key), shares=Bounded[Common](total=len(found), items=shares))

    impact = impact_sizes(subgraphs.downstream(tx, survey.takes, standing), list(survey.takes))
    points = sorted(survey.takes, key=lambda node: (-len(survey.takes[node]), -impact[node], abs(node), node))
    listed_points = points[offset:][:limit]
    pairs = [(survey.takes[node][0], node) for node in listed_points]
    why = dict(zip(listed_points, reasons_for(tx, upstream, pairs), strict=True))
    groups = list(upstream.groups_of(survey.nodes))
    lists = {
        "services": page(services, name),
        "single_points": page(
            points,
            lambda node: WeakPoint(
                **records[node], takes_down=names(survey.takes[node]), impact=impact[node], why=why[node]
            ),
        ),
        "short_groups": page([group for group in groups if len(group.up) < group.min_up], thin),
        "groups_without_spare": page([group for group in groups if len(group.up) == group.min_up], thin),
        "shared": page(
            sorted(fates, key=lambda key: (not any(each[0].defeats for each in fates[key]), survey.nodes[key[0]])), fate
        ),
        "without_owner": page(unowned_services(tx, services, len(services) + 1)["items"], lambda row: row["name"]),
        "without_dependencies": page([node for node in services if node not in upstream.needs], name),
    }
    placed = {asset for place in places for asset in place["assets"]}
    nowhere = [node for node in survey.nodes if node > 0 and node not in placed and node not in standing.gone]
    warnings = []
    if not services:
        warnings.append(f"No service is at least {criticality}, so nothing was looked at.")
    if nowhere:
        warnings.append(f"No location is recorded for {unknowns.names(nowhere)}, so a shared rack may go unseen.")
    rest = more(offset, **{each: Bounded[Any](**listed) for each, listed in lists.items()})
    return Resilience(**lists, warnings=warnings + unknowns.needing_the_gone(survey.nodes), more=rest)
