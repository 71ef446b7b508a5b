"""An approver is told of every change, and of what the changes take down."""

import json

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.approval.decisions import Answer
from assetpilot.execution.approval.previewing import preview_write
from assetpilot.execution.invoking import admit
from assetpilot.store.migrate import migrations
from assetpilot.tools.contract import ToolContext
from testkit.serving import serving
from testkit.stub_model import call, turn
from tests.api.callers import make_token
from tests.support.asking import ME, ask, follow, writes
from tests.support.clear_out import CALLS, DULL, RETIRE, add_crates, clear_out
from tests.support.sql import execute, value

CLIENT = Caller("token:1", "desktop", Role.OPERATOR, "mcp")
OTHER_CLIENT = Caller("token:2", "laptop", Role.OPERATOR, "mcp")


def pending(agent):
    return agent.decisions.list_proposals(ME, "pending", 10).items


def counts(summary):
    return [(group["kind"], group["action"], group["harm"], group["fields"], group["count"]) for group in summary]


def test_what_lies_past_the_first_200_comes_first_and_every_change_can_be_reached(make_agent, stub, demo):
    add_crates(demo)
    stub.turns(turn(*clear_out()))
    agent = make_agent()
    (asked,) = ask(agent).named("approval_required")
    analysis = agent.executor.call("impact_analysis", {"node": "DB-Server"}, ME)["data"]

    assert counts(asked["summary"]) == [
        ("assets", "delete", "removed", [], 1),
        ("assets", "update", "retired", ["custodian", "status"], 1),
        ("assets", "update", None, ["notes"], DULL),
    ]
    assert [group["examples"] for group in asked["summary"][:2]] == [
        ["Spare switch (ZZ-SPARE)"],
        ["DB-Server (AP-00502)"],
    ]
    assert f"{DULL + 2} changed assets" in asked["why"]
    assert [change["record"] for change in asked["changes"][:2]] == ["ZZ-SPARE", "AP-00502"]
    assert asked["impact"]["services"] == analysis["counts"]["services"] > 0
    assert analysis["services"][0]["name"] in asked["impact"]["effects"][0]
    assert "No dependents are recorded for Spare switch" in asked["impact"]["unknown"][0]

    with serving(create_app(agent)) as http:
        path = f"/api/approvals/{asked['id']}/changes"

        def records(**query):
            return [change["record"] for change in http.get(path, params=query).json()["data"]]

        every = [record for page in range(1, 6) for record in records(page=page, per_page=100)]
        assert len(every) == len(set(every)) == DULL + 2
        assert records(q="db-server RETIRED") == records(harm="retired") == ["AP-00502"]
        assert (records(kind="assets", action="delete"), records(kind="people")) == (["ZZ-SPARE"], [])
        assert [http.get(path, params=bad).status_code for bad in ({"kind": "asets"}, {"action": "x"})] == [422] * 2
        viewer = {"Authorization": f"Bearer {make_token(demo, 'vi', 'viewer')}"}
        assert http.get(path, headers=viewer).status_code == 403


@pytest.fixture
def shop(make_agent, empty):
    """Checkout needs Shop, which needs either of two databases."""
    agent = make_agent(empty, agent_approval_threshold=0)
    for kind, records in {
        "assets": [{"tag": tag, "name": tag} for tag in ("db-1", "db-2", "db-3")],
        "services": [{"name": "Shop", "criticality": "high"}, {"name": "Checkout", "criticality": "critical"}],
        "dependencies": [
            {"source": "Shop", "target": "db-1", "group": "db"},
            {"source": "Shop", "target": "db-2", "group": "db"},
            {"source": "Checkout", "target": "Shop"},
        ],
    }.items():
        assert agent.executor.call("create_records", {"kind": kind, "records": records}, ME)["ok"]
    return agent


def mark(tag, status="retired"):
    return "update_records", {"kind": "assets", "records": [tag], "values": {"status": status}}


def cut(*ids):
    return "remove_records", {"kind": "dependencies", "records": [str(each) for each in ids]}


BOTH_DOWN = "This takes down 2 services: Checkout (critical) and Shop (high). They go down for lack of db-1 and db-2."
WEAKER = (
    "By the recorded dependencies, nothing else goes down. 1 service will stay up with less redundancy: Shop (high)."
)
ADD_THIRD = "create_records", {"kind": "dependencies", "records": [{"source": "Shop", "target": "db-3", "group": "db"}]}


@pytest.mark.parametrize(
    ("calls", "effects", "unknown"),
    [
        ([mark("db-1")], WEAKER, ""),
        ([mark("db-1"), mark("db-2", "lost")], BOTH_DOWN, ""),
        ([mark("db-1", "maintenance"), ("remove_records", {"kind": "assets", "records": ["db-2"]})], BOTH_DOWN, ""),
        ([mark("db-1"), mark("db-2"), mark("db-2", "in_use")], WEAKER, ""),
        ([cut(2), mark("db-1")], "This takes down 2 services", "Removing 1 dependency"),
        ([ADD_THIRD, mark("db-1"), mark("db-2")], "", "2 services may go down"),
        ([cut(1, 2, 3), ("remove_records", {"kind": "services", "records": ["Shop"]})], "", "otherwise: Checkout"),
        ([cut(3)], "", "Removing 1 dependency switches nothing off"),
        ([mark("db-3")], "", "No dependents are recorded for db-3"),
    ],
)
def test_the_impact_is_of_all_the_calls_together(shop, stub, calls, effects, unknown):
    stub.turns(turn(*(call(*each) for each in calls)), turn("Done."))
    run, _ = ask(shop)
    (proposal,) = pending(shop)

    for told, expected in ((proposal.impact.effects, effects), (proposal.impact.unknown, unknown)):
        assert expected in " ".join(told) if expected else told == []
    shop.decisions.answer(ME, proposal.id, Answer(approve=True))
    assert follow(shop, run).run.writes == len(calls)


