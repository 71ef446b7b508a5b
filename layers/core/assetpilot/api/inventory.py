"""Routes that read the inventory."""

from typing import Annotated

from fastapi import APIRouter, Query

from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import RecordId, TheAgent
from assetpilot.api.queries import AssetQuery, PageQuery, PersonQuery, ServiceQuery
from assetpilot.domain.records import Asset, AssetDetail, Location, Person, PersonDetail, Service, ServiceDetail
from assetpilot.store import assets, directory
from assetpilot.store.references import LOCATION, PERSON, require

DETAIL_LIMIT = 100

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


@router.get("/assets/{id}")
def get_asset(agent: TheAgent, id: RecordId) -> Data[AssetDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=assets.asset_detail(tx, id, agent.executor.clock.today(), DETAIL_LIMIT))


@router.get("/people")
def list_people(agent: TheAgent, query: Annotated[PersonQuery, Query()]) -> Listing[Person]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_people(tx, query.q, query.department, query.per_page, query.offset))


@router.get("/people/{id}")
def get_person(agent: TheAgent, id: RecordId) -> Data[PersonDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=directory.person_detail(tx, id, agent.executor.clock.today(), DETAIL_LIMIT))


@router.get("/services")
def list_services(agent: TheAgent, query: Annotated[ServiceQuery, Query()]) -> Listing[Service]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_services(tx, query.per_page, query.offset, criticality=query.criticality))


@router.get("/services/{id}")
def get_service(agent: TheAgent, id: RecordId) -> Data[ServiceDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=directory.service_detail(tx, id, DETAIL_LIMIT))


@router.get("/locations")
def list_locations(agent: TheAgent, query: Annotated[PageQuery, Query()]) -> Listing[Location]:
    with agent.db.snapshot() as tx:
        return query.answer(directory.list_locations(tx, query.per_page, query.offset))
