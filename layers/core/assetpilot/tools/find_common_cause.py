from datetime import datetime, timedelta
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.graph.causes import common_causes
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.records import AssetStatus, Bounded
from assetpilot.inventory.narration import summarise
from assetpilot.store.audit.recent_changes import recent_changes
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.impact_report import GraphNode, resolve_nodes
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.answers.unknowns import Unknowns
from assetpilot.tools.contract import Effect, ToolContext, tool

RECENT = timedelta(days=14)
CHANGES_LISTED = 3


class Symptoms(Paged):
    failing: list[Text] = Field(min_length=1, max_length=25, description="Assets or services that are down.")
    healthy: list[Text] | None = Field(None, max_length=25, description="Those that are known to be up.")
    limit: Annotated[int, Field(ge=1, le=50), WHOLE] = 10


class RecentChange(BaseModel):
    at: datetime
    actor: str
    operation: str
    summary: str


class Candidate(GraphNode):
    status: AssetStatus | None
    explains: Bounded[str] = Field(description="The failing nodes that its failure takes down.")
    contradicts: Bounded[str] = Field(description="The healthy nodes that it would have taken down too.")
    impact: int = Field(description="How many other nodes it takes down, at any depth.")
    recent_changes: Bounded[RecentChange] = Field(description="Of the last 14 days, the latest first.")


class Candidates(Page):
    failing: int = Field(description="How many different nodes were given as failing.")
    total: int
    candidates: list[Candidate]
    warnings: list[str] = Field(description="What this answer cannot know. Pass them on.")


@tool(title="Find a common cause", effect=Effect.READ, toolset="causes")
def find_common_cause(request: Symptoms, context: ToolContext) -> Candidates:
    """Which one failure would explain several. Candidates are ranked by most failures explained, then fewest
    healthy nodes contradicted, then smallest impact, and come with their latest changes (get_history has more).
    A failing node can itself be the cause.
    """
    tx = context.tx
    failing = list(dict.fromkeys(resolve_nodes(tx, request.failing)))
    healthy = list(dict.fromkeys(resolve_nodes(tx, request.healthy or [])))
    records = graph.describe(tx, [*failing, *healthy])
    if both := [records[node]["name"] for node in failing if node in healthy]:
        raise AssetPilotError("invalid_input", f'"{printable(both[0])}" is given as both failing and healthy.')

    page = slice(request.offset, request.offset + context.limit(request.limit))
    standing = subgraphs.Standing(tx)
    upstream = subgraphs.upstream(tx, [*failing, *healthy], standing)
    total, suspects = common_causes(
        upstream, failing, healthy, partial(subgraphs.downstream, tx, standing=standing), page
    )
    listed = [each.node for each in suspects]
    records |= graph.describe(tx, listed)
    changes = recent_changes(tx, listed, context.clock.now() - RECENT, min(CHANGES_LISTED, context.list_limit))

    def names(nodes: list[Node]) -> Bounded[str]:
        return Bounded[str](total=len(nodes), items=[records[node]["name"] for node in nodes[: context.list_limit]])

    return Candidates(
        failing=len(failing),
        total=total,
        warnings=Unknowns(tx, standing).about_causes(upstream, failing),
        candidates=[
            Candidate(
                **records[each.node],
                explains=names(each.explains),
                contradicts=names(each.contradicts),
                impact=each.impact,
                recent_changes=_told(changes.get(each.node, [])),
            )
            for each in suspects
        ],
        more=more(request.offset, candidates=Bounded[Any](total=total, items=listed)),
    )


def _told(rows: list[Row]) -> Bounded[RecentChange]:
    items = [
        RecentChange(**row, summary=summarise(row["entity"], row["before"], row["after"], row["target"]))
        for row in rows
    ]
    return Bounded[RecentChange](total=rows[0]["total"] if rows else 0, items=items)
