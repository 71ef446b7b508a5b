"""Bedrock, through the real SDK."""

import pytest

from testkit.stub_model import TURN_COST, Failure, call, thinking, turn
from tests.support.asking import LOAN, ask, writes


@pytest.fixture
def agent(make_agent, stub, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", stub.url)
    return make_agent(agent_provider="bedrock", anthropic_api_key=None)


def test_a_run_is_signed_with_iam_and_sends_nothing_that_bedrock_refuses(agent, stub, demo):
    stub.turns(turn(thinking("Hm."), call("checkout_asset", LOAN)), turn("Lent."))
    run, _ = ask(agent)
    headers, request = stub.headers[1], stub.requests[1]

    assert (run.answer, run.cost_usd, writes(demo)) == ("Lent.", pytest.approx(2 * TURN_COST), ["checkout_asset"])
    assert headers[":path"] == "/model/global.anthropic.claude-opus-5-5/invoke-with-response-stream"
    assert "/us-east-1/bedrock/aws4_request" in headers["authorization"]
    assert not {"fallbacks", "anthropic_beta", "cache_control"} & request.keys()
    assert ["cache_control" in message["content"][-1] for message in request["messages"]] == [False, False, True]


def test_throttling_in_mid_stream_is_retried_and_a_denial_is_not(agent, stub):
    throttled = {"type": "error", "error": {"type": "throttlingException", "message": "Slow down"}}
    stub.replies(turn("Ha", throttled), Failure(403, "permission_error", "No access to the model"))
    run, _ = ask(agent)

    assert (run.error.code, len(stub.requests)) == ("model_error", 2)
    assert "No access to the model" in run.error.message


def test_a_callers_key_still_goes_to_anthropic(make_agent, stub):
    stub.turns(turn("Hi."))
    ask(
        make_agent(agent_provider="bedrock", agent_model="eu.anthropic.claude-sonnet-5-v1:0"), key="sk-ant-own-12345678"
    )

    assert (stub.headers[0][":path"], stub.requests[0]["model"]) == ("/v1/messages", "claude-sonnet-5")
