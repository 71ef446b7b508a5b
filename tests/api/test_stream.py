import pytest

from assetpilot.agent import service
from testkit.serving import create_run, events_in, eventually, named, shown_text, stream
from testkit.stub_model import Gate, turn
from tests.api.answers import bad_fields, error
from tests.support.sql import execute

PROMPT = "Check in asset AP-00014"


def test_a_finished_run_streams_again_from_every_position(shared):
    run = create_run(shared, PROMPT)
    events = stream(shared, run)
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert list(dict.fromkeys(event.name for event in events)) == [
        *("progress", "tool_call", "tool_result", "text", "done")
    ]
    assert named(events, "tool_call")[0]["input"] == {"asset": "AP-00014"}
    assert stream(shared, run) == events
    for seen in range(len(events) + 2):
        assert stream(shared, run, headers={"Last-Event-ID": str(seen)}) == events[seen:]


def test_resuming_a_run_that_is_under_way(serve, stub):
    stub.replies(turn("One\r\n\ndata: two. ", gate := Gate(), "Three\u2028four."))
    client = serve()
    run = create_run(client, "Count")
    with client.stream("GET", run["stream_url"]) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        assert response.headers["cache-control"] == "no-store"
        first = next(events_in(response))
    with client.stream("GET", run["stream_url"], headers={"Last-Event-ID": str(first.id)}) as response:
        gate.opened.set()
        events = [first, *events_in(response)]
    assert events == stream(client, run)
    assert (shown_text(events), len(stub.requests)) == ("One\r\n\ndata: two. Three\u2028four.", 1)


def test_a_silent_run_gets_keep_alives(serve, stub, monkeypatch):
    monkeypatch.setattr("assetpilot.api.routes.stream.KEEP_ALIVE_SECONDS", 0.05)
    stub.replies(turn(gate := Gate(), "Here."))
    client = serve()
    with client.stream("GET", create_run(client, "Hello")["stream_url"]) as response:
        lines = filter(None, response.iter_lines())
        assert [next(lines)[:6], next(lines)[:6]] == [": ping"] * 2
        gate.opened.set()
        assert "event: done" in list(lines)


def test_a_stream_that_reaches_its_time_limit_leaves_the_run_going(serve, stub):
    stub.replies(turn(gate := Gate(), "Here."))
    brief = serve(agent_stream_seconds=0.1)
    run = create_run(brief, "Hello")
    assert stream(brief, run) == []
    gate.opened.set()
    assert shown_text(stream(serve(), run)) == "Here."


def test_open_streams_are_capped_and_each_gives_its_place_back(serve, stub):
    stub.replies(turn(gate := Gate(), "Here."))
    client = serve(agent_max_streams=2)
    url = create_run(client, "Hello")["stream_url"]
    assert [client.get(url, params={"speed": "x"}).status_code for _ in range(3)] == [422] * 3
    with client.stream("GET", url) as first:
        with client.stream("GET", url) as second:
            refused = client.get(url)
            assert (first.status_code, second.status_code, refused.headers["retry-after"]) == (200, 200, "5")
            assert "too many open streams" in error(refused, 503, "unavailable")["message"]

        def opens():
            with client.stream("GET", url) as third:
                return third.status_code == 200

        eventually(opens)
        gate.opened.set()
        assert shown_text(events_in(first)) == "Here."


def test_servers_share_a_cap_on_streams_and_a_dead_ones_place_lapses(serve, stub, demo):
    stub.replies(turn(gate := Gate(), "Here."))
    one, other = (serve(agent_max_shared_streams=1) for _ in range(2))
    execute(demo, "INSERT INTO open_streams (expires_at) VALUES (now())")
    url = create_run(one, "Hello")["stream_url"]
    assert one.get(url, params={"speed": "x"}).status_code == 422
    with one.stream("GET", url) as first:
        error(other.get(url), 503, "unavailable")
        gate.opened.set()
        assert shown_text(events_in(first)) == "Here."
    assert other.get(url).status_code == 200


def test_speed_sets_the_pace_but_not_the_events(shared, monkeypatch):
    speeds, play = [], service.play

    def watched(handle, replay, speed):
        speeds.append(speed)
        play(handle, replay, speed)

    monkeypatch.setattr(service, "play", watched)
    usual, fast = (stream(shared, create_run(shared, PROMPT), params=query) for query in ({}, {"speed": 5000}))
    assert speeds == [1000, 5000]
    assert (usual[:-1], usual[-1].data["duration_ms"]) == (fast[:-1], fast[-1].data["duration_ms"])


@pytest.mark.parametrize("bad", ["-1", "x", "nan", "inf", "9" * 30])
def test_bad_speeds_and_positions(shared, bad):
    url = create_run(shared, PROMPT)["stream_url"]
    assert bad_fields(shared.get(url, params={"speed": bad})) == ["speed"]
    assert bad_fields(shared.get(url, headers={"Last-Event-ID": bad})) == ["last-event-id"]
