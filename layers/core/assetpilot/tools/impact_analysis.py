from typing import Annotated

from pydantic import Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.propagation import DEFAULT_DEPTH, MAX_DEPTH
from assetpilot.domain.records import NodeType
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.impact_report import MAX_FAILED, Impact, analyse, resolve_nodes

LIST_LIMIT = 25


class Scenario(ToolInput):
    node: Text = Field(description="What fails: an asset's tag, serial or name, or a service's name.")
    node_type: NodeType | None = Field(None, description="Only needed if an asset and a service share the name.")
    also_down: list[Text] | None = Field(
        None, max_length=MAX_FAILED - 1, description="Other assets or services that fail at the same time."
    )
    max_depth: Annotated[int, Field(ge=1, le=MAX_DEPTH), WHOLE] = DEFAULT_DEPTH


@tool(title="Analyse the impact of a failure", effect=Effect.READ)
def impact_analysis(request: Scenario, context: ToolContext) -> Impact:
    """What goes down if an asset or service fails, and whom to notify. Redundancy is taken into account:
    `degraded` nodes have lost an alternative but stay up. `counts` are exact and leave out the failed nodes;
    each list holds at most 25, the most critical first. `via` is what took a node down.
    """
    failed = resolve_nodes(context.tx, [request.node], request.node_type)
    failed += resolve_nodes(context.tx, request.also_down or [])
    return analyse(context.tx, failed, request.max_depth, LIST_LIMIT)
