"""An OpenAI-compatible server, through the real SDK."""

import json
import logging
import subprocess
import sys
from itertools import chain

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.llm.protocol import ModelError, ModelRequest
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings, load_settings
from testkit.serving import PATIENCE, shown_text
from testkit.stub_model import CUT, Failure, Gate, thinking, turn
from tests.support.asking import LOAN, ME, ask, follow, start, writes
from tests.support.sql import rows
from tests.support.stub_openai import chunk, completion, fragment, function_call

KEY = "server-key-0123456789abcdef"
A, B = {"asset": "AP-00009"}, {"asset": "AP-00014"}
LEND = function_call("checkout_asset", LOAN)
HELLO = ModelRequest("Be brief.", [], [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}], 64_000)


class Heard:
    def __init__(self):
        self.said = {"text": "", "progress": ""}

    def delta(self, channel, text):
        self.said[channel] += text

    def usage(self, by_model):
        pass

    def on_abort(self, hang_up):
        pass


@pytest.fixture
def agent(make_agent, server):
    return make_agent(**server.settings, anthropic_api_key=None)


def one_turn(server, reply, listener=None, **settings):
    server.replies(reply)
    return Models(Settings(**server.settings | settings)).on_server_credentials().stream(HELLO, listener or Heard())


def test_a_run_calls_a_tool_and_answers(make_agent, server, demo):
    server.turns(completion([chunk(reasoning="Hm.")], "On it.", LEND, finish="tool_calls"), completion("Lent."))
    asked = ask(make_agent(**server.settings, agent_input_price_usd=1, agent_output_price_usd=10), "Lend it")
    system, user, assistant, result = server.requests[1]["messages"]
    tools = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}

    assert (asked.run.answer, asked.run.model, writes(demo)) == ("Lent.", "small", ["checkout_asset"])
    assert (asked.run.usage.input_tokens, asked.run.usage.output_tokens) == (2000, 100)
    assert (shown_text(asked.events), asked.named("progress")[0]["delta"]) == ("On it.Lent.", "Hm.")
    assert server.headers[0][":path"] == "/v1/chat/completions"
    assert "due_on" in tools["checkout_asset"]["parameters"]["properties"]
    assert (system["role"], user["content"][-7:], assistant["content"]) == ("system", "Lend it", "On it.")
    assert json.loads(assistant["tool_calls"][0]["function"]["arguments"]) == LOAN
    assert (result["tool_call_id"], json.loads(result["content"])["ok"]) == ("call_0", True)


def two_calls(first, second):
    return function_call("get", A, **first) + function_call("get", B, **second)


@pytest.mark.parametrize(
    "chunks",
    [
        two_calls({"id": "a"}, {"index": 1, "id": "b"}),
        two_calls({"id": None}, {"index": 1, "id": None}),
        two_calls({"index": None, "id": "a"}, {"index": None, "id": "b"}),
        two_calls({"index": None, "id": None}, {"index": None, "id": None}),
        two_calls({"id": "a"}, {"id": "b"}),
        two_calls({"id": "same"}, {"index": 1, "id": "same"}),
        [*chain(*zip(function_call("get", A), function_call("get", B, index=1, id="b"), strict=True))],
        [fragment("get", json.dumps(each), index=0) for each in (A, B)],
        [fragment("get", each) for each in (A, B)],
        [
            fragment("get", piece, index=index, id=f"get:{index}")
            for index, each in enumerate((A, B))
            for piece in (json.dumps(each)[:5], json.dumps(each)[5:], "")
        ],
    ],
    ids=[
        *("whole", "no ids", "no indexes", "neither", "one index", "one id"),
        *("interleaved", "a chunk each", "objects", "repeated names"),
    ],
)
def test_calls_are_told_apart_however_the_server_labels_them(server, chunks):
    made = one_turn(server, completion(chunks))

    assert (made.stop_reason, [(c.name, c.arguments) for c in made.calls]) == ("tool_use", [("get", A), ("get", B)])
    assert len({c.id for c in made.calls if c.id.replace("_", "").isalnum()}) == 2


def test_a_call_without_arguments_has_an_empty_input(server):
    assert one_turn(server, completion(function_call("fleet_summary", ""))).calls[0].arguments == {}


