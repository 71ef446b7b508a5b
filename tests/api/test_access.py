import logging
import re

import pytest

from assetpilot.api.app import create_app
from assetpilot.store.database import Database
from testkit.serving import create_run, serving, stream
from testkit.stub_model import call, results_in, turn
from tests.api.answers import bad_fields, data, error, names
from tests.api.callers import bearer, make_token
from tests.support.sql import rows, value

CHECK_IN = {"asset": "AP-00014"}
UI = "https://ui.example"


@pytest.fixture
def closed(serve):
    return serve(assetpilot_require_token=True, cors_origins=UI)


@pytest.fixture
def admin(demo):
    return bearer(make_token(demo, "ada", "admin"))


def test_every_route_needs_a_token(closed, admin):
    paths = closed.get("/openapi.json", headers=admin).json()["paths"]
    guarded = paths.keys() - {"/healthz", "/.well-known/assetpilot-sign-in"}
    routes = [(method, re.sub(r"{\w+}", "1", path)) for path in guarded for method in paths[path]]
    assert {("post", "/api/imports"), ("delete", "/api/tokens/1")} < set(routes)
    others = ("/openapi.json", "/mcp", "/other", "/healthz/x", "/.well-knownx", "/healthz%0a")
    for method, path in (*routes, *(("get", path) for path in others)):
        response = closed.request(method, path)
        error(response, 401, "unauthorized")
        assert response.headers["www-authenticate"].startswith("Basic" if path.endswith(".ics") else "Bearer")
    assert data(closed.get("/healthz")) == {"status": "ok"}
    for path in ("/.well-known/nothing", "/.well-known/%2e%2e/api/assets"):
        error(closed.get(path), 404, "not_found")


def test_bad_tokens(closed, admin):
    secret = admin["Authorization"].split()[1]
    for header in ("Bearer", f"Bearer {secret}0", f"Basic {secret}", secret, "Bearer a.b.c", b"Bearer \xff"):
        response = closed.get("/api/me", headers={"Authorization": header})
        assert secret not in str(error(response, 401, "unauthorized"))
    assert data(closed.get("/api/me", headers={"Authorization": f"bearer  {secret}"}))["name"] == "ada"


def test_only_the_calendar_takes_a_token_as_a_password(closed, admin):
    secret = admin["Authorization"].split()[1]
    feed = closed.get("/api/calendar.ics", auth=("anyone", secret))
    assert feed.text.startswith("BEGIN:VCALENDAR") and feed.headers["content-type"].startswith("text/calendar")
    error(closed.get("/api/calendar.ics", auth=("anyone", "wrong")), 401, "unauthorized")
    error(closed.get("/api/calendar.ics", headers={"Authorization": "Basic ?a"}), 401, "unauthorized")
    error(closed.get("/api/me", auth=("anyone", secret)), 401, "unauthorized")


def test_any_host_is_served_and_a_listed_page_can_read_its_401(closed, admin):
    assert closed.get("/api/me", headers=admin | {"Host": "assets.example"}).status_code == 200
    asking = {"Origin": UI, "Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    assert closed.options("/api/me", headers=asking).status_code == 200
    refused = closed.get("/api/me", headers={"Origin": UI})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, UI)


def test_where_none_is_required_a_token_still_sets_the_role(serve, demo):
    client = serve(anthropic_api_key=None)
    assert data(client.get("/api/me")) == {
        "person": None,
        "name": "local",
        "role": "admin",
        "visitor": False,
        "has_model": False,
        "has_uploads": False,
        "inventory_is_empty": False,
        "today": "2026-11-05",
        "holds_demo": True,
        "time_zone": "UTC",
        "currency": None,
    }
    assert data(client.get("/api/me", headers=bearer(make_token(demo, "vi", "viewer"))))["role"] == "viewer"
    error(client.get("/api/me", headers=bearer("x" * 48)), 401, "unauthorized")


