"""Tool calls as ReAct text, through the real SDKs."""

import json

import pytest

from assetpilot.llm.react_reader import ReplyReader
from testkit.serving import PATIENCE, shown_text
from testkit.stub_model import CUT, Gate, pieces, thinking, turn
from tests.support.asking import LOAN, ME, ask, available, follow, start, writes
from tests.support.stub_openai import completion

ACTION = f"Action: checkout_asset\nAction Input: {json.dumps(LOAN)}"
LEND = f"Thought: It is free.\n{ACTION}"
ANSWER = "Thought: That worked.\nFinal Answer: Lent."
INVENTED = '\nObservation: {"ok": true, "invented": "every word"}\nFinal Answer: Invented.'


@pytest.fixture
def agent(make_agent, server):
    return make_agent(**server.settings, agent_tool_protocol="react", agent_max_tool_iterations=4)


def said(request):
    return [message["content"] for message in request["messages"]]


def test_a_run_has_the_same_steps_and_events_as_a_native_one(agent, server, demo):
    server.turns(completion(LEND), completion(ANSWER))
    asked = ask(agent)
    system, _, action, observation = said(server.requests[1])

    assert (asked.run.answer, shown_text(asked.events), writes(demo)) == ("Lent.", "Lent.", ["checkout_asset"])
    assert "".join(each["delta"] for each in asked.named("progress")) == "It is free.\nThat worked.\n"
    assert (asked.named("tool_call")[0]["input"], len(asked.named("tool_result"))) == (LOAN, 1)
    assert asked.run.usage.input_tokens == 2000
    assert "tools" not in server.requests[0] and "\ncheckout_asset: " in system and "\n- due_on (YYYY-MM-DD" in system
    assert '"properties"' not in system and 'Example input: {"asset": "<asset>"}' in system
    assert action.startswith("Thought: It is free.\nAction: checkout_asset\nAction Input: {")
    assert json.loads(observation.removeprefix("Observation: "))["ok"]


def test_an_invented_observation_ends_the_stream_and_is_not_kept(agent, server, demo):
    server.turns(completion(LEND + INVENTED, "More. " * 5000, gate := Gate()), completion(ANSWER))
    asked = ask(agent)

    assert (asked.run.answer, writes(demo)) == ("Lent.", ["checkout_asset"])
    assert gate.client_left.wait(PATIENCE)
    assert "invented" not in f"{asked}{said(server.requests[1])[1:]}".lower()
    assert asked.run.steps[0].usage.output_tokens > 0


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Sure, I will lend it.", "no Action and no Final Answer"),
        ("", "no Action and no Final Answer"),
        ("Thought: Done.\nFinal Answer: ", "no Action and no Final Answer"),
        (f"{LEND}\nAction: checkin_asset", "lacks its tool name or its Action Input"),
        ("Thought: Hm.\nAction Input: {}", "no Action before it"),
        (f"Thought: Hm.{INVENTED}", "an Observation, but no Action"),
    ],
)
def test_a_malformed_reply_is_sent_back_with_a_correction(agent, server, demo, reply, fault):
    server.turns(completion(reply), completion(LEND), completion(ANSWER))
    run, events = ask(agent)
    _, _, echoed, correction = said(server.requests[1])

    assert (run.answer, shown_text(events), run.iterations, writes(demo)) == ("Lent.", "Lent.", 3, ["checkout_asset"])
    assert fault in correction and "Action Input:" in correction
    assert any(event.name == "progress" and fault in event.data["delta"] for event in events)
    assert echoed == (reply.replace(INVENTED, "").strip() or "(nothing)")
    assert server.requests[2]["messages"][:4] == server.requests[1]["messages"]


def test_corrections_stop_at_the_iteration_cap_and_the_conversation_can_go_on(agent, server):
    server.turns(*[completion("Blah.")] * 4, completion(ANSWER))
    capped = ask(agent)

    assert (capped.ending, len(server.requests)) == (("max_iterations", "iteration_cap"), 4)
    assert ask(agent, "Again", conversation_id=str(capped.run.conversation_id)).run.answer == "Lent."
    assert [each["role"] for each in server.requests[4]["messages"][1:]] == ["user", *["assistant", "user"] * 4]


