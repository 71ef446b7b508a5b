from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.api.app import create_app
from testkit.serving import serving
from tests.support.asking import LOAN, inventory, writes
from tests.support.sql import rows

ANY = {"If-Match": "*"}
RECORDS = {
    "assets": ({"tag": "0042", "name": "<b>Probe</b>", "purchase_cost": 19.99, "extra": {"a": "b"}}, {"model": "X"}),
    "people": ({"name": "Nia New", "email": "nia@example.com"}, {"email": None}),
    "locations": ({"name": "Oslo"}, {"city": "Oslo"}),
    "services": ({"name": "Search", "owner_id": 1}, {"criticality": "high"}),
    "dependencies": ({"source": "Internal Wiki", "target": "AP-00502"}, {"kind": "runs_on", "group": "db"}),
}


@pytest.fixture
def http(make_agent):
    with serving(create_app(make_agent())) as client:
        yield client


def data(response):
    assert response.is_success, response.text
    return response.json()["data"]


def fault(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("kind", RECORDS)
def test_a_record_is_created_changed_and_deleted_and_each_step_can_be_undone(http, demo, kind):
    (new, change), states = RECORDS[kind], [inventory(demo)]
    created, again = (http.post(f"/api/{kind}", json=new, headers={"Idempotency-Key": "k"}) for _ in range(2))
    path, states = created.headers["Location"], [*states, inventory(demo)]
    changed = data(http.patch(path, json=change, headers={"If-Match": http.get(path).headers["ETag"]}))
    states.append(inventory(demo))
    deleted = data(http.delete(path))

    assert (created.status_code, data(again)) == (201, data(created))
    assert {name: changed[name] for name in change} == change
    assert (deleted["outcome"], http.get(path).status_code) == ("deleted", 404)
    assert writes(demo) == ["create", "edit", "delete"]
    for step in (deleted, changed, data(created)):
        data(http.post(f"/api/changes/{step['change_id']}/undo"))
        assert inventory(demo) == states.pop()


def test_a_stale_edit_is_refused_whichever_face_came_between(http):
    version = data(http.get("/api/assets/9"))["version"]
    with ThreadPoolExecutor(8) as pool:
        answers = list(
            pool.map(lambda n: http.patch("/api/assets/9", json={"notes": str(n), "version": version}), range(8))
        )
    (winner,) = (data(each) for each in answers if each.is_success)
    http.post("/api/tools/checkout_asset", json=LOAN)
    stale = http.patch("/api/assets/9", json={"notes": "late", "version": winner["version"]})

    assert [fault(each) for each in (*answers, stale) if not each.is_success] == [(409, "stale_edit")] * 8
    assert stale.json()["error"]["details"]["current"]["notes"] == winner["notes"]
    assert fault(http.patch("/api/assets/9", json={"notes": "blind"})) == (428, "version_required")
    assert fault(http.delete("/api/assets/9", headers={"If-Match": version})) == (409, "stale_edit")


def test_a_record_with_history_is_retired_and_one_in_use_stays(http, demo):
    person = data(http.post("/api/people", json={"name": "Nia New"}))["id"]
    http.post("/api/tools/checkout_asset", json=LOAN | {"person": "Nia New"})
    in_use = [f"people/{person}", "assets/9", "locations/1", "services/1"]

    assert [http.delete(f"/api/{path}").status_code for path in in_use] == [409] * 4
    http.post("/api/tools/checkin_asset", json={"asset": "AP-00009"})
    assert [
        data(http.delete(f"/api/{path}"))["outcome"] for path in (f"people/{person}", "assets/9", "assets/502")
    ] == ["retired"] * 3
    assert data(http.get("/api/assets/9"))["status"] == "retired"
    assert data(http.get(f"/api/people/{person}"))["retired_on"] == "2026-11-05"
    again = http.post("/api/tools/checkout_asset", json=LOAN | {"asset": "AP-00027", "person": "Nia New"})
    assert fault(again) == (409, "not_available")


@pytest.mark.parametrize(
    ("path", "fields", "expected"),
    [
        ("assets/9", {"tag": "AP-00001"}, (409, "conflict")),
        ("assets/9", {"name": None}, (422, "invalid_input")),
        ("assets/9", {"name": "a\0"}, (422, "invalid_input")),
        ("assets/9", {"extra": {"a": "b\0"}}, (422, "invalid_input")),
        ("assets/9", {"purchase_cost": 1e13}, (422, "invalid_input")),
        ("assets/9", {"colour": "red"}, (422, "invalid_input")),
        ("assets/9", {"status": "checked_out", "custodian_id": 1}, (422, "invalid_input")),
        ("assets/9", {"custodian_id": 1}, (422, "invalid_input")),
        ("assets/9", {"location_id": 999}, (404, "not_found")),
        ("assets/14", {"status": "available"}, (409, "already_checked_out")),
        ("assets/14", {"custodian_id": 1}, (409, "already_checked_out")),
        ("assets/99999", {}, (404, "not_found")),
        ("services/1", {"name": "PAYROLL"}, (409, "conflict")),
        ("dependencies/1", {"min_up": 2}, (422, "invalid_input")),
    ],
)
def test_a_bad_edit_says_why_and_changes_nothing(http, demo, path, fields, expected):
    assert (fault(http.patch(f"/api/{path}", json=fields, headers=ANY)), writes(demo)) == (expected, [])


def test_min_up_is_set_for_the_whole_group(http, demo):
    edge, *others = (each for each in data(http.get("/api/dependencies?source=CRM")) if each["group"] == "cluster")
    data(http.patch(f"/api/dependencies/{edge['id']}", json={"min_up": 1}, headers=ANY))

    assert [data(http.get(f"/api/dependencies/{each['id']}"))["min_up"] for each in others] == [1, 1]
    assert rows(demo, "SELECT count(*) FROM audit_trail WHERE operation = 'edit'") == [{"count": 3}]
    assert fault(http.post("/api/dependencies", json={"source": "CRM", "target": "crm"})) == (422, "invalid_input")


def test_a_viewer_cannot_edit(http):
    http.headers["Authorization"] = f"Bearer {data(http.post('/api/tokens', json={'name': 'v'}))['secret']}"
    attempts = (
        http.post("/api/locations", json={"name": "X"}),
        http.patch("/api/assets/9", json={}, headers=ANY),
        http.delete("/api/assets/9"),
    )

    assert [fault(each) for each in attempts] == [(403, "forbidden")] * 3
