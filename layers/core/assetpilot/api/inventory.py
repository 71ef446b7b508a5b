"""Routes that read the inventory."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import AfterValidator, StringConstraints

from assetpilot.api.answers import Data, Listing, Paging
from assetpilot.api.context import RecordId, TheAgent
from assetpilot.domain.fields import MAX_ID, MAX_TEXT, Day, storable
from assetpilot.domain.records import (
    Asset,
    AssetDetail,
    AssetStatus,
    Criticality,
    Location,
    Person,
    PersonDetail,
    Service,
    ServiceDetail,
)
from assetpilot.store import assets, directory
from assetpilot.store.references import LOCATION, PERSON, require

DETAIL_LIMIT = 100

# A form sends a box that was left empty as an empty value.
Filter = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT), AfterValidator(storable)]
IdFilter = Annotated[int | None, Query(ge=1, le=MAX_ID)]

router = APIRouter(tags=["inventory"])


@router.get("/assets")
def list_assets(
    agent: TheAgent,
    paging: Paging,
    q: Annotated[Filter, Query(description="Part of a name, tag or serial.")] = "",
    status: AssetStatus | None = None,
    category: Filter = "",
    location_id: IdFilter = None,
    custodian_id: IdFilter = None,
    warranty_before: Day | None = None,
) -> Listing[Asset]:
    wanted = assets.AssetFilter(
        identifier=q,
        status=status,
        category=category,
        location_id=location_id,
        custodian_id=custodian_id,
        warranty_before=warranty_before,
    )
    with agent.db.snapshot() as tx:
        for kind, record_id in ((LOCATION, location_id), (PERSON, custodian_id)):
            if record_id:
                require(tx, kind, record_id)
        return paging.of(assets.list_assets(tx, wanted, agent.executor.clock.today(), paging.limit, paging.offset))


@router.get("/assets/{id}")
def get_asset(agent: TheAgent, id: RecordId) -> Data[AssetDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=assets.asset_detail(tx, id, agent.executor.clock.today(), DETAIL_LIMIT))


@router.get("/people")
def list_people(
    agent: TheAgent,
    paging: Paging,
    q: Annotated[Filter, Query(description="Part of a name, email or username.")] = "",
    department: Filter = "",
) -> Listing[Person]:
    with agent.db.snapshot() as tx:
        return paging.of(directory.list_people(tx, q or None, department or None, paging.limit, paging.offset))


@router.get("/people/{id}")
def get_person(agent: TheAgent, id: RecordId) -> Data[PersonDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=directory.person_detail(tx, id, agent.executor.clock.today(), DETAIL_LIMIT))


@router.get("/services")
def list_services(agent: TheAgent, paging: Paging, criticality: Criticality | None = None) -> Listing[Service]:
    with agent.db.snapshot() as tx:
        return paging.of(directory.list_services(tx, paging.limit, paging.offset, criticality=criticality))


@router.get("/services/{id}")
def get_service(agent: TheAgent, id: RecordId) -> Data[ServiceDetail]:
    with agent.db.snapshot() as tx:
        return Data(data=directory.service_detail(tx, id, DETAIL_LIMIT))


@router.get("/locations")
def list_locations(agent: TheAgent, paging: Paging) -> Listing[Location]:
    with agent.db.snapshot() as tx:
        return paging.of(directory.list_locations(tx, paging.limit, paging.offset))
