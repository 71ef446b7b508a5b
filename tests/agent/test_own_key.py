"""Runs on a caller's own key."""

import logging

import pytest

from assetpilot.api.app import create_app
from assetpilot.store.runs import leases
from testkit.serving import PATIENCE, create_run, events_in, eventually, named, serving, shown_text, stream
from testkit.stub_model import Failure, Gate, call, turn
from tests.support.asking import LOAN, writes
from tests.support.sql import rows

KEY = "my-own-key-0123456789abcdef"
WITH_KEY = {"x-anthropic-key": KEY}


@pytest.fixture
def agent(make_agent):
    return make_agent(agent_max_attempts=2)


@pytest.fixture
def client(agent):
    with serving(create_app(agent)) as client:
        yield client


def everything_stored(db):
    tables = rows(db, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return str([rows(db, f"SELECT CAST(t AS text) FROM {table['tablename']} t") for table in tables])


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Failure(401, "authentication_error", f"invalid x-api-key: {KEY}"), "invalid_api_key"),
        (Failure(400, "invalid_request_error", f"{'.' * 490}{KEY} has no credit"), "model_error"),
        (Failure(500, "api_error", f"Bearer {KEY}"), "model_unavailable"),
        (turn("Hi", {"type": "error", "error": {"type": "api_error", "message": KEY}}), "model_unavailable"),
    ],
)
def test_the_key_is_in_no_log_table_or_event_even_when_echoed(client, stub, demo, caplog, reply, code):
    caplog.set_level(logging.DEBUG)
    stub.respond = lambda request: reply
    run = create_run(client, f"My key is {KEY}", WITH_KEY)
    events = stream(client, run, headers=WITH_KEY)
    stored = everything_stored(demo)

    assert stub.headers[0]["authorization"] == f"Bearer {KEY}"
    assert named(events, "error")[0]["code"] == code
    assert run["id"] in stored and "/v1/messages" in caplog.text
    for place in (stored, caplog.text, str(events), client.get(f"/api/agent/runs/{run['id']}").text):
        assert KEY[:10] not in place


def test_the_run_never_falls_back_to_the_servers_key(client, agent, stub):
    stub.turns(turn("OK"))
    run = create_run(client, "Hello", WITH_KEY)
    agent.resume_orphans()
    without_key = client.get(run["stream_url"])

    assert (without_key.status_code, without_key.json()["error"]["code"], stub.requests) == (401, "key_required", [])
    assert shown_text(stream(client, run, headers=WITH_KEY)) == "OK"
    assert shown_text(stream(client, run)) == "OK"
    assert [headers["authorization"] for headers in stub.headers] == [f"Bearer {KEY}"]


def test_the_run_stops_with_its_stream_and_goes_on_with_the_next(client, stub, demo):
    gate = Gate()
    stub.replies(turn(call("checkout_asset", LOAN)), turn("Half", gate), turn("Lent."))
    run = create_run(client, "Lend it", WITH_KEY)
    seen = []
    with client.stream("GET", run["stream_url"], headers=WITH_KEY) as response:
        for event in events_in(response):
            seen.append(event)
            if event.name == "text":
                break

    def lease_is_free():
        with demo.snapshot() as tx:
            return not leases.is_held(tx, run["id"])

    assert gate.client_left.wait(PATIENCE)
    eventually(lease_is_free)
    assert (client.get(f"/api/agent/runs/{run['id']}").json()["data"]["status"], len(stub.requests)) == ("running", 2)
    seen += stream(client, run, headers=WITH_KEY | {"Last-Event-ID": str(seen[-1].id)})
    assert [event.id for event in seen] == list(range(1, len(seen) + 1))
    assert (shown_text(seen), writes(demo)) == ("Lent.", ["checkout_asset"])


def test_a_second_stream_only_tails(client, make_agent, stub):
    gate = Gate()
    stub.turns(turn("One ", gate, "answer."))
    run = create_run(client, "Hello", WITH_KEY)
    with serving(create_app(make_agent())) as other, client.stream("GET", run["stream_url"], headers=WITH_KEY) as first:
        assert gate.reached.wait(PATIENCE)
        with other.stream("GET", run["stream_url"], headers=WITH_KEY) as second:
            tailing = events_in(second)
            opening = next(tailing)
            gate.opened.set()
            assert [opening, *tailing] == list(events_in(first))
    assert len(stub.requests) == 1
