from typing import Annotated, Any

from pydantic import Field

from assetpilot.domain.causes import single_points
from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.records import Bounded, NodeType
from assetpilot.store import graph, subgraphs
from assetpilot.tools.contract import LIST_LIMIT, Effect, ToolContext, tool
from assetpilot.tools.fitting import Page, Paged, more
from assetpilot.tools.impact_report import GraphNode, resolve_nodes


class Subject(Paged):
    node: Text = Field(description="What must stay up: an asset's tag, serial or name, or a service's name.")
    node_type: NodeType | None = Field(None, description="Only needed if an asset and a service share the name.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = LIST_LIMIT


class Weakness(GraphNode):
    distance: int = Field(description="The fewest dependencies that lead to it.")
    behind_redundancy: bool = Field(description="It is reached only through groups, and defeats them.")


class Weaknesses(Page):
    node: GraphNode
    total: int
    nodes: list[Weakness]


@tool(title="Find single points of failure", effect=Effect.READ)
def find_single_points_of_failure(request: Subject, context: ToolContext) -> Weaknesses:
    """Every other asset or service whose failure alone takes this one down, at any depth, the nearest first.
    `behind_redundancy` marks those that defeat a redundant group, such as the one PDU behind two servers.
    """
    tx = context.tx
    (node,) = resolve_nodes(tx, [request.node], request.node_type)
    found = single_points(subgraphs.upstream(tx, [node]), node)
    listed = found[request.offset :][: context.limit(request.limit)]
    records = graph.describe(tx, [node, *(each.node for each in listed)])
    return Weaknesses(
        node=GraphNode(**records[node]),
        total=len(found),
        nodes=[Weakness(**records[each], distance=far, behind_redundancy=hidden) for each, far, hidden in listed],
        more=more(request.offset, nodes=Bounded[Any](total=len(found), items=listed)),
    )
