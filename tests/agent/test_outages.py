"""What an outage or a silent model may not cost a run: its events, its budget, or work for the database."""

import pytest

from assetpilot.agent.turns import take_turn
from assetpilot.domain.errors import Unavailable
from assetpilot.store.runs import leases, run_rows, run_steps
from testkit.serving import PATIENCE, eventually
from testkit.stub_model import TURN_COST, Failure, Gate, call, turn
from tests.support.asking import ME, follow, start
from tests.support.sql import value

KEY = "sk-ant-caller-0123456789"
RESERVED = "SELECT sum(microdollars) / 1e6 FROM budget_holds"


def away(*_):
    raise Unavailable("The database cannot be reached.")


def test_a_stream_keeps_its_events_when_the_database_goes_within_a_poll(make_agent, stub, monkeypatch):
    stub.turns(turn(call("summarize_fleet")))
    agent = make_agent()
    run = start(agent, key=KEY)
    take_turn(agent.handle(run.id), agent.models.on_key(KEY))
    follower = agent.follow(ME, run.id, KEY)

    monkeypatch.setattr(leases, "acquire", away)
    with pytest.raises(Unavailable):
        follower.poll()
    monkeypatch.setattr(leases, "acquire", lambda *_: None)

    assert [event.id for event in follower.poll()] == [1]


@pytest.mark.parametrize("reply", [turn("Half"), Failure(500)], ids=["while it spoke", "before it spoke"])
def test_attempts_that_were_cut_off_do_not_use_up_the_cap(make_agent, stub, demo, monkeypatch, reply):
    stub.replies(reply, reply, reply, turn("Whole."))
    agent = make_agent()
    run = start(agent, key=KEY)
    with monkeypatch.context() as patch:
        patch.setattr("assetpilot.agent.turns._conclude", away)
        for _ in range(3):
            with pytest.raises(Unavailable):
                take_turn(agent.handle(run.id), agent.models.on_key(KEY))

    assert follow(agent, run, key=KEY).ending == ("succeeded", None)
    # Each is still charged, for its input at the least.
    assert 2 * TURN_COST < value(demo, RESERVED) < 0.5


def test_a_run_whose_model_is_silent_takes_no_lock_and_still_hears_a_cancel(make_agent, stub, monkeypatch):
    gate, checks, locks = Gate(), [], []
    stub.turns(turn(gate))
    check, lock = run_steps.awaits_attempt, run_rows.lock
    monkeypatch.setattr(run_rows, "lock", lambda *given: locks.append(given) or lock(*given))
    monkeypatch.setattr(run_steps, "awaits_attempt", lambda *given: checks.append(len(locks)) or check(*given))
    run = start(make_agent())
    eventually(lambda: len(checks) > len(set(checks)))

    make_agent().cancel(ME, run.id)

    assert gate.client_left.wait(PATIENCE)
