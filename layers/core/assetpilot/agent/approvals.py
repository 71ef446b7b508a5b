"""A person's answer to a proposal. No tool leads here, so no model can."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from assetpilot.agent.calls import store_result
from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.writes import DATA_MOVED, Proposal, ProposalStatus
from assetpilot.store import changes, proposals, run_steps, runs
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolContext, failure
from assetpilot.tools.writing import write


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approve: StrictBool
    reason: Text | None = Field(None, description="The model is told the reason for a denial.")


class RunAnswer(Answer):
    proposal_id: UUID | None = Field(None, description="The one that you saw. Without it, whichever is the latest.")


def list_proposals(
    agent: Agent, caller: Caller, status: ProposalStatus, limit: int, offset: int = 0
) -> Bounded[Proposal]:
    caller.require_operator("see or answer proposals")
    with agent.db.snapshot() as tx:
        return proposals.with_status(tx, status, agent.executor.clock.now(), limit, offset)


def answer_run(agent: Agent, caller: Caller, run_id: UUID, given: RunAnswer) -> Proposal:
    caller.require_operator("see or answer proposals")
    with agent.db.snapshot() as tx:
        asked = [each.id for each in proposals.of_run(tx, runs.get(tx, run_id).id, agent.executor.clock.now())]
    if not asked or given.proposal_id not in (None, *asked):
        raise AssetPilotError("not_awaiting_approval", "This run has not asked for that approval.")
    return answer(agent, caller, given.proposal_id or asked[0], given)


def answer(agent: Agent, caller: Caller, proposal_id: UUID, given: Answer) -> Proposal:
    """Giving the same answer again is harmless, and wakes a run that the first failed to."""
    caller.require_operator("see or answer proposals")
    now, moved = agent.executor.clock.now(), None
    with agent.db.transaction() as tx:
        run_id = proposals.get(tx, proposal_id, now).run_id
        run = runs.lock(tx, run_id) if run_id else None
        proposal = proposals.get(tx, proposal_id, now, lock=True)
        if (proposal.status, proposal.decider_id) != ("approved" if given.approve else "denied", caller.id):
            _require_answerable(agent, caller, proposal, given)
            if given.approve and run is None:
                moved = _carry_out(tx, agent, proposal, caller)
            if moved is None:
                _record(tx, proposal, given, caller, now)
        proposal = proposals.get(tx, proposal_id, now)
    if moved:
        raise moved
    if run:
        agent.resume(run, proposal.task_token)
    return proposal


def _require_answerable(agent: Agent, caller: Caller, proposal: Proposal, given: Answer) -> None:
    if proposal.status != "pending":
        by = f" by {proposal.decided_by}" if proposal.decided_by else ""
        code = "approval_expired" if proposal.status == "expired" else "not_awaiting_approval"
        raise AssetPilotError(code, f"This proposal is already {proposal.status}{by}.", status=proposal.status)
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


def _carry_out(tx: Transaction, agent: Agent, proposal: Proposal, approver: Caller) -> AssetPilotError | None:
    """Make an MCP client's stored call, in its name. Returns the error to raise if the data has moved."""
    (call,) = proposal.calls
    proposer = Caller(proposal.caller_id, proposal.caller, Role.OPERATOR, proposal.face)
    context = ToolContext(tx, proposer, agent.executor.clock)
    changes.lock_caller(tx, proposer.id)
    with tx.savepoint() as roll_back:
        now = write(context, agent.executor.registry.get(call.name), call.input, approved_by=approver.name).call
        if now.changes == call.changes:
            return None
        roll_back()
    proposals.supersede(tx, proposal.id)
    if not now.changes:
        return AssetPilotError(
            "proposal_changed", f"Nothing was changed. {now.error or 'There is nothing left to do.'}"
        )
    again = proposals.add(tx, proposer, None, DATA_MOVED, [now], context.clock.now(), agent.executor.policy)
    message = f"Nothing was changed: the inventory has moved, so the changes differ. They are now proposal {again.id}."
    return AssetPilotError("proposal_changed", message, proposal_id=again.id)