def test_a_reused_id_is_replaced_and_missing_usage_is_estimated(agent, server, demo):
    calls = (LEND, function_call("checkin_asset", A))
    server.turns(*(completion(each, usage=None) for each in calls), completion("x" * 400, usage=None))
    run, _ = ask(agent)

    assert (run.status, writes(demo)) == ("succeeded", ["checkout_asset", "checkin_asset"])
    assert run.steps[-1].usage.output_tokens == 100
    assert run.steps[-1].usage.input_tokens == pytest.approx(len(json.dumps(server.requests[2])) / 4, rel=0.05)


@pytest.mark.parametrize(
    "reasoning",
    [
        [chunk(reasoning_content="Is 1 < 2? Yes.")],
        [chunk(reasoning="Is 1 < 2? Yes.")],
        [chunk(content=letter) for letter in "\n<think>Is 1 < 2? Yes.</think>\n\n"],
        [chunk(content="<think>Is 1 < 2? Yes.</think>")],
    ],
)
def test_reasoning_is_progress_and_is_not_stored(server, reasoning):
    made = one_turn(server, completion(reasoning, "<b>A <think> tag"), heard := Heard())

    assert heard.said == {"progress": "Is 1 < 2? Yes.", "text": "<b>A <think> tag"}
    assert made.content == [{"type": "text", "text": "<b>A <think> tag"}]


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (completion(LEND, finish="length"), ("failed", "unreadable_call")),
        (completion(LEND[:-1], finish="tool_calls"), ("failed", "unreadable_call")),
        (completion(fragment(arguments=json.dumps(LOAN))), ("succeeded", None)),
        (completion(LEND, finish="content_filter"), ("refused", "refusal")),
        (completion(LEND, chunk(refusal="No.")), ("refused", "refusal")),
        (completion(LEND, finish="abort"), ("failed", "model_error")),
        (completion("Half an ans", finish="length"), ("failed", "max_tokens")),
    ],
)
def test_no_call_runs_from_a_turn_that_is_not_whole(agent, server, demo, reply, ending):
    server.replies(reply, completion("Sorry."))

    assert (ask(agent).ending, writes(demo)) == (ending, [])


def test_faults_are_retried_by_the_loop_alone(make_agent, server, demo):
    faults = (
        *(Failure(429), Failure(503), completion("Half", LEND, CUT), completion(LEND, finish=None)),
        *(completion("Ha", b'{"choi'), completion(b"[1]"), completion("Ha", {"error": {"message": "Overloaded"}})),
    )
    server.replies(*faults, completion("Whole."))
    run, events = ask(make_agent(**server.settings, agent_max_attempts=8))

    assert (run.answer, shown_text(events), writes(demo)) == ("Whole.", "Whole.", [])
    assert run.steps[0].attempts == len(server.requests) == 8


@pytest.mark.parametrize(
    ("reply", "code", "transient", "words"),
    [
        (Failure(401), "invalid_api_key", False, "OPENAI_API_KEY"),
        (Failure(429, headers={"retry-after": "7"}), "rate_limited", True, "429"),
        (Failure(429, "insufficient_quota", "No credit"), "rate_limited", False, "No credit"),
        (Failure(500), "model_unavailable", True, "500"),
        (Failure(404, message="model 'small' not found"), "model_error", False, "'small' not found"),
        (Failure(400, message="small does not support tools"), "model_error", False, "AGENT_TOOL_PROTOCOL=react"),
        (Failure(400, "context_length_exceeded"), "context_window", False, "Start a new one"),
        (Failure(307, headers={"location": "/elsewhere"}), "model_error", False, "307"),
        ([{"error": {"code": 429, "message": "Slow down"}}], "rate_limited", True, "Slow down"),
        ([CUT], "model_unavailable", True, "OPENAI_BASE_URL"),
    ],
)
def test_errors_say_what_happened_and_whether_to_try_again(server, reply, code, transient, words):
    with pytest.raises(ModelError, match=words) as raised:
        one_turn(server, reply)
    error = raised.value

    assert (error.code, error.transient, error.__context__, len(server.requests)) == (code, transient, None, 1)
    assert error.retry_after == float(getattr(reply, "headers", {}).get("retry-after", 0))


def test_cancelling_hangs_up_on_a_silent_server(agent, server, demo):
    server.turns(completion("Working", gate := Gate(), LEND))
    run = start(agent)
    assert gate.reached.wait(PATIENCE)
    agent.cancel(ME, run.id)

    assert gate.client_left.wait(PATIENCE)
    assert (follow(agent, run).run.status, writes(demo)) == ("cancelled", [])


