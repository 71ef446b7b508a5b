"""The tool-use loop, through the real SDK."""

import json

import pytest

from assetpilot.agent.prompt import tool_specs
from assetpilot.domain.caller import Caller, Role
from assetpilot.execution.registry import load_registry
from assetpilot.llm.claude import tool_parameter
from testkit.serving import shown_text
from testkit.stub_model import TURN_COST, USAGE, Content, call, results_in, text, thinking, turn
from tests.conftest import SERVER_KEY
from tests.support.asking import LOAN, ask, writes
from tests.support.sql import rows


def test_a_run_searches_writes_and_answers(make_agent, stub, demo):
    stub.turns(
        turn(thinking("Looking for one."), call("search_assets", {"query": "AP-00009"}, id="toolu_a")),
        turn("Found it. ", call("checkout_asset", LOAN)),
        turn("It is hers until the 19th."),
    )
    run, events = asked = ask(make_agent(), "Lend Shannon Kuhn a MacBook")

    assert (run.status, run.iterations, run.stop_reason) == ("succeeded", 3, "end_turn")
    assert run.answer == "It is hers until the 19th."
    assert shown_text(events) == "Found it. It is hers until the 19th."
    assert "".join(each["delta"] for each in asked.named("progress")) == "Looking for one."
    assert [step.kind for step in run.steps] == ["model", "tool", "model", "tool", "model"]
    assert [step.offset_ms for step in run.steps] == sorted(step.offset_ms for step in run.steps)
    first_call = {"step": 2, "id": "toolu_a", "name": "search_assets", "input": {"query": "AP-00009"}}
    assert asked.named("tool_call")[0] == first_call
    assert [result["output"] for result in asked.named("tool_result")] == [
        *results_in(stub.requests[1]),
        *results_in(stub.requests[2]),
    ]
    assert run.usage.model_dump() == {name: 3 * tokens for name, tokens in USAGE.items()}
    assert run.cost_usd == pytest.approx(3 * TURN_COST)
    (done,) = asked.named("done")
    assert (done["id"], done["usage"], len(done["steps"])) == (str(run.id), run.usage.model_dump(), 5)
    assert rows(demo, "SELECT DISTINCT actor, face, run_id, step FROM audit_trail WHERE operation <> 'seed'") == [
        {"actor": "local", "face": "http", "run_id": run.id, "step": 4}
    ]


def test_the_request_has_a_stable_cached_prefix_and_the_date_in_the_user_turn(make_agent, stub):
    stub.turns(turn("Hi."))
    ask(make_agent(), "One")
    ask(make_agent(assetpilot_now="2027-03-01T23:30:00Z", assetpilot_timezone="Asia/Tokyo"), "Two")
    first, second = stub.requests

    assert (first["system"], first["tools"]) == (second["system"], second["tools"])
    assert first["system"][-1]["cache_control"] == first["cache_control"] == {"type": "ephemeral"}
    assert "Tuesday, 2027-03-02" in second["messages"][0]["content"][-2]["text"]
    assert {name: first[name] for name in first.keys() - {"system", "tools", "messages", "cache_control"}} == {
        "model": "claude-opus-5-5",
        "max_tokens": 64000,
        "stream": True,
        "thinking": {"type": "adaptive", "display": "updates"},
        "output_config": {"effort": "medium"},
        "fallbacks": "default",
    }
    assert stub.headers[0]["anthropic-beta"] == "thinking-display-updates-2026-08-18,server-side-fallback-2026-07-01"
    assert stub.headers[0]["authorization"] == f"Bearer {SERVER_KEY}"


def test_the_strict_tools_fit_one_request():
    registry = load_registry()
    strict = [tool for tool in map(tool_parameter, tool_specs(registry)) if tool.get("strict")]
    schemas = [tool["input_schema"] for tool in strict]
    fields = [field for schema in schemas for field in schema["properties"].values()]

    assert [tool["name"] for tool in strict][:4] == [tool.name for tool in registry if tool.writes][:4]
    assert "update_records" not in [tool["name"] for tool in strict]
    assert 0 < len(strict) <= 20
    assert len(fields) - sum(len(schema.get("required", ())) for schema in schemas) <= 24
    assert sum("anyOf" in field or isinstance(field.get("type"), list) for field in fields) <= 16
    assert all(schema["additionalProperties"] is False and "$defs" not in schema for schema in schemas)


def test_history_goes_back_unchanged(make_agent, stub):
    hidden = Content({"type": "redacted_thinking", "data": "b3BhcXVl"})
    arguments = {"status": "available", "category": "laptop", "limit": 1}
    stub.turns(turn(thinking("Hm\0.", "c2ln"), hidden, "", call("search_assets", arguments, id="toolu_a")), turn("OK"))
    ask(make_agent())

    assert json.dumps(stub.requests[1]["messages"][1]["content"][2]["input"]) == json.dumps(arguments)
    assert stub.requests[1]["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Hm\0.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "b3BhcXVl"},
        {"type": "tool_use", "id": "toolu_a", "name": "search_assets", "input": arguments},
    ]


def test_the_calls_of_a_turn_run_in_the_models_order(make_agent, stub, demo):
    asset = {"asset": LOAN["asset"]}
    stub.turns(turn(call("checkout_asset", LOAN), call("get_asset", asset), call("checkin_asset", asset)), turn("OK"))
    ask(make_agent())

    assert results_in(stub.requests[1])[1]["data"]["status"] == "checked_out"
    assert writes(demo) == ["checkout_asset", "checkin_asset"]


