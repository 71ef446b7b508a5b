"""The routes that the web app builds its pages from."""

import json

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.kinds import BY_NAME
from testkit.serving import create_run, serving, stream
from testkit.stub_model import turn
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token
from tests.support.asking import LOAN, lend


@pytest.fixture
def client(make_agent):
    with serving(create_app(make_agent())) as http:
        yield http


def whole(client, kind, reference):
    return client.get("/api/record", params={"kind": kind, "reference": reference})


def test_a_record_of_any_kind_is_read_whole_with_its_history(client):
    for kind in BY_NAME.values():
        for row in data(client.get(f"/api{kind.path}?per_page=1")):
            record = data(whole(client, kind.name, row["id"]))
            assert record["version"] == data(client.get(f"/api{kind.path}/{row['id']}"))["version"]
            assert {link.column for link in kind.links} <= set(record["values"])
        assert data(client.get(f"/api/history?kind={kind.name}&id=1")) == []
    assert data(whole(client, "assets", "ap-00502"))["id"] == 502
    error(whole(client, "people", 99999), 404, "not_found")


def test_an_id_reference_is_never_taken_for_part_of_a_name(client):
    client.post("/api/people", json={"name": "Agent 9"})
    lent = data(client.post("/api/tools/checkout_asset", json=LOAN | {"asset": "id:9", "person": "id:9"}))
    assert (lent["asset"]["id"], lent["checkout"]["person"]["id"]) == (9, 9)


def test_an_edit_and_a_removal_honour_their_keys(client):
    made = client.post("/api/locations", json={"name": "Loft"}).json()["data"]
    path, edit = f"/api/locations/{made['id']}", {"city": "Oslo", "version": made["version"]}
    first, again = (data(client.patch(path, json=edit, headers={"Idempotency-Key": "e"})) for _ in "12")
    gone, still = (data(client.delete(path, headers={"Idempotency-Key": "d"})) for _ in "12")
    assert (first, gone) == (again, still)
    assert [each["operation"] for each in data(client.get("/api/changes"))] == ["delete", "edit", "create"]


def test_a_run_is_linked_and_undoable_only_for_those_who_may_see_it(client, demo, stub):
    ada, bob = (bearer(make_token(demo, name, "operator")) for name in ("ada", "bob"))
    stub.turns(turn(lend(LOAN["asset"])), turn("Lent to Büro."))
    stream(client, run := create_run(client, "Go", ada), headers=ada)

    def seen(headers):
        change = data(client.get("/api/history?kind=assets&id=9", headers=headers))[0]["change"]
        found = data(client.get("/api/agent/conversations?q=go buro", headers=headers))
        return change["run_id"], change["undoable"], [each["latest_run_id"] for each in found]

    assert (seen(ada), seen(bob)) == ((run["id"], True, [run["id"]]), (None, False, []))
    assert data(client.get("/api/agent/conversations?q=%25", headers=ada)) == []


def test_the_calendar_says_which_entries_clash_and_which_it_cannot_judge(client):
    for asset, start, end in (("App-Server-01", 10, 12), ("App-Server-02", 11, 13), ("AP-00009", 14, 15)):
        times = {"due_on": "2027-03-09", "starts_at": f"{start}:00", "ends_at": f"{end}:00"}
        data(client.post("/api/tools/schedule_maintenance", json={"assets": [asset], "kind": "repair", **times}))
    entries = data(client.get("/api/calendar?first=2027-03-09&last=2027-03-09"))["entries"]
    assert [each["verdict"] for each in entries if each["starts_at"]] == ["clash", "clash", "no_dependents"]


def test_an_entry_of_repeats_names_all_its_tasks_and_no_others(client):
    def book(numbers, day):
        work = {"assets": [f"AP-{each:05}" for each in numbers], "kind": "other", "due_on": day, "repeat_months": 1}
        return data(client.post("/api/tools/schedule_maintenance", json=work))["scheduled"]

    booked = book(range(1, 15), "2027-02-09")
    book([15], "2027-02-10")
    entries = data(client.get("/api/calendar?first=2027-03-09&last=2027-03-09"))["entries"]
    (entry,) = [each for each in entries if each["kind"] == "other"]
    # AP-00002 is lost, so its task will not be carried out.
    assert entry["task_ids"] == [each["task_id"] for each in booked if each["asset"]["tag"] != "AP-00002"]
    assert entry["tasks"]["total"] == 13
    assert entry["due_days"] == ["2027-02-09"]


