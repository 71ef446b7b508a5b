"""Routes that work out a failure's impact."""

from typing import Annotated

from fastapi import APIRouter, Query

from assetpilot.api.answers import Data
from assetpilot.api.context import RecordId, TheAgent
from assetpilot.api.queries import NodeQuery
from assetpilot.domain.propagation import node_of
from assetpilot.domain.records import NodeType
from assetpilot.store.node_search import search_nodes
from assetpilot.store.references import NODE_KINDS, require
from assetpilot.tools.impact_report import GraphNode, ImpactGraph
from assetpilot.tools.impact_request import ImpactBounds, ImpactRequest

router = APIRouter(tags=["impact"])


@router.get("/impact/{type}/{id}")
def impact_of_node(
    agent: TheAgent, type: NodeType, id: RecordId, bounds: Annotated[ImpactBounds, Query()]
) -> Data[ImpactGraph]:
    with agent.db.snapshot() as tx:
        require(tx, NODE_KINDS[type], id)
        return Data(data=bounds.analyse(tx, [node_of(type, id)]))


@router.post("/impact")
def impact_of_scenario(agent: TheAgent, scenario: ImpactRequest) -> Data[ImpactGraph]:
    return Data(data=scenario.answer(agent.db))


@router.get("/nodes")
def find_nodes(agent: TheAgent, query: Annotated[NodeQuery, Query()]) -> Data[list[GraphNode]]:
    """The best few assets and services for a search box."""
    with agent.db.snapshot() as tx:
        return Data(data=[GraphNode(**row) for row in search_nodes(tx, query.q, query.per_page)])
