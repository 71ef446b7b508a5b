"""Every request goes to the test's own server. Only the headers name other addresses."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import local_caller
from testkit.serving import create_run, eventually, shown_text, stream
from testkit.stub_model import call, turn
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token, upload
from tests.support.sql import execute, rows

ADDRESS = "CloudFront-Viewer-Address"
OWN_KEY = {"x-anthropic-key": "sk-ant-visitor-0123"}


@pytest.fixture
def public(serve):
    return lambda **settings: serve(assetpilot_public_demo=True, assetpilot_client_address_header=ADDRESS, **settings)


def create(client, address, headers=None):
    return client.post("/api/agent/runs", json={"replay": "check-in"}, headers={ADDRESS: address} | (headers or {}))


def test_a_visitor_reads_and_replays_but_spends_only_their_own_key(public, stub):
    client = public(agent_replay_speed=1000)
    me = data(client.get("/api/me"))
    assert me.items() >= {"name": "visitor", "role": "viewer", "visitor": True, "has_model": True}.items()
    assert data(client.get("/api/assets/14"))["tag"] == "AP-00014"
    error(client.post("/api/tools/checkin_asset", json={"asset": "AP-00014"}), 403, "forbidden")
    error(client.get("/api/tokens"), 403, "forbidden")
    error(client.get("/api/me", headers=bearer("x" * 48)), 401, "unauthorized")
    assert stream(client, create_run(client, "Summarize the fleet"))[-1].data["mode"] == "replay"
    error(client.post("/api/agent/runs", json={"prompt": "Write a poem"}), 422, "no_model")
    stub.replies(turn("A poem."))
    assert shown_text(stream(client, create_run(client, "Write a poem", OWN_KEY), headers=OWN_KEY)) == "A poem."
    assert [OWN_KEY["x-anthropic-key"] in str(headers) for headers in stub.headers] == [True]
    assert data(client.get("/api/agent/runs")) == []


def posting(path, body):
    return lambda client, db, admin: client.post(path, json=body, headers=admin).raise_for_status()


def by_sql(sql):
    return lambda client, db, admin: execute(db, sql)


WAYS_IN = {
    "an import": lambda client, db, admin: data(upload(client, b"tag\nREAL-1\n", admin)),
    "a tool": posting("/api/tools/create_records", {"kind": "people", "records": [{"name": "Real"}]}),
    "an edit": posting("/api/tools/update_records", {"kind": "assets", "records": ["9"], "values": {"notes": "Real"}}),
    "an alert": posting("/api/alerts", {"node": "real-host", "summary": "It is down"}),
    "a deploy": posting("/api/deploys", {"node": "DB-Server", "release": "real"}),
    "an investigation": posting("/api/investigations", {"nodes": ["DB-Server"], "mode": "no_model"}),
    "a source": by_sql("INSERT INTO sources VALUES (DEFAULT, 'real', 'netbox', NULL, '{}', NULL, 'ada', now())"),
    "a table that is new": by_sql("CREATE TABLE notes AS SELECT 'Real' AS note"),
}


@pytest.mark.parametrize("way_in", WAYS_IN)
def test_real_data_closes_the_demo(public, demo, way_in, caplog):
    client, admin = public(), bearer(make_token(demo, "ada", "admin"))
    data(client.get("/api/assets/9"))
    WAYS_IN[way_in](client, demo, admin)
    for _ in range(2):
        error(client.get("/api/assets/9"), 401, "unauthorized")
    assert caplog.text.count("The public demo is closed") == 1


def test_seeding_over_real_data_does_not_open_its_history(public, demo, clock):
    execute(demo, "INSERT INTO people (name) VALUES ('Real')")
    seed_demo(demo, clock, local_caller("cli"), force=True)
    error(public().get("/api/changes"), 401, "unauthorized")


def test_a_visitors_open_stream_shows_nothing_that_came_in_since(public, demo, stub):
    client = public()
    stub.turns(turn(call("get_asset", {"asset": "AP-00009"})), turn("Done."))
    run = create_run(client, "Look at it", OWN_KEY)
    with ThreadPoolExecutor(1) as pool:
        with demo.transaction() as tx:
            tx.execute("LOCK TABLE model_spend; UPDATE assets SET notes = 'Real'")
            events = pool.submit(stream, client, run, headers=OWN_KEY)
            eventually(lambda: stub.requests)
        assert "Real" not in str(events.result())


def test_visitors_do_not_share_idempotency_keys(public):
    client, key = public(), {"Idempotency-Key": "k" * 255}
    first, repeat, other = (
        create(client, address, key).json()["data"]["id"] for address in ("192.0.2.1:1", "192.0.2.1:2", "192.0.2.2:1")
    )
    assert first == repeat != other


def test_neither_a_new_key_nor_a_new_address_escapes_the_limit(public):
    client = public(agent_rate_limit=1)
    assert create(client, "192.0.2.1:1", OWN_KEY).status_code == 201
    assert create(client, "192.0.2.1:1", {"x-anthropic-key": "sk-ant-another"}).status_code == 429
    assert create(client, "192.0.2.2:1", OWN_KEY).status_code == 429
    assert create(client, "192.0.2.2:1").status_code == 201


def test_how_addresses_are_read(public, demo):
    client = public()
    for address in ("192.0.2.1:443", "::ffff:192.0.2.1:80", "2001:db8:0:1::5:46532", "2001:db8:0:1:a:b:c:d:443", "?"):
        create(client, address, {"X-Forwarded-For": "192.0.2.9"})
    assert rows(demo, "SELECT subject, cardinality(hits) AS hits FROM rate_windows ORDER BY subject") == [
        {"subject": "run creations: address 127.0.0.1", "hits": 1},
        {"subject": "run creations: address 192.0.2.1", "hits": 2},
        {"subject": "run creations: address 2001:db8:0:1::/64", "hits": 2},
    ]
