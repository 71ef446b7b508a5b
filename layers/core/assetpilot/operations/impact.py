"""Operations that work out a failure's impact."""

from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import anyone
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.records import NodeType
from assetpilot.operations.answers import Data
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import NodeQuery
from assetpilot.operations.table import Operations, RecordId
from assetpilot.store.inventory.node_search import search_nodes
from assetpilot.store.inventory.references import NODE_KINDS, require
from assetpilot.tools.parts.impact_report import GraphNode, ImpactGraph
from assetpilot.tools.parts.impact_request import ImpactBounds, ImpactRequest, Scenario

operations = Operations("impact")


@operations.add("GET", "/impact/{type}/{id}")
def impact_of_node(installation: Installation, type: NodeType, id: RecordId, query: ImpactBounds) -> Data[ImpactGraph]:
    """What goes down if one asset or service fails. The counts are exact, whatever `limit` is."""
    with installation.db.slow_snapshot() as tx:
        require(tx, NODE_KINDS[type], id)
        return Data(data=query.analyse(tx, [node_of(type, id)]))


@operations.add("POST", "/impact", admits=anyone, body=RECORDS)
def impact_of_scenario(installation: Installation, scenario: ImpactRequest) -> Data[Scenario]:
    """What goes down if several nodes or locations fail together. `skip_unknown` lists unknown names and goes on."""
    return Data(data=scenario.answer(installation.db))


@operations.add("GET", "/nodes")
def find_nodes(installation: Installation, query: NodeQuery) -> Data[list[GraphNode]]:
    """The best few assets and services for a search box."""
    with installation.db.snapshot() as tx:
        return Data(data=[GraphNode(**row) for row in search_nodes(tx, query.q, query.per_page)])
