"""Routes that work out a failure's impact."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import RecordId, TheInstallation
from assetpilot.api.queries import NodeQuery
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import anyone
from assetpilot.domain.fields import Text
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.records import Criticality, NodeType
from assetpilot.store.inventory.node_search import search_nodes, search_places
from assetpilot.store.inventory.references import NODE_KINDS, require
from assetpilot.tools.answers.impact_report import GraphNode, ImpactGraph, resolve_nodes
from assetpilot.tools.answers.resilience_report import Resilience, resilience_of
from assetpilot.tools.answers.weak_points import Weaknesses, weak_points_of
from assetpilot.tools.inputs.impact_request import TIMEOUT_SECONDS, ImpactBounds, ImpactRequest, Scenario

router = APIRouter(tags=["impact"])


class AnalysisQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(25, ge=1, le=100, description="Per list. Counts are exact.")
    offset: int = Field(0, ge=0, le=10**7)
    named: int = Field(
        100, ge=1, le=1000, description="How many an entry or a warning names before it counts the rest."
    )


class WeakPointsQuery(AnalysisQuery):
    node: Text = Field(description="The asset or service that must stay up.")


class ResilienceQuery(AnalysisQuery):
    criticality: Criticality = Field("critical", description="Cover the services that are at least this critical.")


class Place(BaseModel):
    id: int
    name: str
    within: list[str] = Field(description="The locations around it, the outermost first.")
    assets: int = Field(description="How many would fail with it, there or further in.")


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


@router.get("/weak-points")
def find_weak_points(installation: TheInstallation, query: Annotated[WeakPointsQuery, Query()]) -> Data[Weaknesses]:
    """What `find_single_points_of_failure` gives, with more names than a model is sent."""
    with installation.db.slow_snapshot() as tx, tx.time_limit(TIMEOUT_SECONDS):
        (node,) = resolve_nodes(tx, [query.node])
        return Data(data=weak_points_of(tx, node, query.limit, query.offset, query.named))


@router.get("/resilience")
def get_resilience(installation: TheInstallation, query: Annotated[ResilienceQuery, Query()]) -> Data[Resilience]:
    """What `report_resilience` gives, with more names than a model is sent."""
    with installation.db.slow_snapshot() as tx, tx.time_limit(TIMEOUT_SECONDS):
        return Data(data=resilience_of(tx, query.criticality, query.limit, query.offset, query.named))


@router.get("/places")
def find_places(installation: TheInstallation, query: Annotated[NodeQuery, Query()]) -> Data[list[Place]]:
    """The best few locations for a search box. Words may also come from the locations around one, as in a path."""
    with installation.db.snapshot() as tx:
        return Data(data=[Place(**row) for row in search_places(tx, query.q or "", query.per_page)])


@router.get("/nodes")
def find_nodes(installation: TheInstallation, query: Annotated[NodeQuery, Query()]) -> Data[list[GraphNode]]:
    """The best few assets and services for a search box."""
    with installation.db.snapshot() as tx:
        return Data(data=[GraphNode(**row) for row in search_nodes(tx, query.q, query.per_page)])
