"""Routes for approving, undoing and auditing changes."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from assetpilot.agent import approvals, undo
from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import RunId, TheAgent, TheCaller
from assetpilot.api.queries import AuditQuery, ProposalQuery
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.writes import AuditEntry, Proposal, Undone
from assetpilot.store.audit import list_entries

router = APIRouter(tags=["oversight"])


@router.get("/approvals")
def list_approvals(agent: TheAgent, caller: TheCaller, query: Annotated[ProposalQuery, Query()]) -> Listing[Proposal]:
    return query.answer(approvals.list_proposals(agent, caller, query.status, query.per_page, query.offset))


@router.post("/approvals/{id}")
def answer_proposal(agent: TheAgent, caller: TheCaller, id: UUID, answer: approvals.Answer) -> Data[Proposal]:
    return Data(data=approvals.answer(agent, caller, id, answer))


@router.post("/agent/runs/{id}/approval")
def answer_run(agent: TheAgent, caller: TheCaller, run_id: RunId, answer: approvals.RunAnswer) -> Data[Proposal]:
    """Then open the run's stream again."""
    return Data(data=approvals.answer_run(agent, caller, run_id, answer))


@router.post("/agent/runs/{id}/undo")
def undo_run(agent: TheAgent, caller: TheCaller, run_id: RunId) -> Data[Undone]:
    return Data(data=undo.undo_run(agent, caller, run_id))


@router.post("/changes/{id}/undo")
def undo_change(agent: TheAgent, caller: TheCaller, id: UUID) -> Data[Undone]:
    return Data(data=undo.undo_change(agent, caller, id))


@router.get("/audit")
def list_audit(agent: TheAgent, caller: TheCaller, query: Annotated[AuditQuery, Query()]) -> Listing[AuditEntry]:
    """The newest first."""
    if caller.visitor:  # The trail also has whatever the demo replaced.
        raise AssetPilotError("forbidden", "The audit trail needs a token.")
    filters = query.model_dump(exclude={"page", "per_page"})
    with agent.db.snapshot() as tx, tx.time_limit(25):
        return query.answer(list_entries(tx, filters, agent.executor.clock.zone, query.per_page, query.offset))