def test_a_scenario_goes_on_without_an_unknown_name_only_if_asked_to(client):
    scenario = {"nodes": ["DB-Server", "Gone"]}
    error(client.post("/api/impact", json=scenario), 404, "not_found")
    found = data(client.post("/api/impact", json=scenario | {"skip_unknown": True}))
    assert (found["counts"]["services"], list(found["unknown"])) == (6, ["Gone"])
    error(client.post("/api/impact", json={"nodes": ["Gone"], "skip_unknown": True}), 404, "not_found")


def test_a_file_with_no_known_column_has_an_outline(client):
    file, headers = b"Stock list\nNr;Lage\n1;gut\n2;gut\n", {"Content-Type": "application/octet-stream"}
    (sheet,) = data(client.post("/api/imports/outline", content=file, headers=headers))["sheets"]
    assert [(each["title"], each["labels"]) for each in sheet["columns"]] == [("Nr", ["1", "2"]), ("Lage", ["gut"])]


def test_each_figure_of_attention_is_the_total_of_its_list(client):
    watched = data(client.get("/api/attention"))
    for each in watched:
        asked = {"where": json.dumps(each["where"]), "sort": each["sort"], "fields": "id", "per_page": 2}
        listed = client.get(f"/api/{each['kind']}", params=asked).json()
        assert each["total"] == listed["meta"]["total"]
        assert [row["id"] for row in each["items"]] == [row["id"] for row in listed["data"]]
    assert sum(each["total"] > 0 for each in watched) >= 5


def test_a_zero_for_attention_says_what_it_could_not_see(client):
    def figure(title):
        return next(each for each in data(client.get("/api/attention")) if each["title"].startswith(title))

    assert (figure("Open incidents")["total"], figure("Open incidents")["is_recorded"]) == (0, False)
    before = figure("Warranties")
    first = [{"field": "id", "op": "eq", "value": before["items"][0]["id"]}]
    blanking = {"kind": "assets", "where": first, "values": {"warranty_until": None}}
    data(client.post("/api/tools/update_records", json=blanking))
    after = figure("Warranties")
    assert (after["total"], after["is_recorded"]) == (before["total"] - 1, True)
    assert after["notes"] != before["notes"] and after["notes"][0].startswith("warranty_until is blank in")


def test_a_record_counts_those_that_link_to_it(client):
    before = data(whole(client, "assets", 9))["linked"]
    data(client.post("/api/tools/checkout_asset", json=LOAN | {"asset": "id:9"}))
    assert data(whole(client, "assets", 9))["linked"] == before | {"checkouts.asset": before["checkouts.asset"] + 1}
    server = data(whole(client, "assets", "DB-Server"))
    for end in ("source", "target"):
        total = client.get(f"/api/dependencies?{end}=DB-Server").json()["meta"]["total"]
        assert server["linked"][f"dependencies.{end}_asset"] == total > 0


@pytest.mark.parametrize("q", ["AP-00502", "AP-00"])
def test_a_search_of_few_or_many_matches_counts_the_blanks_that_it_could_not_search(client, q):
    found = client.get("/api/assets", params={"q": q, "fields": "tag"}).json()["meta"]
    assert found["total"] == client.get("/api/assets", params={"q": q}).json()["meta"]["total"] > 0
    assert ("serial is blank in 8 assets. They are left out." in found["notes"]) == (q == "AP-00502")


def test_a_search_without_a_match_says_once_where_the_text_is(client):
    assert client.get("/api/assets?q=lenovo&fields=tag").json()["meta"]["notes"] == [
        'None of the 506 assets has "lenovo" in tag or name or serial.',
        '"lenovo" occurs in manufacturer (23).',
        "serial is blank in 8 assets. They are left out.",
    ]
