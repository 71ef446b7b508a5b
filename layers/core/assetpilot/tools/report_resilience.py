from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE
from assetpilot.domain.graph.causes import impact_sizes
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.resilience import Shared, Survey
from assetpilot.domain.records import Bounded, Criticality
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.tools.answers.impact_report import GraphNode
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.answers.unknowns import Unknowns
from assetpilot.tools.contract import Effect, ToolContext, tool

NAMED = 5


class Scope(Paged):
    criticality: Criticality = Field("critical", description="Cover the services that are at least this critical.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 10


class WeakPoint(GraphNode):
    takes_down: Bounded[str] = Field(description="Of the services covered.")
    impact: int = Field(description="How many other nodes it takes down in all.")


class ThinGroup(BaseModel):
    node: str
    group: str
    up: int
    min_up: int
    unavailable: list[str] = Field(description="Why the others do not count as up.")


class Common(BaseModel):
    type: Literal["asset", "service", "location"]
    name: str
    members: Bounded[str] = Field(description="Those that fail with it.")
    defeats: bool = Field(description="Too few would be left.")


class SharedFate(BaseModel):
    node: str
    group: str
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


@tool(title="Report on resilience", effect=Effect.READ, toolset="causes", timeout=25)
def report_resilience(request: Scope, context: ToolContext) -> Resilience:
    """Where all critical services are weak: single points of failure ranked by what they take down, groups that are
    short or have no spare, alternatives that share a host, a rack or a power feed, and services with no owner or no
    recorded dependency.
    """
    tx, limit = context.tx, context.limit(request.limit)
    services, standing = graph.services_from(tx, request.criticality), subgraphs.Standing(tx)
    upstream, unknowns = subgraphs.upstream(tx, services, standing), Unknowns(tx, standing)
    survey = Survey(upstream, services, standing.gone)
    records, places = graph.describe(tx, survey.nodes), graph.places_of(tx, survey.nodes)

    def page(items: list[Any], show: Any) -> Any:
        return {"total": len(items), "items": list(map(show, items[request.offset :][:limit]))}

    def name(node: Node) -> str:
        return str(records[node]["name"])

    def names(nodes: list[Node]) -> Any:
        return {"total": len(nodes), "items": list(map(name, nodes[:NAMED]))}

    def thin(group: Any) -> ThinGroup:
        reasons = [each.reason for each in unknowns.unavailable(sorted(group.unavailable)[:NAMED])]
        return ThinGroup(
            node=name(group.source), group=group.name, up=len(group.up), min_up=group.min_up, unavailable=reasons
        )

    fates: dict[tuple[Node, str], list[tuple[Shared, Any, str]]] = {}
    for each in sorted(survey.shared, key=lambda each: (survey.nodes[each.cause], abs(each.cause))):
        fates.setdefault(each.group[:2], []).append((each, records[each.cause]["type"], name(each.cause)))
    for each in survey.in_places([place["assets"] for place in places]):
        fates.setdefault(each.group[:2], []).append((each, "location", places[each.cause]["name"]))

    def fate(key: tuple[Node, str]) -> SharedFate:
        # The nearest of each sort, so that a long chain of switches does not hide the rack.
        found = sorted(fates[key], key=lambda each: not each[0].defeats)
        shown = [each for each in found if each[1] != "location"][:NAMED] + [
            each for each in found if each[1] == "location"
        ][:2]
        shares = [
            Common(type=sort, name=called, members=names(each.members), defeats=each.defeats)
            for each, sort, called in shown
        ]
        return SharedFate(node=name(key[0]), group=key[1], shares=Bounded[Common](total=len(found), items=shares))

    impact = impact_sizes(subgraphs.downstream(tx, survey.takes, standing), list(survey.takes))
    points = sorted(survey.takes, key=lambda node: (-len(survey.takes[node]), -impact[node], abs(node), node))
    groups = list(upstream.groups_of(survey.nodes))
    lists = {
        "services": page(services, name),
        "single_points": page(
            points, lambda node: WeakPoint(**records[node], takes_down=names(survey.takes[node]), impact=impact[node])
        ),
        "short_groups": page([group for group in groups if len(group.up) < group.min_up], thin),
        "groups_without_spare": page([group for group in groups if len(group.up) == group.min_up], thin),
        "shared": page(
            sorted(fates, key=lambda key: (not any(each[0].defeats for each in fates[key]), survey.nodes[key[0]])), fate
        ),
        "without_owner": page(graph.unowned(tx, services, len(services) + 1)[0]["items"], lambda row: row["name"]),
        "without_dependencies": page([node for node in services if node not in upstream.needs], name),
    }
    placed = {asset for place in places for asset in place["assets"]}
    nowhere = [node for node in survey.nodes if node > 0 and node not in placed and node not in standing.gone]
    warnings = []
    if not services:
        warnings.append(f"No service is at least {request.criticality}, so nothing was looked at.")
    if nowhere:
        warnings.append(f"No location is recorded for {unknowns.names(nowhere)}, so a shared rack may go unseen.")
    rest = more(request.offset, **{each: Bounded[Any](**listed) for each, listed in lists.items()})
    return Resilience(**lists, warnings=warnings + unknowns.needing_the_gone(survey.nodes), more=rest)