def test_a_tokens_life(closed, admin, demo, caplog):
    caplog.set_level(logging.INFO)
    created = closed.post("/api/tokens", json={"name": "desk", "role": "operator"}, headers=admin)
    assert (created.status_code, created.headers["cache-control"]) == (201, "no-store")
    secret = created.json()["data"]["secret"]
    assert re.fullmatch("apt_[0-9a-f]{48}", secret)
    desk = bearer(secret)
    me = data(closed.get("/api/me", headers=desk))
    assert me.items() >= {"name": "desk", "role": "operator", "visitor": False, "has_model": True}.items()
    data(closed.post("/api/tools/checkin_asset", json=CHECK_IN, headers=desk))
    assert value(demo, "SELECT actor FROM change_sets WHERE operation = 'checkin_asset'") == "desk"
    run = create_run(closed, None, desk, replay="check-in")
    assert value(demo, "SELECT caller_id FROM runs") == f"token:{created.json()['data']['id']}"
    error(closed.post("/api/tokens", json={"name": "desk"}, headers=admin), 409, "conflict")

    assert data(closed.delete("/api/tokens/desk", headers=admin))["revoked_at"]
    error(closed.get("/api/me", headers=desk), 401, "unauthorized")
    for name in ("desk", "%00"):
        error(closed.delete(f"/api/tokens/{name}", headers=admin), 404, "not_found")
    heir = bearer(closed.post("/api/tokens", json={"name": "desk"}, headers=admin).json()["data"]["secret"])
    error(closed.get(f"/api/agent/runs/{run['id']}", headers=heir), 404, "not_found")

    listed = data(closed.get("/api/tokens", headers=admin))
    assert [(each["name"], each["role"], each["created_by"], bool(each["revoked_at"])) for each in listed] == [
        ("ada", "admin", "local", False),
        ("desk", "viewer", "ada", False),
        ("desk", "operator", "ada", True),
    ]
    stored = [rows(demo, f"SELECT * FROM {table}") for table in ("tokens", "runs", "rate_windows", "change_sets")]
    assert "/api/me" in caplog.text
    assert secret not in f"{listed} {stored} {caplog.text}"


def test_bad_token_requests(shared):
    for name in ("", "a b", "a/b", "..", "a\n", "a\0", "x" * 65, "apt_0123"):
        assert bad_fields(shared.post("/api/tokens", json={"name": name})) == ["name"]
    assert bad_fields(shared.post("/api/tokens", json={"name": "a", "role": "root"})) == ["role"]


def test_only_an_admin_manages_tokens(closed, demo):
    for role in ("viewer", "operator"):
        headers = bearer(make_token(demo, role, role))
        error(closed.get("/api/tokens", headers=headers), 403, "forbidden")
        error(closed.post("/api/tokens", json={"name": "me", "role": "admin"}, headers=headers), 403, "forbidden")
        error(closed.delete("/api/tokens/viewer", headers=headers), 403, "forbidden")
    assert value(demo, "SELECT count(*) FROM tokens WHERE revoked_at IS NULL") == 2


def test_a_viewer_cannot_write_even_through_the_agent(closed, demo, stub):
    viewer = bearer(make_token(demo, "vi", "viewer"))
    assert "checkin_asset" not in names(data(closed.get("/api/tools", headers=viewer)))
    error(closed.post("/api/tools/checkin_asset", json=CHECK_IN, headers=viewer), 403, "forbidden")
    stub.replies(turn(call("checkin_asset", CHECK_IN)), turn("I may not."))
    stream(closed, create_run(closed, "Check it in", viewer), headers=viewer)
    assert "checkin_asset" not in names(stub.requests[0]["tools"])
    assert results_in(stub.requests[1])[0]["error"]["code"] == "forbidden"
    assert value(demo, "SELECT status FROM assets WHERE id = 14") == "checked_out"


def test_runs_and_rates_are_each_callers_own(serve, demo, admin):
    client = serve(assetpilot_require_token=True, agent_rate_limit=1)
    one, two = (bearer(make_token(demo, name, "operator")) for name in ("one", "two"))
    run, other = (create_run(client, None, who | {"Idempotency-Key": "k"}, replay="check-in") for who in (one, two))
    assert run["id"] != other["id"]
    again = client.post("/api/agent/runs", json={"prompt": "Hi"}, headers=one | {"x-anthropic-key": "sk-ant-one"})
    error(again, 429, "rate_limited")
    path = f"/api/agent/runs/{run['id']}"
    for method, suffix in (("GET", ""), ("GET", "/stream"), ("POST", "/cancel")):
        error(client.request(method, path + suffix, headers=two), 404, "not_found")
    assert [len(data(client.get("/api/agent/runs", headers=who))) for who in (one, two, admin)] == [1, 1, 2]
    assert data(client.get(path, headers=admin))["status"] == "queued"


def test_while_the_database_is_away_a_token_is_neither_good_nor_bad(make_agent, admin, caplog):
    def connect():
        raise OSError("no route to db.internal")

    with Database(connect) as db, serving(create_app(make_agent(db, assetpilot_require_token=True))) as client:
        response = client.get("/api/me", headers=admin)
        assert "db.internal" not in error(response, 503, "unavailable")["message"]
        assert response.headers["retry-after"] == "5"
        for headers in (None, bearer("junk")):
            error(client.get("/api/me", headers=headers), 401, "unauthorized")
    assert "db.internal" in caplog.text
