"""A person's answer to a proposal. No tool leads here, so no model can."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import Run
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import advice
from assetpilot.domain.writes import ApprovalPolicy, Proposal, ProposalStatus
from assetpilot.execution.approval.mcp_approval import carry_out
from assetpilot.execution.registry import Registry
from assetpilot.execution.step_results import store_result
from assetpilot.inventory.writing import transact
from assetpilot.store.audit import changes, proposals
from assetpilot.store.database import Database
from assetpilot.store.runs import run_rows, run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolContext, failure


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approve: StrictBool
    reason: Text | None = Field(None, description="The model is told the reason for a denial.")


class RunAnswer(Answer):
    proposal_id: UUID | None = Field(None, description="The one that you saw. Without it, whichever is the latest.")


def require_approver(caller: Caller) -> None:
    caller.require_operator("see or answer proposals")


def read_proposal(db: Database, caller: Caller, proposal_id: UUID, now: datetime) -> Proposal:
    require_approver(caller)
    with db.snapshot() as tx:
        return proposals.get(tx, proposal_id, now)


@dataclass(frozen=True)
class Decisions:
    db: Database
    registry: Registry
    policy: ApprovalPolicy
    clock: Clock
    allows_self_approval: bool
    resume: Callable[[Run, str | None], None]
    """Wakes a run whose proposal has been answered. It is given the proposal's task token."""

    def list_proposals(self, caller: Caller, status: ProposalStatus, limit: int, offset: int = 0) -> Bounded[Proposal]:
        require_approver(caller)
        with self.db.snapshot() as tx:
            return proposals.with_status(tx, status, self.clock.now(), limit, offset)

    def answer_run(self, caller: Caller, run_id: UUID, given: RunAnswer) -> Proposal:
        require_approver(caller)
        with self.db.snapshot() as tx:
            asked = [each.id for each in proposals.of_run(tx, run_rows.get(tx, run_id).id, self.clock.now())]
        if not asked or given.proposal_id not in (None, *asked):
            raise AssetPilotError("not_awaiting_approval", "This run has not asked for that approval.")
        return self.answer(caller, given.proposal_id or asked[0], given)

    def answer(self, caller: Caller, proposal_id: UUID, given: Answer) -> Proposal:
        """Giving the same answer again is harmless, and wakes a run that the first failed to."""
        require_approver(caller)
        now = self.clock.now()
        with self.db.snapshot() as tx:
            asked = proposals.get(tx, proposal_id, now)
        # A run makes its own changes once it is woken. An MCP client is not waiting, so its changes are made here.
        writes = given.approve and asked.run_id is None

        def decide(tx: Transaction) -> dict[str, Any]:
            run = run_rows.lock(tx, asked.run_id) if asked.run_id else None
            if run is None:
                changes.lock_caller(tx, asked.caller_id)
            proposal, moved = proposals.get(tx, proposal_id, now, lock=True), None
            if (proposal.status, proposal.decider_id) != ("approved" if given.approve else "denied", caller.id):
                self._require_answerable(caller, proposal, given)
                if writes:
                    proposer = Caller(proposal.caller_id, proposal.caller, Role.OPERATOR, proposal.face)
                    context = ToolContext(tx, proposer, self.clock)
                    moved = carry_out(context, self.registry, self.policy, proposal, caller.name)
                if moved is None:
                    _record(tx, proposal, given, caller, now)
            return {"run": run, "moved": moved, "proposal": proposals.get(tx, proposal_id, now)}

        outcome = transact(self.db, decide, inventory=writes)
        proposal: Proposal = outcome["proposal"]
        # This is raised only after the commit, so that the proposal which replaces this one is stored.
        if outcome["moved"]:
            raise outcome["moved"]
        if outcome["run"]:
            self.resume(outcome["run"], proposal.task_token)
        return proposal

    def _require_answerable(self, caller: Caller, proposal: Proposal, given: Answer) -> None:
        if proposal.status != "pending":
            by = f" by {proposal.decided_by}" if proposal.decided_by else ""
            reason = f" Their reason: {proposal.reason}" if proposal.reason else ""
            code = "approval_expired" if proposal.status == "expired" else "not_awaiting_approval"
            message = f"This proposal is already {proposal.status}{by}.{reason}"
            if proposal.status == "superseded":
                message += " A newer one may have its changes: list the approvals again."
            raise AssetPilotError(code, message, status=proposal.status)
        if given.approve and proposal.caller_id == caller.id and not self.allows_self_approval:
            raise AssetPilotError("forbidden", "A second operator must approve this, since AGENT_SELF_APPROVAL is off.")


def _record(tx: Transaction, proposal: Proposal, given: Answer, caller: Caller, now: datetime) -> None:
    reason = given.reason and redact(given.reason)
    proposals.decide(tx, proposal.id, given.approve, caller, reason, now)
    if proposal.run_id is None:
        return
    run_rows.mark_status(tx, proposal.run_id, "running")
    if not given.approve:
        message = f"{caller.name} denied this change" + advice("do_not_retry") + "."
        denial = failure(AssetPilotError("approval_denied", message + (f" Their reason: {reason}" if reason else "")))
        for call in proposal.calls:
            store_result(tx, proposal.run_id, run_steps.get(tx, proposal.run_id, call.step or 0), denial)
