"""A person's answer to a proposal. No tool leads here, so no model can."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from assetpilot.agent.calls import store_result
from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.writes import Proposal, ProposalStatus
from assetpilot.execution.approval.comparing import require_approver
from assetpilot.execution.approval.mcp_approval import carry_out
from assetpilot.inventory.writing import transact
from assetpilot.store import old_copies, runs
from assetpilot.store.audit import changes, proposals
from assetpilot.store.runs import run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolContext, failure


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approve: StrictBool
    reason: Text | None = Field(None, description="The model is told the reason for a denial.")


class RunAnswer(Answer):
    proposal_id: UUID | None = Field(None, description="The one that you saw. Without it, whichever is the latest.")


def list_proposals(
    agent: Agent, caller: Caller, status: ProposalStatus, limit: int, offset: int = 0
) -> Bounded[Proposal]:
    require_approver(caller)
    with agent.db.snapshot() as tx:
        return proposals.with_status(tx, status, agent.executor.clock.now(), limit, offset)


def answer_run(agent: Agent, caller: Caller, run_id: UUID, given: RunAnswer) -> Proposal:
    require_approver(caller)
    with agent.db.snapshot() as tx:
        asked = [each.id for each in proposals.of_run(tx, runs.get(tx, run_id).id, agent.executor.clock.now())]
    if not asked or given.proposal_id not in (None, *asked):
        raise AssetPilotError("not_awaiting_approval", "This run has not asked for that approval.")
    return answer(agent, caller, given.proposal_id or asked[0], given)


def answer(agent: Agent, caller: Caller, proposal_id: UUID, given: Answer) -> Proposal:
    """Giving the same answer again is harmless, and wakes a run that the first failed to."""
    require_approver(caller)
    executor, now = agent.executor, agent.executor.clock.now()
    with executor.db.snapshot() as tx:
        asked = proposals.get(tx, proposal_id, now)
    writes = given.approve and asked.run_id is None

    def decide(tx: Transaction) -> dict[str, Any]:
        run = runs.lock(tx, asked.run_id) if asked.run_id else None
        if run is None:
            changes.lock_caller(tx, asked.caller_id)
        proposal, moved = proposals.get(tx, proposal_id, now, lock=True), None
        if (proposal.status, proposal.decider_id) != ("approved" if given.approve else "denied", caller.id):
            _require_answerable(agent, caller, proposal, given)
            if writes:
                proposer = Caller(proposal.caller_id, proposal.caller, Role.OPERATOR, proposal.face)
                context = ToolContext(tx, proposer, executor.clock)
                moved = carry_out(context, executor.registry, executor.policy, proposal, caller.name)
            if moved is None:
                _record(tx, proposal, given, caller, now)
        return {"run": run, "moved": moved, "proposal": proposals.get(tx, proposal_id, now)}

    outcome = transact(executor.db, decide, inventory=writes)
    proposal: Proposal = outcome["proposal"]
    if outcome["moved"]:
        raise outcome["moved"]
    if outcome["run"]:
        agent.resume(outcome["run"], proposal.task_token)
    return proposal


def _require_answerable(agent: Agent, caller: Caller, proposal: Proposal, given: Answer) -> None:
    if proposal.status != "pending":
        by = f" by {proposal.decided_by}" if proposal.decided_by else ""
        reason = f" Their reason: {proposal.reason}" if proposal.reason else ""
        code = "approval_expired" if proposal.status == "expired" else "not_awaiting_approval"
        newer = " A newer one may have its changes: list the approvals again." * (proposal.status == "superseded")
        message = f"This proposal is already {proposal.status}{by}.{reason}{newer}"
        raise AssetPilotError(code, message, status=proposal.status)
    if given.approve and proposal.caller_id == caller.id and not agent.settings.agent_self_approval:
        raise AssetPilotError("forbidden", "A second operator must approve this, since AGENT_SELF_APPROVAL is off.")


def _record(tx: Transaction, proposal: Proposal, given: Answer, caller: Caller, now: datetime) -> None:
    reason = given.reason and redact(given.reason)
    proposals.decide(tx, proposal.id, given.approve, caller, reason, now)
    if proposal.run_id is None:
        return
    runs.mark_status(tx, proposal.run_id, "running")
    if not given.approve:
        message = f"{caller.name} denied this change, so it was not made. Do not try it another way."
        denial = failure(AssetPilotError("approval_denied", message + (f" Their reason: {reason}" if reason else "")))
        for call in proposal.calls:
            store_result(tx, proposal.run_id, run_steps.get(tx, proposal.run_id, call.step or 0), denial)


class Outcome(BaseModel):
    """Of the calls that were to change something."""

    made: int
    waiting: int
    failed: list[str] = Field(description="Why each of the others changed nothing.")


class ProposalInContext(Proposal):
    prompt: str | None = Field(None, description="What its run was asked.")
    on_askers_key: bool = Field(False, description="The run goes on only while its asker has its stream open.")
    outcome: Outcome | None = Field(None, description="Once it is approved.")


def in_context(tx: Transaction, proposal: Proposal) -> ProposalInContext:
    shown = ProposalInContext(**dict(proposal))
    if proposal.run_id:
        run = runs.get(tx, proposal.run_id)
        shown.prompt = old_copies.shown(tx, run.prompt, run.created_at)
        shown.on_askers_key = run.credentials == "caller"
    if proposal.status == "approved":
        shown.outcome = _outcome(tx, proposal)
    return shown


def _outcome(tx: Transaction, proposal: Proposal) -> Outcome:
    writing = [call for call in proposal.calls if call.changes or call.error]
    if proposal.run_id:
        results = [run_steps.get(tx, proposal.run_id, call.step or 0).output for call in writing]
        failed, waiting = [each["error"]["message"] for each in results if each and not each["ok"]], results.count(None)
    else:
        failed, waiting = [call.error for call in writing if call.error], 0
    return Outcome(made=len(writing) - waiting - len(failed), waiting=waiting, failed=failed)
