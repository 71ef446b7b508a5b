from uuid import uuid4

import pytest

from testkit.serving import PATIENCE, create_run, events_in, stream
from testkit.stub_model import Gate, turn
from tests.api.answers import bad_fields, data, error

RUNS = "/api/agent/runs"
PROMPT = "Check in asset AP-00014"


def test_a_run_from_creation_to_its_steps(shared):
    response = shared.post(RUNS, json={"prompt": "check in asset ap-00014!"})
    run = response.json()["data"]
    assert (response.status_code, response.headers["location"]) == (201, f"{RUNS}/{run['id']}")
    assert run["stream_url"] == f"{RUNS}/{run['id']}/stream"
    assert (run["status"], run["mode"], run["recorded"], run["steps"]) == ("queued", "replay", "synthetic", [])
    stream(shared, run)
    ended = data(shared.get(response.headers["location"]))
    assert (ended["status"], ended["iterations"], ended["stop_reason"]) == ("succeeded", 2, "end_turn")
    assert [step["kind"] for step in ended["steps"]] == ["model", "tool", "model"]
    assert "9 days late" in ended["answer"]
    assert data(shared.post(f"{RUNS}/{run['id']}/cancel")) == ended


def test_no_model_and_no_recording_gives_the_catalog(shared):
    catalog = data(shared.get("/api/agent/replays"))
    assert (len(catalog), catalog[2]["prompt"]) == (8, PROMPT)
    for request, code in (
        ({"prompt": "Write a poem"}, "no_model"),
        ({"prompt": PROMPT, "mode": "live"}, "no_model"),
        ({"replay": "poem"}, "no_recording"),
    ):
        assert error(shared.post(RUNS, json=request), 422, code)["details"]["replays"] == catalog


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "body"),
        ({"prompt": "x" * 20_001}, "prompt"),
        ({"prompt": PROMPT, "mode": "fast"}, "mode"),
        ({"prompt": PROMPT, "model": "other"}, "model"),
        ({"replay": "check-in", "mode": "mock"}, "body"),
    ],
)
def test_bad_requests(shared, body, field):
    assert bad_fields(shared.post(RUNS, json=body)) == [field]


def test_a_malformed_key_is_not_echoed(shared):
    response = shared.post(RUNS, json={"prompt": PROMPT}, headers={"x-anthropic-key": "sk-ant secret"})
    error(response, 422, "invalid_input")
    assert "secret" not in response.text


@pytest.mark.parametrize("unknown", ["7", "%00", "00000000-0000-0000-0000-000000000000"])
def test_unknown_runs(shared, unknown):
    for method, ending in (("GET", ""), ("GET", "/stream"), ("POST", "/cancel")):
        error(shared.request(method, f"{RUNS}/{unknown}{ending}"), 404, "not_found")
    error(shared.post(RUNS, json={"prompt": PROMPT, "conversation_id": unknown}), 404, "not_found")


def test_a_key_creates_one_run(shared):
    key = {"Idempotency-Key": str(uuid4())}
    before = shared.get(RUNS).json()["meta"]["total"]
    error(shared.post(RUNS, json={"prompt": "Write a poem"}, headers=key), 422, "no_model")
    assert create_run(shared, PROMPT, key) == create_run(shared, PROMPT, key)
    error(shared.post(RUNS, json={"prompt": "Summarize the fleet"}, headers=key), 409, "idempotency_conflict")
    assert shared.get(RUNS).json()["meta"]["total"] == before + 1


def test_listing(serve):
    client = serve(anthropic_api_key=None)
    first, second = create_run(client, PROMPT), create_run(client, PROMPT)
    third = create_run(client, PROMPT, conversation_id=first["conversation_id"])
    client.post(f"{RUNS}/{second['id']}/cancel")
    for query, expected in (
        ({}, [third, second, first]),
        ({"page": 2, "per_page": 2}, [first]),
        ({"status": "cancelled"}, [second]),
        ({"conversation_id": first["conversation_id"]}, [third, first]),
    ):
        assert [run["id"] for run in data(client.get(RUNS, params=query))] == [run["id"] for run in expected]


def test_cancelling_ends_the_open_stream(serve, stub):
    stub.replies(turn("Thinking it over.", gate := Gate()))
    client = serve()
    run = create_run(client, "Hello")
    assert gate.reached.wait(PATIENCE)
    busy = client.post(RUNS, json={"prompt": "And?", "conversation_id": run["conversation_id"]})
    assert error(busy, 409, "conversation_busy")["details"] == {"run_id": run["id"]}
    with client.stream("GET", run["stream_url"]) as response:
        assert data(client.post(f"{RUNS}/{run['id']}/cancel"))["status"] == "cancelled"
        *_, last = events_in(response)
    assert (last.name, last.data["status"]) == ("done", "cancelled")
    assert gate.client_left.wait(PATIENCE)
