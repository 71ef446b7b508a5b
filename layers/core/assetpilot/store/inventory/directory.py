"""Reading people, services and locations."""

from datetime import date

from assetpilot.domain.log_groups import named_in
from assetpilot.domain.records import (
    Bounded,
    Criticality,
    Location,
    Person,
    PersonDetail,
    Service,
    ServiceDetail,
)
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.assets import AssetFilter, list_assets
from assetpilot.store.inventory.claims import claims_of
from assetpilot.store.inventory.references import PERSON, SERVICE, missing
from assetpilot.store.query import (
    CRITICALITY_RANK,
    LOCATION_COLUMNS,
    Conditions,
    containing,
    page_of,
    person_json,
    without_accents,
)
from assetpilot.store.secrecy import shown
from assetpilot.store.transaction import Transaction

_PERSON = f"id, name, email, username, department, retired_on, {person_json('p.manager_id')} AS manager"
_SERVICE = f"id, name, criticality, {person_json('owner_id')} AS owner"


def list_people(
    tx: Transaction,
    text: str | None,
    department: str | None,
    limit: int,
    offset: int = 0,
    *,
    ids: list[int] | None = None,
) -> Bounded[Person]:
    where = Conditions()
    columns = " OR ".join(without_accents(column, ":text") for column in ("name", "email", "username"))
    where.add(columns, text=text and containing(text))
    where.add("id = ANY (:ids)", ids=ids)
    where.add("lower(department) = lower(:department)", department=department)
    return Bounded[Person](**page_of(tx, _PERSON, "people p", where, "lower(name), id", limit, offset))


def person_detail(tx: Transaction, person_id: int, today: date, limit: int, offset: int = 0) -> PersonDetail:
    row = tx.row(f"SELECT {_PERSON}, extra FROM people p WHERE id = :id", id=person_id)
    if row is None:
        raise missing(PERSON, person_id)
    return PersonDetail(
        **shown(tx, "people", [row])[0],
        **claims_of(tx, "person_id", person_id, today, limit, offset),
        assets=list_assets(tx, AssetFilter(custodian_id=person_id), today, limit, offset).model_dump(),
        services=list_services(tx, limit, offset, owner_id=person_id),
    )


def list_services(
    tx: Transaction,
    limit: int,
    offset: int = 0,
    *,
    criticality: Criticality | None = None,
    owner_id: int | None = None,
    ids: list[int] | None = None,
) -> Bounded[Service]:
    where = Conditions()
    where.add("id = ANY (:ids)", ids=ids)
    where.add("criticality = :criticality", criticality=criticality)
    where.add("owner_id = :owner", owner=owner_id)
    order = f"{CRITICALITY_RANK}, lower(name)"
    return Bounded[Service](**page_of(tx, _SERVICE, "services s", where, order, limit, offset))


def service_detail(tx: Transaction, service_id: int, limit: int, offset: int = 0) -> ServiceDetail:
    row = tx.row(f"SELECT {_SERVICE}, extra FROM services WHERE id = :id", id=service_id)
    if row is None:
        raise missing(SERVICE, service_id)
    row = shown(tx, "services", [row])[0]
    return ServiceDetail(**row, log_groups=named_in(row["extra"]), **dict(graph.links(tx, -service_id, limit, offset)))


def list_locations(tx: Transaction, limit: int, offset: int = 0, *, ids: list[int] | None = None) -> Bounded[Location]:
    where = Conditions()
    where.add("id = ANY (:ids)", ids=ids)
    return Bounded[Location](**page_of(tx, LOCATION_COLUMNS, "locations l", where, "lower(name)", limit, offset))
