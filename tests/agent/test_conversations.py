import pytest

from assetpilot.agent import prompt
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from testkit.stub_model import Gate, call, thinking, turn
from tests.support.asking import ME, ask, follow, start

OTHER = Caller("token:2", "Otto", Role.OPERATOR, "http")


def said(request):
    return [block["text"] for message in request["messages"] for block in message["content"] if "text" in block]


def test_a_follow_up_carries_the_earlier_turns(make_agent, stub):
    stub.turns(turn(call("get_asset", {"asset": "AP-00014"})), turn("Rafael has it."), turn("Nine days."))
    agent = make_agent()
    first, _ = ask(agent, "Who has AP-00014?")
    second, _ = ask(agent, "How late?", conversation_id=str(first.conversation_id))

    assert (second.answer, second.conversation_id, second.iterations) == ("Nine days.", first.conversation_id, 1)
    assert stub.requests[2]["messages"][:3] == stub.requests[1]["messages"]
    assert said(stub.requests[2])[2::2] == ["Rafael has it.", "How late?"]


def test_a_conversation_and_its_runs_are_their_callers_alone(make_agent, stub):
    stub.turns(turn("OK"))
    agent = make_agent()
    run, _ = ask(agent)

    for attempt in (
        lambda: start(agent, caller=OTHER, conversation_id=str(run.conversation_id)),
        lambda: start(agent, conversation_id="no-such"),
        lambda: agent.get(OTHER, run.id),
        lambda: agent.follow(OTHER, run.id),
        lambda: agent.cancel(OTHER, run.id),
    ):
        with pytest.raises(AssetPilotError) as refused:
            attempt()
        assert refused.value.code == "not_found"
    assert (agent.list_runs(OTHER, 10).total, agent.list_runs(ME, 10).total) == (0, 1)


def test_a_conversation_has_one_run_at_a_time(make_agent, stub):
    gate = Gate()
    stub.turns(turn(gate, "OK"), turn("Again"))
    agent = make_agent()
    run = start(agent)
    with pytest.raises(AssetPilotError) as refused:
        start(agent, conversation_id=str(run.conversation_id))
    gate.opened.set()
    follow(agent, run)

    assert refused.value.code == "conversation_busy"
    assert ask(agent, conversation_id=str(run.conversation_id)).run.answer == "Again"


@pytest.mark.parametrize("mode", ["replay", "mock"])
def test_the_model_is_not_told_of_recorded_or_scripted_runs(make_agent, stub, mode):
    stub.turns(turn("OK"))
    agent = make_agent()
    first, _ = ask(agent, "Check in asset AP-00014", mode=mode)
    ask(agent, "And now?", conversation_id=str(first.conversation_id))

    assert said(stub.requests[0])[1:] == ["And now?"]


def test_a_refused_request_is_not_sent_again(make_agent, stub):
    stub.replies(turn("I ca", stop="refusal"), turn("OK"))
    agent = make_agent()
    first, _ = ask(agent, "Something bad")
    ask(agent, "Something good", conversation_id=str(first.conversation_id))

    assert said(stub.requests[1])[1:] == ["Something good"]


@pytest.mark.parametrize("secret", ["sk-ant-api03-0123456789", "apt_" + "0f" * 24, "eyJhbGciOiJ9.eyJzdWIiOiIx.c2ln"])
def test_a_secret_pasted_into_a_prompt_is_neither_stored_nor_sent(make_agent, stub, secret):
    stub.turns(turn("OK"))
    run, _ = ask(make_agent(), f"Use {secret} please")

    assert run.prompt == said(stub.requests[0])[1] == "Use [redacted] please"


def test_an_empty_answer_does_not_break_the_next_turn(make_agent, stub):
    stub.replies(turn(" "), turn(" "), turn("OK"))
    agent = make_agent()
    first, _ = ask(agent)

    assert ask(agent, conversation_id=str(first.conversation_id)).ending == ("succeeded", None)


def test_a_conversation_outlives_a_change_of_the_prefix(make_agent, stub, monkeypatch):
    stub.turns(turn(thinking("Hm."), "One"), turn("Two"), turn("Three"))
    agent = make_agent()
    conversation = str(ask(agent).run.conversation_id)
    ask(agent, conversation_id=conversation)
    monkeypatch.setattr(prompt, "SYSTEM", "A later release's prompt.")
    ask(agent, conversation_id=conversation)

    bindings = [request["thinking"].get("block_binding") for request in stub.requests]
    assert bindings == [None, None, {"prefix_mismatch_behavior": "drop_block"}]
