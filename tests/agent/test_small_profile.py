"""What a small model is shown, and what is done for it."""

import json
from datetime import date
from uuid import uuid4

import pytest

from assetpilot.agent.coming_days import with_dates
from assetpilot.agent.profiles import profile_of
from assetpilot.agent.small_cues import GO_ON, TRY_AGAIN
from assetpilot.agent.small_examples import EXAMPLES
from assetpilot.agent.small_tools import PLAIN
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.runs import Run
from assetpilot.execution.registry import load_registry
from assetpilot.llm.protocol import Call
from assetpilot.settings import Settings
from tests.support.asking import LOAN, ask, writes
from tests.support.stub_openai import completion, function_call

THURSDAY = date(2026, 11, 5)


def test_it_starts_with_find_records_and_is_shown_only_what_the_caller_may_do(make_agent, server):
    server.turns(completion("Hi."))
    ask(make_agent(**server.settings, agent_profile="coached"), caller=Caller("v", "Vi", Role.VIEWER, "cli"))
    (request,) = server.requests

    assert "find_records" in [tool["function"]["name"] for tool in request["tools"]]
    assert "checkout_asset" not in json.dumps(request)


@pytest.mark.parametrize(
    ("model", "coached"),
    [({}, True), ({"agent_model": "HuggingFaceTB/SmolLM3-3B"}, True), ({"agent_model": "tiny.gguf"}, False)],
)
def test_of_local_models_only_the_default_is_coached(model, coached):
    run = Run(uuid4(), uuid4(), Caller("v", "Vi", Role.VIEWER, "cli"), "Hi.", [], "live", "server", "any")
    profile = profile_of(run, Settings(agent_provider="local", **model))

    assert (profile.small, profile.coached) == (True, coached)


@pytest.mark.parametrize(("name", "arguments"), [example[1:] for example in EXAMPLES])
def test_each_example_is_a_valid_call_with_arguments_that_are_shown(name, arguments):
    load_registry().get(name).input_model.model_validate(with_dates(Call("", name, "", arguments), THURSDAY).arguments)

    assert set(arguments) <= set(PLAIN[name].arguments)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("today+14", "2026-11-19"),
        ("2026-11-05+7", "2026-11-12"),
        ("Tomorrow", "2026-11-06"),
        ("Monday", "2026-11-09"),
        ("2026-12-01", "2026-12-01"),
        ("Thursday", "Thursday"),
        ("soon", "soon"),
    ],
)
def test_a_coming_day_becomes_its_date_unless_it_is_in_doubt(given, meant):
    call = Call("", "checkout_asset", "", {"asset": "Monday", "due_on": given})

    assert with_dates(call, THURSDAY).arguments == {"asset": "Monday", "due_on": meant}


def test_each_write_waits_with_its_date_unless_a_threshold_is_set(make_agent, server, demo):
    lend = completion(function_call("checkout_asset", LOAN | {"due_on": "today+14"}))
    server.turns(lend, completion("Lent."))
    waiting = ask(make_agent(**server.settings, agent_profile="small"))

    assert (waiting.run.status, writes(demo)) == ("awaiting_approval", [])
    assert waiting.named("approval_required")[0]["calls"][0]["input"] == LOAN
    ask(make_agent(**server.settings, agent_profile="small", agent_approval_threshold=5))
    assert writes(demo) == ["checkout_asset"]


@pytest.mark.parametrize(
    ("slip", "cues"),
    [
        (function_call("find_records", {"kind": "drones"}), [TRY_AGAIN, GO_ON]),
        (function_call("check_in", {}), [TRY_AGAIN, GO_ON]),
        (function_call("checkout_asset", LOAN | {"due_on": "2030-01-01"}), [GO_ON, GO_ON]),
    ],
)
def test_it_is_told_once_to_mend_its_own_slip_but_never_to_bend_a_write(make_agent, server, slip, cues):
    server.turns(completion(slip), completion(slip), completion("Sorry."))
    ask(make_agent(**server.settings, agent_profile="coached"))
    _, second, third = (request["messages"] for request in server.requests)

    assert [message["content"] for message in third if message["role"] == "user"][1:] == cues
    assert third[: len(second)] == second


def test_it_is_told_the_date_of_a_weekday_that_the_user_names(make_agent, server):
    server.turns(completion("Hi."))
    ask(make_agent(**server.settings, agent_profile="small"), "Lend it until Monday.")

    assert "The coming Monday is 2026-11-09." in server.requests[0]["messages"][1]["content"]