@pytest.mark.parametrize(
    "broken",
    [
        turn(call("checkin_asset", raw='{"asset": "AP-00014", "note": "hel')),
        turn(call("checkin_asset", raw='{"asset": "AP-00014"')),
        turn(call("checkin_asset", raw="{'asset': 'AP-00014'}")),
        turn(call("checkin_asset", raw='{"asset": "AP-00014"}{}')),
        turn(call("checkin_asset", raw='{"asset": NaN}')),
        turn(call("checkin_asset", raw='{"asset": 1e999}')),
        turn(call("checkin_asset", raw='{"asset": "\\ud800"}')),
        turn(call("checkin_asset", raw='["AP-00014"]')),
        turn(call("checkin_asset", raw='{"a":' + "[" * 300 + "]" * 300 + "}")),
        turn(call("checkin_asset", {"asset": "AP-00014"}, incomplete=True)),
        turn(call("checkin_asset", {"asset": "AP-00014"}), stop="max_tokens"),
        turn(call("checkin_asset", {"asset": "AP-00014"}), stop="schema_enforcement_failed"),
    ],
)
def test_invalid_or_cut_off_tool_json_is_never_run(make_agent, stub, demo, broken):
    stub.turns(broken, turn("Sorry."))
    asked = ask(make_agent())

    assert asked.ending == ("failed", "unreadable_call")
    assert [result["error"]["code"] for result in results_in(stub.requests[1])] == ["INVALID_JSON"]
    assert stub.requests[1]["messages"][-1]["content"][0]["is_error"] is True
    assert writes(demo) == []


def test_a_tools_errors_go_back_to_the_model(make_agent, stub):
    calls = call("drop_tables"), call("get_asset", {"asset": "a\0"}), call("summarize_fleet", raw="")
    stub.turns(turn(*calls), turn("OK"))
    ask(make_agent())

    unknown, invalid, without_input = results_in(stub.requests[1])
    assert (unknown["error"]["code"], invalid["error"]["code"]) == ("unknown_tool", "invalid_input")
    assert without_input["data"]["total"] == 506


def test_a_viewer_is_offered_no_writing_tool_and_cannot_call_one(make_agent, stub, demo):
    stub.turns(turn(call("checkout_asset", LOAN)), turn("I may not."))
    ask(make_agent(), caller=Caller("token:1", "Vera", Role.VIEWER, "http"))

    offered = {tool["name"] for tool in stub.requests[0]["tools"]}
    assert offered == {tool.name for tool in load_registry() if not tool.writes} | {"load_tools"}
    assert results_in(stub.requests[1])[0]["error"]["code"] == "forbidden"
    assert writes(demo) == []


def test_the_iteration_cap_ends_a_run(make_agent, stub):
    stub.respond = lambda request: turn(call("summarize_fleet"))
    asked = ask(make_agent(agent_max_tool_iterations=3))

    assert asked.ending == ("max_iterations", "iteration_cap")
    assert (asked.run.iterations, len(stub.requests)) == (3, 3)
    assert [error["code"] for error in asked.named("error")] == ["iteration_cap"]


@pytest.mark.parametrize(
    ("stop", "ending"),
    [
        ("refusal", ("refused", "refusal")),
        ("model_context_window_exceeded", ("failed", "context_window")),
        ("some_later_reason", ("failed", "model_error")),
    ],
)
def test_a_turn_that_stopped_badly_runs_nothing(make_agent, stub, demo, stop, ending):
    stub.turns(turn(call("checkout_asset", LOAN), stop=stop))
    asked = ask(make_agent())

    assert (asked.ending, asked.run.stop_reason, writes(demo)) == (ending, stop, [])


def test_an_answer_cut_off_at_max_tokens_is_not_a_success(make_agent, stub):
    stub.turns(turn("The list is", stop="max_tokens"))
    assert ask(make_agent()).ending == ("failed", "max_tokens")


def test_a_paused_turn_is_continued(make_agent, stub):
    stub.turns(turn("One moment.", stop="pause_turn"), turn("Done."))

    assert ask(make_agent()).run.answer == "Done."
    assert stub.requests[1]["messages"][-1]["role"] == "assistant"


def test_what_preceded_a_fallback_is_dropped_and_both_models_are_paid(make_agent, stub, demo):
    handover = {"type": "fallback", "from": {"model": "claude-opus-5-5"}, "to": {"model": "claude-haiku-4-5"}}
    iterations = [
        {"type": "message", "model": "claude-opus-5-5", "input_tokens": 1000, "output_tokens": 100},
        {"type": "fallback_message", "model": "claude-haiku-4-5", "input_tokens": 1000, "output_tokens": 100},
    ]
    content = thinking("Hm."), text("Well"), call("checkout_asset", LOAN), Content(handover), call("summarize_fleet")
    stub.turns(turn(*content, usage=USAGE | {"iterations": iterations}), turn("OK"))
    run, _ = ask(make_agent())

    sent_back = stub.requests[1]["messages"][1]["content"]
    assert [block["type"] for block in sent_back] == ["text", "fallback", "tool_use"]
    assert (sent_back[1], run.steps[0].name, writes(demo)) == (handover, "claude-haiku-4-5", [])
    assert run.cost_usd == pytest.approx(0.006 + 0.0015 + TURN_COST)
