"""Routes that list the inventory."""

from typing import Annotated

from fastapi import APIRouter, Query

from assetpilot.api.answers import Listing
from assetpilot.api.context import TheAgent
from assetpilot.api.queries import AssetQuery, DependencyQuery, PageQuery, PersonQuery, ServiceQuery
from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.records import Asset, Location, Person, Service
from assetpilot.store import assets, directory, editing
from assetpilot.store.references import LOCATION, PERSON, require
from assetpilot.tools.impact_report import resolve_nodes

router = APIRouter(tags=["inventory"])


@router.get("/assets")
def list_assets(agent: TheAgent, query: Annotated[AssetQuery, Query()]) -> Listing[Asset]:
    wanted = assets.AssetFilter(
        identifier=query.q,
        status=query.status,
        category=query.category,
        location_id=query.location_id,
        custodian_id=query.custodian_id,
        warranty_before=query.warranty_before,
    )
    with agent.db.snapshot() as tx:
        for kind, record_id in ((LOCATION, query.location_id), (PERSON, query.custodian_id)):
            if record_id:
                require(tx, kind, record_id)
        return query.answer(assets.list_assets(tx, wanted, agent.executor.clock.today(), query.per_page, query.offset))


@router.get("/people")
def list_people(agent: TheAgent, query: Annotated[PersonQuery, Query()]) -> Listing[Person]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_people(tx, query.q, query.department, query.per_page, query.offset))


@router.get("/services")
def list_services(agent: TheAgent, query: Annotated[ServiceQuery, Query()]) -> Listing[Service]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_services(tx, query.per_page, query.offset, criticality=query.criticality))


@router.get("/locations")
def list_locations(agent: TheAgent, query: Annotated[PageQuery, Query()]) -> Listing[Location]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_locations(tx, query.per_page, query.offset))


@router.get("/dependencies")
def list_dependencies(agent: TheAgent, query: Annotated[DependencyQuery, Query()]) -> Listing[Dependency]:
    with agent.db.snapshot() as tx:
        ends = {end: resolve_nodes(tx, [given])[0] for end in ("source", "target") if (given := getattr(query, end))}
        return query.answer(editing.list_dependencies(tx, query.per_page, query.offset, **ends))
