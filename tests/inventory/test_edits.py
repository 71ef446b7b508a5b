import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.store.inventory.bulk import lock_inventory
from testkit.serving import eventually
from tests.api.answers import bad_fields, data, error
from tests.api.callers import upload
from tests.support.sql import execute, rows, value
from tests.tools.calls import at_once

WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"


def create(http, kind, **fields):
    response = http.post(f"/api/{kind}", json=fields)
    assert response.status_code == 201, response.text
    return response.json()["data"]


def edge(http, target, group):
    return create(http, "dependencies", source="Internal Wiki", target=target, group=group)


def test_edits_of_one_group_at_once_take_turns(http, demo, monkeypatch):
    monkeypatch.setattr("assetpilot.inventory.writing.CONTENTION_ATTEMPTS", 1)
    ids = [edge(http, tag, "pair")["id"] for tag in (f"AP-{number:05}" for number in range(1, 17))]
    for turn in range(8):
        at_once(
            2, lambda n, turn=turn: data(http.patch(f"/api/dependencies/{ids[n]}", json={"min_up": 2 * turn + n + 1}))
        )
        assert value(demo, "SELECT count(DISTINCT min_up) FROM dependencies WHERE group_name = 'pair'") == 1


def test_a_groups_name_ignores_case_by_every_path(http, demo):
    at_once(2, lambda n: edge(http, f"AP-0000{n + 1}", ("Cache", "cache")[n]))
    data(http.patch(f"/api/dependencies/{edge(http, 'AP-00003', None)['id']}", json={"group": "CACHE"}))
    data(upload(http, "source,target,group\nInternal Wiki,AP-00004,cAche\n"))

    assert len(rows(demo, "SELECT DISTINCT group_name FROM dependencies WHERE group_name ILIKE 'cache'")) == 1
    again = {"source": "Internal Wiki", "target": "AP-00001", "group": "cacHE"}
    error(http.post("/api/dependencies", json=again), 409, "conflict")


@pytest.mark.parametrize("writers", [10, 60])
def test_reads_go_on_while_writes_wait_behind_a_load(http, demo, writers, monkeypatch):
    monkeypatch.setattr("assetpilot.store.database.BRIEF_WAIT_SECONDS", 0.2)
    held, read = threading.Event(), threading.Event()

    def load():
        with demo.transaction() as tx:
            lock_inventory(tx)
            held.set()
            return read.wait(12)

    with ThreadPoolExecutor(writers + 1) as pool:
        loading = pool.submit(load)
        held.wait()
        sent = [pool.submit(http.patch, f"/api/assets/{n + 1}", json={"notes": "late"}) for n in range(writers)]
        eventually(lambda: value(demo, WAITING) >= 5 and sum(each.done() for each in sent) >= writers - 20)
        data(http.get("/api/assets/1"))
        read.set()
        statuses = [each.result().status_code for each in sent]

    assert loading.result()
    assert statuses.count(200) == min(writers, 20) == value(demo, "SELECT count(*) FROM assets WHERE notes = 'late'")
    assert set(statuses) <= {200, 503}


def test_an_edit_has_a_time_limit(http, demo, monkeypatch):
    monkeypatch.setattr("assetpilot.inventory.writing.EDIT_SECONDS", 0.2)
    with demo.transaction() as tx:
        lock_inventory(tx)
        error(http.patch("/api/assets/1", json={"notes": "late"}), 504, "timeout")


def test_a_tag_must_differ_by_more_than_case(http, demo):
    assert "AP-00001" in error(http.patch("/api/assets/2", json={"tag": "ap-00001"}), 409, "conflict")["message"]
    both = at_once(2, lambda n: http.post("/api/assets", json={"tag": ("new", "NEW")[n], "name": "x"}).status_code)
    assert sorted(both) == [201, 409]

    data(http.patch("/api/assets/1", json={"tag": "ap-00001"}))
    execute(demo, "UPDATE assets SET tag = 'AP-00001' WHERE id = 2")
    data(http.patch("/api/assets/2", json={"tag": "AP-00001", "notes": "Twins from an import stay editable."}))


def test_what_looks_wrong_is_saved_with_a_warning(http):
    create(http, "assets", tag="A", name="a", serial="C02XK1")
    made = create(
        http, "assets", tag="B", name="b", serial="c02xk1", purchased_on="2026-01-01", warranty_until="2025-01-01"
    )

    assert made["warnings"] == [
        "The warranty ends on 2025-01-01, before the purchase on 2026-01-01.",
        "The serial c02xk1 is also that of A.",
    ]
    assert "warnings" not in data(http.patch(f"/api/assets/{made['id']}", json={"notes": "Unrelated"}))


@pytest.mark.parametrize("kind", ["assets", "people", "locations", "services"])
def test_one_custom_field_is_edited_alone(http, kind):
    def edit(fields):
        return data(http.patch(f"/api/{kind}/1", json=fields)).get("extra", {})

    assert edit({"extra": {"Cost Centre": "7", "Rack": "A"}}) == {"Cost Centre": "7", "Rack": "A"}
    assert edit({"extra.costcentre": 8, "extra.name": "x"}) == {"Cost Centre": "8", "Rack": "A", "name": "x"}
    assert edit({"extra.RACK": None, "extra.name": " ", "extra.absent": None}) == {"Cost Centre": "8"}
    assert bad_fields(http.patch(f"/api/{kind}/1", json={"extra.a": ["b"]})) == ["extra.a"]
    assert bad_fields(http.patch(f"/api/{kind}/1", json={"extra.": "b"})) == ["extra."]


def test_replacing_the_custom_fields_keeps_the_log_groups(http):
    data(http.patch("/api/assets/1", json={"log_groups": ["/app/a"]}))
    assert data(http.patch("/api/assets/1", json={"extra": {"a": "b"}}))["log_groups"] == ["/app/a"]
    assert data(http.patch("/api/assets/1", json={"log_groups": []}))["extra"] == {"a": "b"}


@pytest.mark.parametrize("moment", ["9999-12-31T23:59-05:00", "0001-01-01T00:00+05:00", "2026-01-01T00:00+23:59"])
def test_times_at_the_ends_of_the_calendar(http, moment):
    before, after = (http.get("/api/audit", params={end: moment}).json()["meta"]["total"] for end in ("until", "since"))
    assert before + after == http.get("/api/audit").json()["meta"]["total"]
    for end in ("since", "until"):
        assert http.post("/api/investigations", json={"nodes": ["Payroll"], end: moment}).status_code in (201, 422)
        assert http.post("/api/tools/get_history", json={end: moment}).status_code in (200, 422)


@pytest.mark.parametrize(
    ("cost", "status"),
    [("0e-999999999", 200), ("0e999999999", 200), ("-0", 200), ("1e-999999999", 422), ("1e999999999", 422)],
)
def test_a_cost_with_any_exponent(http, cost, status):
    assert http.patch("/api/assets/1", json={"purchase_cost": cost}).status_code == status


def test_a_series_ends_with_the_calendar(http, demo):
    data(upload(http, "asset,kind,due_on,repeat_months\nAP-00009,repair,9999-12-15,1\n"))
    finish = {"task": value(demo, "SELECT max(id) FROM maintenance_tasks"), "action": "finish"}
    assert data(http.post("/api/tools/update_maintenance", json=finish))["next_task"] is None
