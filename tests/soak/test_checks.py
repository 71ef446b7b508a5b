"""Each of the soak's checks reports a fault that is planted for it."""

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.runs import Event
from soak.checks import violations
from soak.client import Seen
from soak.fuzz import served_document
from soak.streams import Timings, judge
from testkit.sample_requests import sound_body
from testkit.serving import serving
from testkit.workload import add_assets, prompt_for, turns_for
from tests.support.asking import ME, ask
from tests.support.sql import execute

UNAUDITED = "SET LOCAL session_replication_role = replica; "
ITS = "asset_id = (SELECT id FROM assets WHERE tag = 'SOAK-0')"


@pytest.fixture
def agent(make_agent):
    return make_agent()


@pytest.fixture
def seen(agent, stub, demo):
    (tag,) = add_assets(demo, 1)
    stub.turns(*turns_for(tag))
    run, events = ask(agent, prompt_for(tag))
    seen = Seen(tag, str(run.id), events)
    assert violations(demo, [seen]) == []
    return seen


def test_a_repeated_write_is_reported(agent, demo, seen):
    agent.executor.call("checkout_asset", {"asset": seen.tag, "person": "Shannon Kuhn", "due_on": "2026-11-19"}, ME)
    assert violations(demo, [seen]) == ["SOAK-0: write repeated: checkout_asset took effect 2 times"]


def test_a_lost_write_and_an_unfinished_run_are_reported(demo, seen):
    execute(demo, f"DELETE FROM maintenance_tasks WHERE {ITS}; UPDATE runs SET status = 'running', finished_at = NULL")
    assert violations(demo, [seen]) == [
        "SOAK-0: run left unfinished, as running",
        "SOAK-0: write lost: schedule_maintenance took effect 0 times",
    ]


def test_missing_doubled_and_altered_events_are_reported(demo, seen):
    first, *rest = seen.events
    for events, fault in (
        (rest, "events missing: [1]"),
        ([first, *rest[:-1]], f"events missing: [{rest[-1].id}]"),
        ([first, first, *rest], "events doubled: [1]"),
        ([Event(first.name, first.data | {"delta": "x"}, 1), *rest], "the events received are not the stored ones"),
    ):
        assert f"SOAK-0: {fault}" in violations(demo, [Seen(seen.tag, seen.run_id, events)])


def test_an_audit_trail_that_disagrees_is_reported(demo, seen):
    execute(demo, UNAUDITED + "UPDATE assets SET notes = 'unseen' WHERE id = 9")
    assert violations(demo, [seen]) == ["audit: assets 9 is not as the trail left it"]
    execute(demo, "UPDATE assets SET notes = 'seen' WHERE id = 9")
    assert violations(demo, [seen]) == ["audit: the trail of assets 9 has a gap"]
    execute(demo, UNAUDITED + "DELETE FROM change_sets WHERE step = 2")
    assert f"audit: step 2 of run {seen.run_id} and its change set disagree" in violations(demo, [seen])


def test_starved_requests_and_too_many_connections_are_reported():
    alone = Timings({"slower": [0.01] * 3, "stalled": [0.01] * 3, "fine": [0.01] * 3})
    crowded = Timings({"slower": [0.1] * 3, "stalled": [0.01, 0.01, 9], "fine": [0.02] * 3}, connections=11)
    assert judge(alone, crowded).violations == [
        "11 connections were open, with a pool of 10",
        "Starved: slower",
        "Starved: stalled",
    ]


def test_the_probes_have_an_example_for_every_route_and_tool(agent):
    with serving(create_app(agent)) as http:
        operations = [each for methods in served_document(http)["paths"].values() for each in methods.values()]
    taking_json = [each for each in operations if "application/json" in each.get("requestBody", {}).get("content", ())]
    assert len([sound_body(each["operationId"]) for each in taking_json]) > 50
