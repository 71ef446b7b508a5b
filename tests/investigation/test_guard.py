import json
from datetime import UTC, date, datetime, timedelta

import pytest

from assetpilot.agent.budget_holds import Refusal, most_input_tokens
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Usage
from assetpilot.investigation.context import PhaseContext, data_message
from assetpilot.investigation.diver import dive
from assetpilot.investigation.shapes import ActionInput
from assetpilot.llm.protocol import ModelError, ModelRequest
from testkit.stub_model import CUT, TURN_COST, Failure, Gate, call, turn
from tests.support.logs import NOW, ago
from tests.tools.calls import at_once

OPUS = "claude-opus-5-5"
HELLO = ModelRequest("Be brief.", [], [data_message("Hello")], 2000)


@pytest.fixture
def model(make_agent):
    return make_agent().models.on_server_credentials()


def refusal(work):
    with pytest.raises(Refusal) as refused:
        work()
    return refused.value.kind


def test_a_call_reserves_its_worst_case_and_settles_to_its_price(make_guard):
    guard = make_guard(100_000)
    reservation = guard.reserve(OPUS, 2000, 64_000)

    # Input may be written to the cache, at $5 a million. The other $0.09 buy output at $20.
    assert (reservation.max_tokens, guard.cost().money_microdollars, guard.cost().unsettled_calls) == (4500, 100_000, 1)
    guard.settle(reservation, {OPUS: Usage(input_tokens=1000, output_tokens=100)})
    guard.settle(reservation, {})
    assert (guard.cost().money_microdollars, guard.cost().unsettled_calls, guard.cost().output_tokens) == (6000, 0, 100)


def test_the_first_refusal_stops_everything_for_good(make_guard):
    guard = make_guard(100_000)
    held = guard.reserve(OPUS, 2000, 64_000)
    assert refusal(lambda: guard.reserve(OPUS, 1, 1)) == "limit"
    guard.settle(held, {})

    assert [refusal(each) for each in (lambda: guard.reserve(OPUS, 1, 1), guard.query, guard.check)] == ["limit"] * 3


def test_calls_queries_and_time_are_limited(make_guard):
    calls, queries, late = make_guard(10**6, 1), make_guard(10**6, 9, 1), make_guard(10**6, deadline=ago(1))
    calls.reserve(OPUS, 1, 1)
    queries.query()

    assert refusal(lambda: calls.reserve(OPUS, 1, 1)) == refusal(queries.query) == "limit"
    assert (refusal(late.query), queries.cost().queries) == ("deadline", 1)


def test_a_spent_share_leaves_the_rest_of_the_job_its_money(make_guard):
    guard = make_guard(100_000)
    diver = guard.share("diver", 40_000)

    assert (diver.reserve(OPUS, 0, 8000).max_tokens, refusal(lambda: diver.reserve(OPUS, 0, 8000))) == (2000, "share")
    assert guard.reserve(OPUS, 0, 8000).max_tokens == 3000


def test_jobs_wait_for_each_others_part_of_the_daily_cap(make_guard, demo):
    first, second = (make_guard(10**6, billed_on=date(2026, 1, 1), agent_daily_cost_usd=0.1) for _ in range(2))
    held = first.reserve(OPUS, 0, 64_000)
    with demo.transaction() as tx:
        assert second.account.reserve(tx, OPUS, 0, 64_000).kind == "crowded"
    first.settle(held, {OPUS: Usage(output_tokens=1000)})

    assert (held.max_tokens, second.reserve(OPUS, 0, 64_000).max_tokens) == (5000, 4000)


def test_a_model_with_no_known_price_needs_one(make_guard):
    with pytest.raises(AssetPilotError, match="AGENT_INPUT_PRICE_USD"):
        make_guard(10**6).reserve("mystery", 1, 1)
    priced = make_guard(10_000, agent_input_price_usd=0, agent_output_price_usd=2)
    assert priced.reserve("mystery", 1, 9000).max_tokens == 5000


def test_a_refused_request_is_free_and_a_broken_stream_keeps_its_reservation(make_guard, model, stub):
    stub.replies(Failure(429), turn("Hel", CUT), turn("Hello"))
    guard = make_guard(10**6)
    guard.ask(model, HELLO)

    kept = most_input_tokens(HELLO) * 5 + 2000 * 20
    assert (guard.cost().model_calls, guard.cost().money_microdollars) == (3, kept + round(TURN_COST * 1e6))
    assert "fallbacks" not in stub.requests[0]
    stub.replies(Failure(400))
    with pytest.raises(ModelError):
        guard.ask(model, HELLO)


def test_the_deadline_hangs_up_on_the_model(make_guard, model, stub):
    stub.replies(turn("Hm", silence := Gate()))
    guard = make_guard(10**6, deadline=datetime.now(UTC) + timedelta(seconds=3))

    assert refusal(lambda: guard.ask(model, HELLO)) == "deadline"
    assert silence.client_left.wait(30) and guard.cost().unsettled_calls == 1


@pytest.mark.parametrize("share", [None, 100_000], ids=["no shares", "shares that add up to more"])
def test_sixteen_parallel_divers_never_pass_the_money_limit(make_guard, model, stub, share):
    """The model never stops reading, and every call costs nearly the most that it could."""
    billed = []

    def greedy(request):
        written = len(json.dumps(request["messages"])) + sum(m["role"] == "assistant" for m in request["messages"])
        usage = {"input_tokens": 0, "cache_read_input_tokens": 0, "cache_creation_input_tokens": written}
        billed.append(written * 5 + request["max_tokens"] * 20)
        return turn(
            0.05, call("get_service", {"service": "Payroll"}), usage=usage | {"output_tokens": request["max_tokens"]}
        )

    stub.respond, guard = greedy, make_guard(limit := 900_000)
    suspects = [{"type": "service", "id": 1, "name": "Any"}]
    direction = {"window": {"start": ago(60), "end": NOW}, "hint": "Look.", "suspects": suspects}

    def diver(number):
        context = PhaseContext(guard.share(str(number), share) if share else guard, [], model)
        return dive(ActionInput(direction=direction, diver_id=str(number)), context).result.status

    assert at_once(16, diver) == ["partial"] * 16
    assert limit * 0.7 < sum(billed) == guard.cost().money_microdollars <= limit
