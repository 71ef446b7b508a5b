import pytest

from assetpilot.api.queries import query_class
from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.views import asset_detail, person_detail, service_detail, view_of
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database


@pytest.fixture(scope="module")
def tx(server_url, demo_template):
    with scratch_database(server_url, demo_template) as url, Database.at(url) as db, db.autocommit() as tx:
        yield tx


@pytest.fixture
def page(tx, clock):
    def look_up(kind, limit=10, offset=0, **filters):
        where = query_class(kind)(**filters).own_conditions()
        return Lookup(tx, kind, clock, where).page(view_of(kind).listed, limit, offset)

    return look_up


def listed(page):
    return page.total, [item.name for item in page.items]


def test_people(page):
    assert listed(page("people", q="KUHN")) == (2, ["Peter Kuhn", "Shannon Kuhn"])
    assert listed(page("people", q="kuhn", department="finance")) == (1, ["Peter Kuhn"])
    assert listed(page("people", q="skuhn")) == (1, ["Shannon Kuhn"])
    assert listed(page("people", q="%")) == (0, [])


@pytest.mark.parametrize(("offset", "names"), [(0, ["Peter Kuhn"]), (1, ["Shannon Kuhn"]), (5, [])])
def test_every_page_carries_the_total(page, offset, names):
    assert listed(page("people", 1, offset, q="kuhn")) == (2, names)


def test_a_person_comes_with_what_they_hold_and_own(tx, clock):
    mei = person_detail(tx, 5, clock, 50)
    assert (mei.name, listed(mei.services)) == ("Mei Chen", (1, ["Backup Service"]))
    assert mei.assets.items[-1].name == "Backup-NAS"
    assert {asset.custodian.id for asset in mei.assets.items} == {5}


def test_services_come_most_critical_first(page):
    assert listed(page("services", 2)) == (12, ["Billing API", "Customer Portal"])
    assert listed(page("services", criticality="low")) == (1, ["Internal Wiki"])


def test_a_service_comes_with_its_neighbours(tx, clock):
    billing = service_detail(tx, 1, clock, 25)
    assert (billing.name, billing.owner.name) == ("Billing API", "Kwame Mensah")
    assert listed(billing.dependencies) == (3, ["DB-Server", "App-Server-01", "App-Server-02"])
    assert listed(billing.dependents) == (2, ["Customer Portal", "Data Warehouse"])


def test_locations_count_their_assets(page):
    counts = {location.name: location.assets for location in page("locations", 100).items}
    assert (len(counts), sum(counts.values()), counts["Data-Center-2"]) == (12, 506, 8)


def test_an_identifier_is_not_looked_for_in_the_model(page):
    assert listed(page("assets", 1, 1, q="app-server")) == (2, ["App-Server-02"])
    assert listed(page("assets", q="PowerEdge")) == (0, [])


def test_unknown_ids(tx, clock):
    for kind, look_up in {
        "asset": lambda: asset_detail(tx, 999, clock, 5),
        "person": lambda: person_detail(tx, 999, clock, 5),
        "service": lambda: service_detail(tx, 999, clock, 5),
    }.items():
        with pytest.raises(AssetPilotError, match=f"There is no {kind} with id 999"):
            look_up()
