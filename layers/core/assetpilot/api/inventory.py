"""Routes that list the inventory."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from assetpilot.api.context import TheInstallation
from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import Asset, Bounded, Location, Person, Service
from assetpilot.inventory.finding import Search
from assetpilot.operations.answers import READ_SECONDS, Listing
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import AssetQuery, DependencyQuery, PersonQuery, RecordQuery, ServiceQuery
from assetpilot.store.inventory import assets, directory, listing
from assetpilot.store.inventory.references import LOCATION, PERSON, require
from assetpilot.store.transaction import Transaction
from assetpilot.tools.parts.impact_report import resolve_nodes

Page = Callable[[Transaction, int, list[int] | None], Bounded[Any]]
"""A kind's own list, from an offset, and of some ids or of all."""

router = APIRouter(tags=["inventory"])


def listed(installation: Installation, kind: str, query: RecordQuery, page: Page) -> Any:
    """A kind's own filters have indexes to serve them. Anything more general goes through a search."""
    if not (query.where or query.sort or query.fields or query.words or (query.q and not query.searched)):
        with installation.db.snapshot() as tx:
            return query.answer(page(tx, query.offset, None))
    question = query.question()
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        search = Search(tx, BY_NAME[kind], installation.clock, question.where, question.query)
        fields = search.shown(question) if question.fields else ["id"]
        rows = search.rows(fields, query.per_page, query.offset, question.sort)
        if not question.fields:
            whole = {dict(each)["id"]: each for each in page(tx, 0, [row["id"] for row in rows]).items}
            rows = [whole[row["id"]] for row in rows]
        answer = query.answer(Bounded[Any](total=search.total, items=rows))
        answer.meta.notes = search.notes() if query.notes else []
    return JSONResponse(answer.model_dump(mode="json")) if question.fields else answer


@router.get("/assets", response_model=Listing[Asset])
def list_assets(installation: TheInstallation, query: Annotated[AssetQuery, Query()]) -> Any:
    def page(tx: Transaction, offset: int, ids: list[int] | None) -> Bounded[Asset]:
        for kind, record_id in ((LOCATION, query.location_id), (PERSON, query.custodian_id)):
            if record_id:
                require(tx, kind, record_id)
        own = query.model_dump(include={"status", "category", "location_id", "custodian_id", "warranty_before"})
        wanted = assets.AssetFilter(identifier=query.q, **own) if ids is None else assets.AssetFilter(ids=ids)
        return assets.list_assets(tx, wanted, installation.clock.today(), query.per_page, offset)

    return listed(installation, "assets", query, page)


@router.get("/people", response_model=Listing[Person])
def list_people(installation: TheInstallation, query: Annotated[PersonQuery, Query()]) -> Any:
    def page(tx: Transaction, offset: int, ids: list[int] | None) -> Bounded[Person]:
        text, department = (query.q, query.department) if ids is None else (None, None)
        return directory.list_people(tx, text, department, query.per_page, offset, ids=ids)

    return listed(installation, "people", query, page)


@router.get("/services", response_model=Listing[Service])
def list_services(installation: TheInstallation, query: Annotated[ServiceQuery, Query()]) -> Any:
    def page(tx: Transaction, offset: int, ids: list[int] | None) -> Bounded[Service]:
        return directory.list_services(tx, query.per_page, offset, criticality=query.criticality, ids=ids)

    return listed(installation, "services", query, page)


@router.get("/locations", response_model=Listing[Location])
def list_locations(installation: TheInstallation, query: Annotated[RecordQuery, Query()]) -> Any:
    def page(tx: Transaction, offset: int, ids: list[int] | None) -> Bounded[Location]:
        return directory.list_locations(tx, query.per_page, offset, ids=ids)

    return listed(installation, "locations", query, page)


@router.get("/dependencies", response_model=Listing[Dependency])
def list_dependencies(installation: TheInstallation, query: Annotated[DependencyQuery, Query()]) -> Any:
    def page(tx: Transaction, offset: int, ids: list[int] | None) -> Bounded[Dependency]:
        ends = {end: resolve_nodes(tx, [given])[0] for end in ("source", "target") if (given := getattr(query, end))}
        return listing.list_dependencies(tx, query.per_page, offset, ids=ids, **ends)

    return listed(installation, "dependencies", query, page)