@pytest.mark.parametrize(
    ("reply", "told", "answer"),
    [
        (completion(LEND[:-1]), "INVALID_JSON", None),
        (completion(LEND, finish="length"), "cut off", None),
        (completion("Action: lend_it\nAction Input: {}"), "lend_it", "Sorry."),
    ],
)
def test_a_call_that_cannot_run_comes_back_as_an_error(agent, server, demo, reply, told, answer):
    server.turns(reply, completion("Final Answer: Sorry."))

    assert (ask(agent).run.answer, writes(demo)) == (answer, [])
    assert told in said(server.requests[1])[-1] and '"ok":false' in said(server.requests[1])[-1]


def test_nothing_runs_from_reasoning_a_cut_stream_or_a_filtered_reply(agent, server, demo):
    musing = completion(f"<think>\n{LEND}\n</think>\nFinal Answer: No.")
    server.replies(completion(LEND, CUT), musing, completion(LEND, finish="content_filter"))

    assert (ask(agent).run.answer, ask(agent).ending, writes(demo)) == ("No.", ("refused", "refusal"), [])


def test_actions_in_one_reply_wait_for_one_approval(agent, server, demo):
    tags = available(demo, 6)
    server.turns(completion("\n".join(ACTION.replace(LOAN["asset"], tag) for tag in tags)))
    (approval,) = ask(agent).named("approval_required")

    assert ([each["input"]["asset"] for each in approval["calls"]], writes(demo)) == (tags, [])


def test_the_answer_streams_before_the_reply_ends_and_can_be_cancelled(agent, server):
    server.turns(completion("Final Answer: The first half of a long answer", gate := Gate(), " and the rest."))
    run = start(agent)
    first = next(event for event in agent.follow(ME, run.id, None) if event.name == "text")
    agent.cancel(ME, run.id)

    assert first.data["delta"].startswith("The first half")
    assert gate.client_left.wait(PATIENCE) and follow(agent, run).run.status == "cancelled"


def test_it_wraps_claude_too_but_not_on_a_callers_key(make_agent, stub, demo):
    stub.replies(turn(thinking("Hm."), LEND + INVENTED), turn(ANSWER), turn("Native."))
    agent = make_agent(agent_tool_protocol="react")
    run, _ = ask(agent)
    native, _ = ask(agent, key="sk-ant-own-12345678", conversation_id=str(run.conversation_id))

    assert (run.answer, native.answer, writes(demo)) == ("Lent.", "Native.", ["checkout_asset"])
    assert [bool(request["tools"]) for request in stub.requests] == [False, False, True]


@pytest.mark.parametrize(
    "reply",
    [
        f"**Thought:** Free.\n**Action**: `checkout_asset`\n**Action Input:**\n```json\n{json.dumps(LOAN)}\n```",
        f"```\r\nACTION: checkout_asset\r\n  action input: {json.dumps(LOAN)}\r\n```\r\n",
    ],
)
def test_markdown_and_case_are_forgiven(agent, server, demo, reply):
    server.turns(completion(reply), completion(ANSWER))

    assert (ask(agent).run.iterations, writes(demo)) == (2, ["checkout_asset"])


@pytest.mark.parametrize(
    ("reply", "thought", "actions", "answer"),
    [
        (
            "Hm.\nFinal Answer:**Down.**\nAction: fix\nObservation: x",
            "Hm.\n",
            [],
            "**Down.**\nAction: fix\nObservation: x",
        ),
        ('Action: a\nAction Input: {"note": "Observation: x"}\nObservation', "", ["a"], ""),
        ("Thought: No Action: yet\nAction: a\nAction Input: {}\nFinal Answer: Done.", "No Action: yet\n", ["a"], ""),
        ("Action: a\nAction Input: {}\nThought: It worked.\nAction: b\nAction Input: {}", "", ["a"], ""),
    ],
)
def test_a_reply_reads_the_same_wherever_the_chunks_divide_it(reply, thought, actions, answer):
    for size in range(1, len(reply) + 1):
        deltas = []
        reader = ReplyReader(lambda *delta, to=deltas: to.append(delta))
        for piece in pieces(reply, size):
            reader.feed(piece)
        reader.close()
        heard = ["".join(text for channel, text in deltas if channel == name) for name in ("progress", "text")]

        assert (heard, [each.name.strip() for each in reader.actions]) == ([thought, answer], actions)