def test_the_key_is_in_no_log_table_or_event_even_when_echoed(make_agent, server, demo, caplog):
    caplog.set_level(logging.DEBUG)
    agent = make_agent(**server.settings, openai_api_key=f"{KEY}\n", agent_max_attempts=1)
    echoes = (Failure(401, message=KEY), Failure(400, message=f"{'.' * 490}{KEY}"), [{"error": {"message": KEY}}])
    server.replies(*echoes)
    runs = [ask(agent) for _ in echoes]
    tables = rows(demo, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    stored = str([rows(demo, f"SELECT CAST(t AS text) FROM {table['tablename']} t") for table in tables])

    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert [each.run.error.code for each in runs] == ["invalid_api_key", "model_error", "model_unavailable"]
    assert "[redacted]" in stored and "/chat/completions" in caplog.text
    assert KEY[:10] not in stored + caplog.text + str(runs)


def test_a_conversation_moves_between_this_server_and_claude(agent, server, stub):
    server.replies(completion(function_call("checkout_asset", LOAN, id="f.lend:0")), *[completion("Lent.")] * 2)
    stub.replies(turn(thinking("Hm."), "From Claude."))
    conversation = {"conversation_id": str(ask(agent).run.conversation_id)}

    assert ask(agent, key="sk-ant-own-12345678", **conversation).run.answer == "From Claude."
    assert ask(agent, **conversation).run.answer == "Lent."
    assert stub.requests[0]["model"] == "claude-opus-5-5"
    assert server.requests[2]["messages"][-2] == {"role": "assistant", "content": "From Claude."}


def test_the_default_is_a_local_ollama_that_gets_no_key(server, monkeypatch):
    assert Settings().openai_url == "http://127.0.0.1:11434/v1"
    monkeypatch.setattr("assetpilot.settings.OLLAMA_URL", server.url)
    monkeypatch.setenv("AGENT_PROVIDER", "openai")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert Settings().openai_url == server.url
    server.replies(completion("Hi."))
    Models(Settings()).on_server_credentials().stream(HELLO, Heard())

    assert (server.requests[0]["model"], server.requests[0]["max_tokens"]) == ("llama3.1", 8192)
    assert KEY not in str(server.headers)


def test_a_chosen_token_limit_is_sent_as_it_is(server):
    one_turn(server, completion("Hi."), agent_max_tokens=64_000)

    assert server.requests[0]["max_tokens"] == 64_000


@pytest.mark.parametrize(
    ("url", "key", "refused"),
    [
        ("http://gpu.invalid:8000/v1", "", None),
        ("https://models.invalid/v1", KEY, None),
        ("http://gpu.invalid:8000/v1", KEY, "OPENAI_BASE_URL"),
        ("gpu.invalid:8000", "", "OPENAI_BASE_URL"),
        (f"https://me:{KEY}@models.invalid/v1", "", "OPENAI_BASE_URL"),
        ("https://models.invalid/v1", f"{KEY}\nmore", "OPENAI_API_KEY"),
    ],
)
def test_the_url_and_key_are_checked_only_when_in_use(monkeypatch, url, key, refused):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    assert load_settings().agent_provider == "anthropic"
    monkeypatch.setenv("AGENT_PROVIDER", "openai")
    if refused:
        with pytest.raises(AssetPilotError, match=refused) as raised:
            load_settings()
        assert KEY not in str(raised.value)
    else:
        assert load_settings().openai_url == url


def test_no_sdk_is_imported_before_it_is_needed():
    code = "import sys, assetpilot.llm.providers; print({'openai', 'anthropic'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(("context", "ending"), [(4096, ("failed", "context_window")), (32768, ("succeeded", None))])
def test_ollama_does_not_answer_from_a_prompt_that_it_has_cut(agent, server, context, ending):
    server.loaded = [{"name": "small:latest", "context_length": context}]
    first, *rest = completion("Nobody holds it.")
    server.respond = lambda request: [first | {"system_fingerprint": "fp_ollama"}, *rest]

    asked = ask(agent)

    assert asked.ending == ending
    if asked.run.error:
        assert "OLLAMA_CONTEXT_LENGTH" in asked.run.error.message and shown_text(asked.events) == ""