def test_a_merge_takes_nothing_down(shop):
    shop.executor.call("merge_records", {"kind": "assets", "keep": "db-3", "drop": "db-1"}, CLIENT)
    (proposal,) = pending(shop)
    assert (proposal.summary[0].heading, proposal.impact) == ("Delete 1 asset", None)


def test_two_proposals_that_each_leave_an_alternative_cannot_both_pass_unseen(shop, empty):
    shop.executor.call(*mark("db-1"), CLIENT)
    shop.executor.call(*mark("db-2"), OTHER_CLIENT)
    second, first = pending(shop)
    shop.decisions.answer(ME, first.id, Answer(approve=True))
    with pytest.raises(AssetPilotError, match="take down more than was shown"):
        shop.decisions.answer(ME, second.id, Answer(approve=True))
    (again,) = pending(shop)

    assert (second.impact.services, again.impact.services, writes(empty).count("update_records")) == (0, 2, 1)
    assert shop.decisions.answer(ME, again.id, Answer(approve=True)).status == "approved"


def test_a_run_asks_again_if_an_alternative_went_while_it_waited(shop, stub, empty):
    stub.turns(turn(call(*mark("db-3")), call(*mark("db-2"))), turn("Done."))
    run, _ = ask(shop)
    shop.executor.call(*mark("db-1"), ME)
    shop.decisions.answer(ME, pending(shop)[0].id, Answer(approve=True))
    first, again = follow(shop, run).named("approval_required")

    assert (first["impact"]["services"], again["impact"]["services"]) == (0, 2)
    assert ("more than its approver was shown" in again["why"], writes(empty).count("update_records")) == (True, 1)
    shop.decisions.answer(ME, pending(shop)[0].id, Answer(approve=True))
    assert (follow(shop, run).ending, writes(empty).count("update_records")) == (("succeeded", None), 3)


def test_an_undo_has_every_change_though_its_own_result_lists_few(make_agent, empty):
    agent, records = make_agent(empty), [{"tag": f"T-{number}", "name": "Phone"} for number in range(250)]
    made = agent.executor.call("create_records", {"kind": "assets", "records": records}, ME)
    held = agent.executor.call("undo_change", {"change": made["data"]["change_id"]}, CLIENT)
    assert counts(held["error"]["details"]["summary"]) == [("assets", "delete", "removed", [], 250)]


def test_a_sync_says_that_its_changes_are_not_known(make_agent, empty):
    agent = make_agent(empty)
    with serving(create_app(agent)) as http:
        source = {"name": "box", "type": "netbox", "url": "http://127.0.0.1:9", "secret": "dummy"}
        assert http.post("/api/sources", json=source).status_code == 201
    details = agent.executor.call("sync_source", {"source": "box"}, CLIENT)["error"]["details"]

    assert (details["summary"][0]["harm"], "sync of box" in details["summary"][0]["examples"][0]) == ("unknown", True)
    assert "what they retire or take down is not known" in details["impact"][0]


def test_a_proposal_of_the_last_release_opens_and_is_not_approved_blind(make_agent, demo):
    add_crates(demo, 6)
    agent = make_agent(agent_approval_threshold=0)
    for name, arguments in CALLS:
        agent.executor.call(name, arguments, CLIENT)
    calls = value(demo, "SELECT calls FROM proposals WHERE closed IS NULL")
    for change in (change for each in calls for change in each["changes"]):
        del change["name"]
    execute(demo, "UPDATE proposals SET calls = :calls WHERE closed IS NULL", calls=json.dumps(calls))
    execute(demo, "ALTER TABLE proposals DROP COLUMN impact")
    execute(demo, next(each.sql for each in migrations() if each.name.endswith("what_a_proposal_takes_down")))
    (old,) = pending(agent)

    assert [group.line for group in old.summary[:2]] == ["Delete 1 asset: ZZ-SPARE", "Retire 1 asset: AP-00502"]
    assert (old.impact.services, "is not known" in old.impact.unknown[0]) == (None, True)
    with pytest.raises(AssetPilotError, match="take down more than was shown"):
        agent.decisions.answer(ME, old.id, Answer(approve=True))


def test_a_preview_tells_the_same(make_agent, demo):
    executor = make_agent().executor
    with demo.transaction() as tx:
        shown = preview_write(
            ToolContext(tx, ME, executor.clock), admit(executor.registry.get("update_records"), RETIRE, ME)
        )

    assert counts(shown["summary"]) == [("assets", "update", "retired", ["custodian", "status"], 1)]
    assert (shown["impact"]["services"] > 0, writes(demo)) == (True, [])
