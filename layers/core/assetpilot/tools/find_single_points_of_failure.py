from typing import Annotated

from pydantic import Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.records import NodeType
from assetpilot.tools.answers.impact_report import resolve_nodes
from assetpilot.tools.answers.result_size import Paged
from assetpilot.tools.answers.weak_points import Weaknesses, weak_points_of
from assetpilot.tools.contract import LIST_LIMIT, Effect, ToolContext, tool


class Subject(Paged):
    node: Text = Field(description="The asset or service that must stay up.")
    node_type: NodeType | None = Field(None, description="If an asset and a service share the name.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = LIST_LIMIT


@tool(title="Find single points of failure", effect=Effect.READ, toolset="causes")
def find_single_points_of_failure(request: Subject, context: ToolContext) -> Weaknesses:
    """Every other asset or service whose failure alone takes this one down, at any depth, the nearest first.
    `behind_redundancy` marks those that defeat a redundant group, such as the one PDU behind two servers.
    """
    (node,) = resolve_nodes(context.tx, [request.node], request.node_type)
    return weak_points_of(context.tx, node, context.limit(request.limit), request.offset)
