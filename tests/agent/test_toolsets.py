"""The model sees few tools, and loads the rest."""

import json
from dataclasses import replace

import pytest
from pydantic import create_model

from assetpilot.agent import toolbox
from assetpilot.agent.profiles import STANDARD
from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller, Role
from assetpilot.execution.registry import BUILT_IN, Registry, load_registry
from assetpilot.execution.toolsets import PURPOSES, by_toolset
from assetpilot.llm.deferred import unwrapped
from assetpilot.llm.protocol import Call
from assetpilot.llm.schemas import without_bounds
from assetpilot.tools.host import HOST_TOOLS
from testkit.stub_model import call, results_in, thinking, turn
from tests.support.asking import ask, available, writes
from tests.support.stub_openai import completion, function_call

LOAD = {"toolsets": ["maintenance"]}
BOOKING = {"assets": ["AP-00009"], "kind": "repair", "due_on": "2026-11-20"}
MAINTENANCE = [
    "schedule_maintenance",
    "check_change",
    "list_maintenance",
    "update_maintenance",
    "plan_maintenance",
    "schedule_plan",
]


def size(*parts):
    return len(json.dumps(parts).encode())


def use(name, arguments):
    return function_call("use_tool", {"name": name, "input": arguments}, id="call_use")


def test_every_built_in_tool_is_in_a_described_toolset():
    assert set(by_toolset([*load_registry(), *HOST_TOOLS])) == set(PURPOSES)


def test_claudes_prefix_stays_within_16_kb_however_many_plugins_there_are(make_agent, stub, demo):
    one = load_registry().get("report_assets")
    plugins = [replace(one, name=f"plugin_{n}", toolset="plugins") for n in range(200)]
    stub.turns(turn("Hi."))
    with Agent(demo, make_agent().settings, registry=Registry([*load_registry(), *HOST_TOOLS, *plugins])) as agent:
        ask(agent)
    (request,) = stub.requests
    shown = [tool for tool in request["tools"] if not tool.get("defer_loading")]

    assert size(request["system"], shown) <= 16_000
    assert len(request["tools"]) == len(BUILT_IN) + 4 + 200 + 1
    assert "200 in all" in shown[-1]["description"]


@pytest.mark.parametrize("protocol", ["native", "react"])
@pytest.mark.parametrize(("profile", "most"), [("standard", 16_000), ("small", 14_000)])
def test_other_models_prefixes_stay_within_their_limits(make_agent, server, protocol, profile, most):
    server.turns(completion("Final Answer: Hi."))
    ask(make_agent(**server.settings, agent_profile=profile, agent_tool_protocol=protocol, agent_host_tools=True))
    (request,) = server.requests

    assert size(request["messages"][0], request.get("tools")) <= most


def test_claude_gets_references_and_the_same_tools_throughout(make_agent, stub, demo):
    stub.turns(turn(call("load_tools", LOAD)), turn(call("schedule_maintenance", BOOKING)), turn("Booked."))
    run, _ = ask(make_agent(agent_max_tool_iterations=2))
    first, second, third = stub.requests

    assert (run.answer, writes(demo)) == ("Booked.", ["schedule_maintenance"])
    assert first["tools"] == second["tools"] == third["tools"]
    assert third["messages"][:3] == second["messages"] and "block_binding" not in third["thinking"]
    references = second["messages"][-1]["content"][0]["content"]
    assert references == [{"type": "tool_reference", "tool_name": name} for name in MAINTENANCE]


def test_loading_again_and_again_meets_the_iteration_cap(make_agent, stub):
    stub.respond = lambda request: turn(call("load_tools", LOAD))
    assert ask(make_agent(agent_max_tool_iterations=2)).ending == ("max_iterations", "iteration_cap")
    assert len(stub.requests) == 3


def test_another_model_reads_the_definitions_and_calls_through_use_tool(make_agent, server, demo):
    server.turns(
        completion(function_call("load_tools", LOAD)),
        completion(use("schedule_maintenance", BOOKING)),
        completion("Booked."),
    )
    asked = ask(make_agent(**server.settings))
    first, second, third = server.requests

    assert (asked.run.answer, writes(demo)) == ("Booked.", ["schedule_maintenance"])
    assert [(each["name"], each["input"]) for each in asked.named("tool_call")][1] == ("schedule_maintenance", BOOKING)
    assert first["tools"] == second["tools"] == third["tools"]
    assert not {tool["function"]["name"] for tool in first["tools"]} & set(MAINTENANCE)
    loaded = json.loads(second["messages"][-1]["content"])["data"]["tools"]
    assert [tool["name"] for tool in loaded] == MAINTENANCE and "due_on" in loaded[0]["input"]["properties"]
    assert third["messages"][:-2] == second["messages"]
    assert third["messages"][-2]["tool_calls"][0]["function"]["name"] == "use_tool"


