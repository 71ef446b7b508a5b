"""Routes that work out a failure's impact."""

from typing import Annotated

from fastapi import APIRouter, Query

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import RecordId, TheInstallation
from assetpilot.api.queries import NodeQuery
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import anyone
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.records import NodeType
from assetpilot.store.inventory.node_search import search_nodes
from assetpilot.store.inventory.references import NODE_KINDS, require
from assetpilot.tools.answers.impact_report import GraphNode, ImpactGraph
from assetpilot.tools.inputs.impact_request import ImpactBounds, ImpactRequest, Scenario

router = APIRouter(tags=["impact"])


@router.get("/impact/{type}/{id}")
def impact_of_node(
    installation: TheInstallation, type: NodeType, id: RecordId, query: Annotated[ImpactBounds, Query()]
) -> Data[ImpactGraph]:
    """What goes down if one asset or service fails. The counts are exact, whatever `limit` is."""
    with installation.db.slow_snapshot() as tx:
        require(tx, NODE_KINDS[type], id)
        return Data(data=query.analyse(tx, [node_of(type, id)]))


@router.post("/impact")
@admits(anyone)
@takes_body(RECORDS)
def impact_of_scenario(installation: TheInstallation, scenario: ImpactRequest) -> Data[Scenario]:
    """What goes down if several nodes or locations fail together. `skip_unknown` lists unknown names and goes on."""
    return Data(data=scenario.answer(installation.db))


@router.get("/nodes")
def find_nodes(installation: TheInstallation, query: Annotated[NodeQuery, Query()]) -> Data[list[GraphNode]]:
    """The best few assets and services for a search box."""
    with installation.db.snapshot() as tx:
        return Data(data=[GraphNode(**row) for row in search_nodes(tx, query.q, query.per_page)])
