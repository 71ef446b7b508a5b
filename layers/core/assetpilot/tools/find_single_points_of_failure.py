from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.graph.causes import single_points
from assetpilot.domain.graph.scenarios import reach
from assetpilot.domain.records import GONE, AssetStatus, Bounded, NodeType
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.tools.answers.impact_report import GraphNode, resolve_nodes
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.answers.unknowns import Unavailable, Unknowns
from assetpilot.tools.contract import LIST_LIMIT, Effect, ToolContext, tool


class Subject(Paged):
    node: Text = Field(description="The asset or service that must stay up.")
    node_type: NodeType | None = Field(None, description="If an asset and a service share the name.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = LIST_LIMIT


class Weakness(GraphNode):
    distance: int = Field(description="The fewest dependencies that lead to it.")
    behind_redundancy: bool = Field(description="It is reached only through groups, and defeats them.")
    reason: Literal["required", "defeats_redundancy", "partner_unavailable"] = Field(
        description="`partner_unavailable`: it would not be one if everything were in service."
    )
    status: AssetStatus | None


class Weaknesses(Page):
    node: GraphNode
    total: int
    nodes: list[Weakness]
    unavailable: Bounded[Unavailable] = Field(
        description="Members of its groups, at any depth, that do not count as up."
    )
    warnings: list[str] = Field(description="What this answer cannot know. Pass them on.")


@tool(title="Find single points of failure", effect=Effect.READ, toolset="causes")
def find_single_points_of_failure(request: Subject, context: ToolContext) -> Weaknesses:
    """Every other asset or service whose failure alone takes this one down, at any depth, the nearest first.
    `behind_redundancy` marks those that defeat a redundant group, such as the one PDU behind two servers.
    """
    tx = context.tx
    (node,) = resolve_nodes(tx, [request.node], request.node_type)
    standing = subgraphs.Standing(tx, [node])
    upstream, unknowns = subgraphs.upstream(tx, [node], standing), Unknowns(tx, standing)
    found, needed = single_points(upstream, node), reach([node], upstream.needs)
    groups = list(upstream.groups_of(needed)) if upstream.out_of_service else []
    away = sorted({member for group in groups for member in group.unavailable})
    by_design = single_points(replace(upstream, out_of_service=frozenset()), node) if away else found
    limit, always = context.limit(request.limit), {each.node for each in by_design}
    listed = found[request.offset :][:limit]
    records = graph.describe(tx, [node, *(each.node for each in listed)])
    unavailable = Bounded[Unavailable](total=len(away), items=unknowns.unavailable(away[request.offset :][:limit]))
    name = records[node]["name"]
    warnings = []
    if records[node]["status"] in GONE:
        warnings.append(f"{name} is {records[node]['status']}, so nothing can take it down.")
    elif len(needed) == 1:
        warnings.append(f"No dependencies are recorded for {name}, so what it really needs is not known.")
    short = (each for each in upstream.groups if each.source in needed and len(each.members) < each.min_up)
    return Weaknesses(
        node=GraphNode(**records[node]),
        total=len(found),
        nodes=[
            Weakness(
                **records[each],
                distance=far,
                behind_redundancy=hidden and each in always,
                reason="partner_unavailable" if each not in always else "defeats_redundancy" if hidden else "required",
            )
            for each, far, hidden in listed
        ],
        unavailable=unavailable,
        warnings=[
            *warnings,
            *unknowns.short(groups or upstream.groups_of({each.source for each in short})),
            *unknowns.needing_the_gone(needed),
        ],
        more=more(request.offset, nodes=Bounded[Any](total=len(found), items=listed), unavailable=unavailable),
    )
