"""Runs whose driver dies, is replaced, or repeats a step."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from assetpilot.agent.calls import run_call
from assetpilot.agent.turns import take_turn
from assetpilot.store.runs import leases
from assetpilot.store.runs.run_rows import LeaseLost
from testkit.serving import PATIENCE, create_run, eventually, named, server_process, shown_text, stream
from testkit.stub_model import Gate, call, results_in, turn
from tests.conftest import SERVER_KEY
from tests.support.asking import ME, follow, start, writes
from tests.support.sql import execute, value

KEY = "sk-ant-caller-0123456789"
BOOKING = call("schedule_maintenance", {"assets": ["DB-Server"], "kind": "repair", "due_on": "2026-11-20"})
RETURN = call("checkin_asset", {"asset": "AP-00014"})
WAITING_FOR_A_LOCK = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


@pytest.fixture
def serve(tmp_path, demo_url, stub):
    variables = {"DATABASE_URL": demo_url, "ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url}
    return lambda: server_process(tmp_path / "log", AGENT_LEASE_SECONDS="1", **variables)


@pytest.mark.parametrize("headers", [{}, {"x-anthropic-key": KEY}], ids=["server key", "own key"])
def test_a_run_killed_while_the_model_speaks_goes_on(serve, stub, demo, headers):
    gate = Gate()
    stub.replies(turn(BOOKING), turn("Half", gate), turn("Booked."))
    with serve() as (process, client):
        run = create_run(client, "Book it", headers)
        with client.stream("GET", run["stream_url"], headers=headers):
            assert gate.reached.wait(PATIENCE)
            process.kill()
    with serve() as (_, client):
        if not headers:
            eventually(lambda: client.get(f"/api/agent/runs/{run['id']}").json()["data"]["status"] == "succeeded")
        events = stream(client, run, headers=headers)

    assert (shown_text(events), named(events, "step_reset")) == ("Booked.", [{"step": 3}])
    assert writes(demo) == ["schedule_maintenance"]
    assert {each["authorization"] for each in stub.headers} == {f"Bearer {KEY if headers else SERVER_KEY}"}


def test_a_run_killed_within_a_write_makes_it_once(serve, stub, demo):
    stub.turns(turn(BOOKING), turn(RETURN), turn("Both done."))
    with serve() as (process, client), demo.transaction() as blocker:
        blocker.execute("SELECT FROM assets WHERE tag = 'AP-00014' FOR UPDATE")
        run = create_run(client, "Book one and return the other")
        eventually(lambda: value(demo, WAITING_FOR_A_LOCK))
        process.kill()
        process.wait()
    assert writes(demo) == ["schedule_maintenance"]
    with serve() as (_, client):
        events = stream(client, run)

    assert [result["is_error"] for result in named(events, "tool_result")] == [False, False]
    assert (writes(demo), len(stub.requests)) == (["schedule_maintenance", "checkin_asset"], 3)


def test_every_step_is_safe_to_repeat(make_agent, stub, demo):
    stub.turns(turn(RETURN), turn("Done."))
    agent = make_agent()
    run = start(agent, key=KEY)
    handle, model = agent.handle(run.id), agent.models.on_key(KEY)

    assert take_turn(handle, model) == take_turn(handle, model)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: run_call(handle, 2), range(8)))
    assert [take_turn(handle, model).action for _ in range(2)] == ["done", "done"]
    assert results == results_in(stub.requests[1]) * 8
    assert (len(follow(agent, run).named("tool_result")), writes(demo)) == (1, ["checkin_asset"])


def test_a_driver_that_lost_its_lease_can_do_nothing(make_agent, stub, demo):
    stub.turns(turn(RETURN))
    agent = make_agent()
    run = start(agent, key=KEY)
    with demo.transaction() as tx:
        stale = replace(agent.handle(run.id), fence=leases.acquire(tx, run.id, 0))
    take_turn(stale, agent.models.on_key(KEY))
    with demo.transaction() as tx:
        assert (leases.acquire(tx, run.id, 60), leases.acquire(tx, run.id, 60)) == (2, None)

    for step in (lambda: run_call(stale, 2), lambda: take_turn(stale, agent.models.on_key(KEY))):
        with pytest.raises(LeaseLost):
            step()
    assert (writes(demo), agent.get(ME, run.id).status) == ([], "running")


def test_only_the_latest_attempt_at_a_turn_counts(make_agent, stub, demo):
    gate = Gate()
    stub.replies(turn(gate, BOOKING), turn(RETURN))
    agent = make_agent()
    handle, model = agent.handle(start(agent, key=KEY).id), agent.models.on_key(KEY)
    with ThreadPoolExecutor(1) as pool:
        overtaken = pool.submit(take_turn, handle, model)
        assert gate.reached.wait(PATIENCE)
        latest = take_turn(handle, model)
        gate.opened.set()

    assert (overtaken.result().action, [step.name for step in latest.calls]) == ("turn", ["checkin_asset"])
    assert len(agent.get(ME, handle.run_id).steps) == 2


def test_a_run_outlives_its_database_connections(make_agent, stub, demo):
    gate = Gate()
    stub.turns(turn(RETURN), turn("Half ", gate, "and half."))
    agent = make_agent()
    run = start(agent)
    assert gate.reached.wait(PATIENCE)
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    execute(demo, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
    gate.opened.set()

    assert (shown_text(follow(agent, run).events), writes(demo)) == ("Half and half.", ["checkin_asset"])
