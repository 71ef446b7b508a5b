from typing import Any

from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded, NodeType
from assetpilot.domain.wording import count, listing
from assetpilot.tools.answers.impact_report import MAX_FAILED, Edge, Impact, analyse_with_edges, resolve_failures
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.impact_request import MaxDepth

NAMED = 8


class Scenario(Paged):
    node: Text = Field(description="What fails: an asset's tag, serial or name, a service's name, or location:NAME.")
    node_type: NodeType | None = Field(None, description="If an asset and a service share the name.")
    also_down: list[Text] | None = Field(
        None, max_length=MAX_FAILED - 1, description="Other assets or services that fail at the same time."
    )
    max_depth: MaxDepth = None


class ImpactPage(Page, Impact):
    edges: list[Edge] = Field(description="Dependencies that carried the failure, beyond what `via` says.")
    other_edges: int = Field(description="How many dependencies among the listed nodes did not carry it.")
    summary: str


@tool(title="Analyse the impact of a failure", effect=Effect.READ, toolset="core")
def impact_analysis(request: Scenario, context: ToolContext) -> ImpactPage:
    """What goes down if an asset or service fails, and whom to notify. Redundancy is taken into account:
    `degraded` nodes have lost an alternative but stay up. `counts` are exact and leave out the failed nodes;
    each list holds at most 25, the most critical first. `via` is what took a node down. Pass on the `warnings`.
    """
    first = resolve_failures(context.tx, [request.node], request.node_type)
    others = resolve_failures(context.tx, request.also_down or [])
    failed, locations = list(dict.fromkeys(first[0] + others[0])), first[1] + others[1]
    found = analyse_with_edges(context.tx, failed, request.max_depth, context.list_limit, request.offset, locations)
    lists = {name: Bounded[Any](total=total, items=getattr(found, name)) for name, total in found.counts}
    lists["unavailable"] = found.unavailable
    if locations:
        lists["failed"] = Bounded[Any](total=len(failed), items=found.failed)
    told = {(node.type, node.id, node.via.type, node.via.id) for node in (*found.services, *found.assets)}
    carried = [edge for edge in found.edges if edge.carried]
    untold = [e for e in carried if e.group or (e.source.type, e.source.id, e.target.type, e.target.id) not in told]
    edges: dict[str, Any] = {"edges": untold[: context.list_limit], "other_edges": len(found.edges) - len(carried)}
    return ImpactPage(**dict(found) | edges, more=more(request.offset, **lists), summary=_summary(found))


def _summary(found: Impact) -> str:
    """The counts and names in one place, since a hasty reader of the lists stops after the nearest."""
    services = count(found.counts.services, "service")
    if found.services:
        services += f" ({listing([service.name for service in found.services], found.counts.services, NAMED)})"
    return f"{'Down so far' if found.truncated else 'Down'}: {services} and {count(found.counts.assets, 'asset')}."
