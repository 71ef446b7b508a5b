"""An MCP client is a model too."""

import json
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from mcp import MCPError

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.approval.decisions import Answer
from assetpilot.mcp.server import build_server
from tests.support.asking import LOAN, ME, available, writes
from tests.support.clear_out import CALLS, DULL, add_crates
from tests.support.mcp_client import connected
from tests.support.sql import rows

CLAUDE = Caller("token:1", "desktop", Role.OPERATOR, "mcp")
RETURN = {"asset": "AP-00014"}


def lend(agent, tag, caller=CLAUDE):
    return agent.executor.call("checkout_asset", LOAN | {"asset": tag}, caller)


@pytest.mark.anyio
async def test_past_the_threshold_a_call_leaves_a_proposal_that_an_operator_carries_out(make_agent, demo):
    agent, tags = make_agent(), available(demo, 7)
    async with connected(build_server(agent.executor, CLAUDE, allow_writes=True)) as client:
        results = [await client.call_tool("checkout_asset", LOAN | {"asset": tag}) for tag in [*tags[:6], tags[5]]]
    (proposal,) = agent.decisions.list_proposals(ME, "pending", 10).items
    held = results[-1].structured_content["error"]

    assert [result.is_error for result in results] == [False] * 5 + [True] * 2
    assert (held["code"], held["details"]["proposal_id"], len(writes(demo))) == (
        "approval_required",
        str(proposal.id),
        5,
    )
    for _ in range(2):
        agent.decisions.answer(ME, proposal.id, Answer(approve=True))
    assert rows(demo, "SELECT actor, face, approved_by FROM change_sets WHERE approved_by IS NOT NULL") == [
        {"actor": "desktop", "face": "mcp", "approved_by": "local"}
    ]
    assert lend(agent, tags[6])["ok"]


def test_the_count_is_per_caller_over_ten_minutes_even_in_parallel(make_agent, demo):
    agent, tags = make_agent(), available(demo, 12)
    with ThreadPoolExecutor(8) as pool:
        assert sum(result["ok"] for result in pool.map(lambda tag: lend(agent, tag), tags[:8])) == 5

    assert lend(agent, tags[8], Caller("token:2", "other", Role.OPERATOR, "mcp"))["ok"]
    assert not lend(make_agent(assetpilot_now="2026-11-05T10:09:59Z"), tags[9])["ok"]
    assert lend(make_agent(assetpilot_now="2026-11-05T10:10:00Z"), tags[9])["ok"]


def test_if_the_data_has_moved_it_asks_again_and_a_denial_changes_nothing(make_agent, demo):
    agent = make_agent(agent_approval_threshold=0)
    first = UUID(agent.executor.call("checkin_asset", RETURN, CLAUDE)["error"]["details"]["proposal_id"])
    agent.executor.call("checkin_asset", RETURN, ME)
    lend(agent, "AP-00014", ME)
    with pytest.raises(AssetPilotError) as moved:
        agent.decisions.answer(ME, first, Answer(approve=True))
    (second,) = agent.decisions.list_proposals(ME, "pending", 10).items

    assert (moved.value.code, moved.value.details["proposal_id"]) == ("proposal_changed", second.id)
    assert agent.decisions.answer(ME, second.id, Answer(approve=False)).status == "denied"
    assert len(writes(demo)) == 2


def pending(agent):
    return agent.decisions.list_proposals(ME, "pending", 10).items


@pytest.mark.anyio
async def test_a_client_is_told_of_all_the_joined_calls_and_who_denied_them(make_agent, demo):
    add_crates(demo)
    agent = make_agent(agent_approval_threshold=0)
    async with connected(build_server(agent.executor, CLAUDE, allow_writes=True)) as client:
        held = [(await client.call_tool(*each)).structured_content["error"] for each in CALLS][-1]
        proposal_id = held["details"]["proposal_id"]
        agent.decisions.answer(ME, UUID(proposal_id), Answer(approve=False, reason="Payroll runs today"))
        read = json.loads((await client.read_resource(f"inventory://approvals/{proposal_id}")).contents[0].text)
        again = (await client.call_tool(*CALLS[0])).structured_content["error"]
    async with connected(build_server(agent.executor, CLAUDE, allow_writes=False)) as client:
        with pytest.raises(MCPError, match="Only an operator"):
            await client.read_resource(f"inventory://approvals/{proposal_id}")

    summary = held["details"]["summary"]
    assert [(group["harm"], group["count"]) for group in summary] == [("removed", 1), ("retired", 1), (None, DULL)]
    assert "This takes down" in held["details"]["impact"][0]
    assert f"assetpilot approvals changes {proposal_id}" in held["message"]
    assert (read["status"], read["decided_by"], read["reason"]) == ("denied", "local", "Payroll runs today")
    assert "Denied by local: Payroll runs today" in again["message"]


def test_a_burst_is_one_decision(make_agent, demo):
    agent, tags = make_agent(), available(demo, 10)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda tag: lend(agent, tag), tags))
    (proposal,) = pending(agent)
    agent.decisions.answer(ME, proposal.id, Answer(approve=True))

    assert (proposal.assets, proposal.why) == (5, "This makes 10 changed assets, and more than 5 need approval.")
    assert len(writes(demo)) == 10


def test_nobody_approves_a_call_that_joined_after_they_had_looked(make_agent, demo):
    agent, tags = make_agent(agent_approval_threshold=0), available(demo, 2)
    lend(agent, tags[0])
    (seen,) = pending(agent)
    lend(agent, tags[1])

    with pytest.raises(AssetPilotError, match="superseded"):
        agent.decisions.answer(ME, seen.id, Answer(approve=True))
    assert writes(demo) == []


def test_a_call_that_clashes_with_the_burst_stays_out_and_a_burst_is_made_whole_or_not_at_all(make_agent, demo):
    agent, tags = make_agent(agent_approval_threshold=0), available(demo, 2)
    for tag in tags:
        lend(agent, tag)
    clash = agent.executor.call("checkout_asset", LOAN | {"asset": tags[0], "due_on": "2026-12-01"}, CLAUDE)
    (proposal,) = pending(agent)
    lend(agent, tags[1], ME)

    with pytest.raises(AssetPilotError, match="the inventory has moved"):
        agent.decisions.answer(ME, proposal.id, Answer(approve=True))
    assert (clash["error"]["code"], len(proposal.calls), len(writes(demo))) == ("conflict", 2, 1)


@pytest.mark.parametrize(("caller", "preview"), [(CLAUDE, False), (ME, False), (ME, True)])
def test_a_writes_input_is_validated_once(make_agent, monkeypatch, caller, preview):
    executor, validated = make_agent().executor, []
    model = executor.registry.get("checkin_asset").input_model
    validate = model.model_validate
    monkeypatch.setattr(model, "model_validate", lambda given: validated.append(given) or validate(given))
    assert executor.call("checkin_asset", RETURN, caller, preview=preview)["ok"]
    assert validated == [RETURN]
