"""A model that fails, costs too much, or is cancelled."""

import pytest

from assetpilot.agent import turns
from assetpilot.agent.calls import run_call
from assetpilot.agent.turns import take_turn
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Usage
from assetpilot.llm.prices import microdollars, price_of, total_price
from assetpilot.settings import Settings
from testkit.serving import PATIENCE, eventually, shown_text
from testkit.stub_model import CUT, USAGE, Failure, Gate, call, turn
from tests.support.asking import LOAN, ME, ask, follow, start, writes
from tests.support.sql import execute

KEY = "sk-ant-caller-0123456789"
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.mark.parametrize(
    "fault",
    [
        Failure(429, "rate_limit_error"),
        Failure(500),
        Failure(529, "overloaded_error"),
        turn("Half an ans", call("checkout_asset", LOAN), CUT),
        turn("Half an ans", call("checkout_asset", LOAN))[:-2],
        turn("Half an ans", OVERLOADED),
        turn("Half an ans", call("checkout_asset", LOAN), stop="server_timeout"),
    ],
)
def test_a_transient_fault_resets_the_step_and_tries_again(make_agent, stub, demo, fault):
    stub.replies(fault, turn("The whole answer."))
    asked = ask(make_agent())

    assert (asked.ending, asked.run.iterations, asked.run.steps[0].attempts) == (("succeeded", None), 1, 2)
    assert asked.named("step_reset") == [{"step": 1}]
    assert shown_text(asked.events) == "The whole answer."
    assert stub.requests[0] == stub.requests[1]
    assert writes(demo) == []


def test_an_attempt_that_broke_off_is_paid_for(make_agent, stub):
    stub.replies(turn("x" * 400, CUT), turn("OK"))
    usage = ask(make_agent()).run.usage

    assert (usage.input_tokens, usage.output_tokens) == (200, 100 + 50)


@pytest.mark.parametrize(
    ("fault", "code", "requests"),
    [
        (Failure(401, "authentication_error"), "invalid_api_key", 1),
        (Failure(400, "invalid_request_error"), "model_error", 1),
        (Failure(429, "rate_limit_error"), "rate_limited", 3),
        (Failure(503), "model_unavailable", 3),
    ],
)
def test_a_lasting_fault_fails_the_run(make_agent, stub, fault, code, requests):
    stub.respond = lambda request: fault
    asked = ask(make_agent(agent_max_attempts=3))

    assert (asked.ending, len(stub.requests)) == (("failed", code), requests)
    assert [error["code"] for error in asked.named("error")] == [code]


def test_the_wait_follows_retry_after_within_a_bound(make_agent, stub):
    stub.replies(*(Failure(429, headers={"retry-after": seconds}) for seconds in ("7", "9999", "soon")))
    agent = make_agent()
    handle, model = agent.handle(start(agent, key=KEY).id), agent.models.on_key(KEY)

    assert [take_turn(handle, model).wait_seconds for _ in range(3)] == [7, 60, 0]


def test_the_cost_cap_ends_a_run(make_agent, stub):
    def wordy(request):
        return turn(call("summarize_fleet"), usage=USAGE | {"output_tokens": min(request["max_tokens"], 4000)})

    stub.respond = wordy
    asked = ask(make_agent(agent_max_cost_usd=0.2))

    assert (asked.ending, len(stub.requests)) == (("failed", "budget"), 2)
    assert (asked.run.cost_usd <= 0.2, stub.requests[0]["max_tokens"] < 10_000) == (True, True)


def test_the_daily_cap_counts_only_the_servers_key_and_only_today(make_agent, stub):
    stub.turns(turn("OK", usage=USAGE | {"output_tokens": 7000}))
    agent = make_agent(agent_daily_cost_usd=0.2)
    tomorrow = make_agent(agent_daily_cost_usd=0.2, assetpilot_now="2026-11-06T00:00:00Z")

    assert ask(agent, key=KEY).ending == ("succeeded", None)
    assert ask(agent).ending == ("succeeded", None)
    assert ask(agent).ending == ("failed", "budget")
    assert ask(agent, key=KEY).ending == ("succeeded", None)
    assert ask(tomorrow).ending == ("succeeded", None)


def test_an_unknown_model_needs_a_price_and_a_surprise_one_counts_as_the_dearest(make_agent):
    usage = Usage(input_tokens=1000, output_tokens=100)
    configured = Settings(agent_input_price_usd=1, agent_output_price_usd=0)

    with pytest.raises(AssetPilotError, match="AGENT_INPUT_PRICE_USD"):
        start(make_agent(agent_model="mystery"))
    assert total_price({"mystery": usage}, Settings()) == 15_000
    assert microdollars(usage, price_of("mystery", configured)) == 1000
    assert microdollars(usage, price_of("global.anthropic.claude-opus-5-5", Settings())) == 6000


def test_cancelling_hangs_up_on_a_silent_model(make_agent, stub, demo):
    gate = Gate()
    stub.turns(turn("Working", gate, call("checkout_asset", LOAN)))
    agent = make_agent()
    run = start(agent)
    assert gate.reached.wait(PATIENCE)

    assert agent.cancel(ME, run.id).status == "cancelled"
    assert gate.client_left.wait(PATIENCE)
    assert follow(agent, run).named("done")[0]["status"] == "cancelled"
    assert eventually(lambda: agent.get(ME, run.id).usage.input_tokens) == 100
    assert writes(demo) == []


def test_no_call_runs_after_a_cancel_and_the_conversation_can_go_on(make_agent, stub, demo):
    stub.turns(turn(call("checkin_asset", {"asset": "AP-00014"}), call("checkout_asset", LOAN)), turn("OK"))
    agent = make_agent()
    run = start(agent, key=KEY)
    handle = agent.handle(run.id)
    first, second = take_turn(handle, agent.models.on_key(KEY)).calls
    run_call(handle, first.number)
    agent.cancel(ME, run.id)

    assert run_call(handle, second.number)["error"]["code"] == "not_run"
    assert writes(demo) == ["checkin_asset"]
    assert ask(agent, "Never mind", conversation_id=str(run.conversation_id)).ending == ("succeeded", None)
    assert "ended unfinished (cancelled)" in stub.requests[1]["messages"][-1]["content"][2]["text"]


def test_cancelling_a_finished_run_changes_nothing(make_agent, stub):
    stub.turns(turn("OK"))
    agent = make_agent()
    run, _ = ask(agent)

    assert agent.cancel(ME, run.id) == run


def test_a_bug_in_a_step_ends_the_run(make_agent, stub, monkeypatch):
    stub.turns(turn("OK"))
    monkeypatch.setattr(turns, "store_turn", lambda *_: 1 / 0)

    assert ask(make_agent()).ending == ("failed", "internal_error")


def test_a_run_that_nothing_drives_for_a_day_is_ended(make_agent, demo):
    agent = make_agent()
    old, new = start(agent, key=KEY), start(agent, key=KEY)
    execute(demo, "UPDATE runs SET created_at = now() - interval '25 hours' WHERE id = :id", id=old.id)
    agent.resume_orphans()

    assert (agent.get(ME, old.id).error.code, agent.get(ME, new.id).status) == ("abandoned", "queued")
