"""What a follow-up is told, and what it is spared."""

import json
from itertools import pairwise

import pytest

from assetpilot.agent.compaction import NOTICE
from assetpilot.agent.history import RESULT_LEFT_OUT
from assetpilot.agent.undo import undo_run
from assetpilot.domain.runs import MEMORY_HEADING, UNDONE_HEADING
from testkit.stub_model import Failure, call, results_in, thinking, turn
from tests.support.asking import LOAN, ME, ask, writes
from tests.support.stub_openai import completion, function_call

OVERFLOW = Failure(400, "invalid_request_error", "prompt is too long: 1000123 tokens > 1000000 maximum")


def searching(request):
    if results_in(request):
        return turn("Many.")
    return turn(thinking("Looking."), call("search_assets", {"category": "laptop"}))


def converse(agent, *prompts, after=None):
    asked = [after] if after else []
    for prompt in prompts:
        asked.append(ask(agent, prompt, conversation_id=str(asked[0].run.conversation_id) if asked else None))
    return asked


def texts(request):
    return [block.get("text", "") for message in request["messages"] for block in message["content"]]


def test_a_long_conversation_stays_within_its_context_and_is_cut_only_now_and_then(make_agent, stub):
    stub.respond = searching
    asked = converse(make_agent(agent_context_tokens=24_000), *(f"Question {n}" for n in range(12)))
    sent = [request["messages"] for request in stub.requests]
    cuts = [later for earlier, later in pairwise(sent) if later[: len(earlier)] != earlier]

    assert [each.run.answer for each in asked] == ["Many."] * 12
    assert max(len(json.dumps(messages)) for messages in sent) < 24_000 * 3
    assert 1 <= len(cuts) <= 4
    assert sum(NOTICE in event["delta"] for each in asked for event in each.named("progress")) == len(cuts)
    assert "Question 0" in texts(stub.requests[-1]) and results_in(stub.requests[-1])[0]["data"]["assets"]
    assert json.loads(sent[-1][2]["content"][0]["content"]) == {"ok": True, "note": RESULT_LEFT_OUT}
    assert stub.requests[-1]["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert asked[0].run.steps[1].output["data"]["assets"]


def test_whole_requests_go_when_their_results_are_not_enough_and_facts_come_again(make_agent, stub):
    agent = make_agent(agent_context_tokens=10_000)
    agent.executor.call("remember", {"text": "I work in Oslo"}, ME)
    stub.respond = lambda request: turn("Noted.")
    asked = converse(agent, *(f"Part {n}: {'word ' * 700}" for n in range(4)), "And now?")
    said = texts(stub.requests[-1])

    assert asked[-1].run.answer == "Noted." and "of this conversation had to be left out" in said[0]
    assert not any(text.startswith("Part 0") for text in said) and sum("Oslo" in text for text in said) == 1


@pytest.mark.parametrize(
    "overflow", [OVERFLOW, Failure(413, "request_too_large"), turn("Half", stop="model_context_window_exceeded")]
)
def test_a_conversation_that_the_model_finds_too_long_is_shortened_and_no_write_repeats(
    make_agent, stub, demo, overflow
):
    stub.replies(searching, searching, turn(call("checkout_asset", LOAN)), overflow, turn("Lent."))
    _, second = converse(make_agent(), "Laptops?", "Lend one")

    assert (second.run.answer, writes(demo)) == ("Lent.", ["checkout_asset"])
    assert len(json.dumps(stub.requests[4])) < len(json.dumps(stub.requests[3])) - 5000
    assert results_in(stub.requests[4]) == results_in(stub.requests[3])


def test_one_that_cannot_be_shortened_enough_is_named_as_too_long(make_agent, stub):
    stub.respond = lambda request: OVERFLOW if results_in(request) else searching(request)

    assert ask(make_agent()).ending == ("failed", "context_window")
    assert len(stub.requests) <= 4 and results_in(stub.requests[-1]) == [{"ok": True, "note": RESULT_LEFT_OUT}]


@pytest.mark.parametrize(
    "overflow",
    [
        Failure(400, "context_length_exceeded"),
        Failure(400, 400, "request (17000 tokens) is too large", more={"type": "exceed_context_size_error"}),
        Failure(400, 400, "This model's maximum context length is 8192 tokens."),
    ],
)
def test_other_servers_overflows_are_recognised(make_agent, server, overflow):
    server.replies(completion(function_call("search_assets", {})), completion("Many."), overflow, completion("Yes."))

    assert converse(make_agent(**server.settings), "All?", "Sure?")[1].run.answer == "Yes."


def test_a_follow_up_is_given_only_what_has_changed_in_the_memory(make_agent, stub):
    agent = make_agent()
    stub.respond = lambda request: turn("Noted.")
    ask(agent, "An earlier conversation")
    agent.executor.call("remember", {"text": "I work in Oslo"}, ME)
    first, _ = converse(agent, "One", "Two")
    agent.executor.call("forget", {"text": "Oslo"}, ME)
    agent.executor.call("remember", {"text": "I work in Lund"}, ME)
    converse(agent, "Three", "Four", after=first)
    given = [text.removeprefix(MEMORY_HEADING) for text in texts(stub.requests[-1]) if text.startswith(MEMORY_HEADING)]

    assert len(given) == 2 and "Oslo" in given[0] and "An earlier conversation" in given[0]
    assert given[1] == '{"forgotten": "I work in Oslo"}\n{"fact": "I work in Lund", "on": "2026-11-05"}'


def test_the_scripted_model_remembers_and_forgets_within_a_conversation(make_agent):
    agent, conversation, answers = make_agent(), None, []
    for prompt in ("My desk is 4B", "What is my desk?", "What is my desk?", "Forget my desk", "What is my desk?"):
        run, _ = ask(agent, prompt, mode="mock", conversation_id=conversation)
        conversation = str(run.conversation_id)
        answers.append("4B" in run.answer)

    assert answers == [True, True, True, True, False]


def test_the_model_is_told_once_that_a_write_was_undone(make_agent, stub):
    stub.replies(turn(call("checkout_asset", LOAN)), *[turn("It is lent to her.")] * 4)
    agent = make_agent()
    (first,) = converse(agent, "Lend AP-00009")
    undo_run(agent, ME, first.run.id)
    converse(agent, "Who has it?", "Sure?", after=first)
    (told,) = [
        json.loads(text.removeprefix(UNDONE_HEADING))
        for text in texts(stub.requests[-1])
        if text.startswith(UNDONE_HEADING)
    ]

    assert (told["tool"], told["input"], told["undone_by"]) == ("checkout_asset", LOAN, "local")
    assert any(text.startswith(UNDONE_HEADING) for text in texts(stub.requests[2]))
    ask(agent, "Lend something else")
    assert "Asked: Lend AP-00009" not in "".join(texts(stub.requests[-1]))