def test_a_write_through_use_tool_still_waits_for_approval(make_agent, server, demo):
    server.turns(completion(use("schedule_maintenance", BOOKING | {"assets": available(demo, 6)})))
    run, _ = ask(make_agent(**server.settings))

    assert (run.status, writes(demo)) == ("awaiting_approval", [])


def test_bedrock_loads_in_our_own_way(make_agent, stub, demo, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", stub.url)
    booking = call("use_tool", {"name": "schedule_maintenance", "input": BOOKING})
    stub.turns(turn(thinking("Hm."), call("load_tools", LOAD)), turn(booking), turn("Booked."))
    ask(make_agent(agent_provider="bedrock"))

    assert writes(demo) == ["schedule_maintenance"]
    assert [tool["name"] for tool in results_in(stub.requests[1])[0]["data"]["tools"]] == MAINTENANCE
    assert {key for tool in stub.requests[2]["tools"] for key in tool} == {"name", "description", "input_schema"}


def test_react_is_shown_an_example_of_each_loaded_tool(make_agent, server, demo):
    server.turns(
        completion(f"Action: load_tools\nAction Input: {json.dumps(LOAD)}"),
        completion(f"Action: schedule_maintenance\nAction Input: {json.dumps(BOOKING)}"),
        completion("Final Answer: Booked."),
    )
    ask(make_agent(**server.settings, agent_tool_protocol="react"))
    system, *_, observation = (message["content"] for message in server.requests[1]["messages"])

    assert writes(demo) == ["schedule_maintenance"] and "schedule_maintenance:" not in system
    assert 'Example input: {"assets": ["<assets>"], "kind": "inspection"}' in observation


@pytest.mark.parametrize("arguments", [{}, {"toolsets": []}, {"toolsets": [["a"]]}, {"toolsets": ["people"]}])
def test_a_viewer_is_told_which_toolsets_there_are(make_agent, stub, arguments):
    stub.turns(turn(call("load_tools", arguments)), turn("Sorry."))
    ask(make_agent(), caller=Caller("token:3", "Vera", Role.VIEWER, "http"))
    error = results_in(stub.requests[1])[0]["error"]

    assert error["code"] == "invalid_input" and "core, causes, maintenance, reports, history" in error["message"]


def test_a_conversation_outlives_a_tool_that_it_had_loaded(make_agent, stub):
    stub.turns(turn(call("load_tools", {"toolsets": ["host"]})), turn("Ready."), turn("Still here."))
    first, _ = ask(make_agent(agent_host_tools=True))

    assert ask(make_agent(), conversation_id=str(first.conversation_id)).run.answer == "Still here."


@pytest.mark.parametrize(
    ("given", "name", "arguments"),
    [
        ({"name": "a", "input": '{"x": 1}'}, "a", {"x": 1}),
        ({"name": "a", "x": 1}, "a", {"x": 1}),
        ({"name": "a", "input": '{"x": '}, "a", None),
        ({"name": "a", "input": [1]}, "a", None),
        ({"input": {}}, "use_tool", {"input": {}}),
    ],
)
def test_no_slip_in_use_tool_passes_for_an_empty_input(given, name, arguments):
    assert unwrapped(Call("id", "use_tool", "", given)) == Call("id", name, "", arguments)


def test_a_tool_that_would_pass_the_strict_limits_is_not_strict():
    lend, book, take_back = map(load_registry().get, ("checkout_asset", "schedule_maintenance", "checkin_asset"))
    wide = replace(lend, input_model=create_model("Wide", **{f"f{n}": (int, 0) for n in range(22)}))

    assert [spec.strict for spec in toolbox.specs((wide, book, take_back), STANDARD)] == [True, False, True, False]


def test_bounds_leave_a_schema_but_not_a_field_of_the_same_name():
    tags = {"type": "array", "maxItems": 50, "items": {"type": "string", "maxLength": 500}}
    assert without_bounds({"properties": {"maxLength": tags}}) == {
        "properties": {"maxLength": {"type": "array", "items": {"type": "string"}, "description": "At most 50."}}
    }


def test_a_small_model_gets_short_results_with_true_totals(make_agent, server):
    server.turns(completion(function_call("search_assets", {"category": "laptop"})), completion("Many."))
    small, standard = (ask(make_agent(**server.settings, agent_profile=each)) for each in ("small", "standard"))
    short, whole = (each.named("tool_result")[0]["output"]["data"] for each in (small, standard))

    assert short["total"] == whole["total"] and 0 < len(short["assets"]) < len(whole["assets"])
    assert len(server.requests[1]["messages"][-2]["content"]) <= 5000
