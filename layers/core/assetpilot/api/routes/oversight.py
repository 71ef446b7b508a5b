"""Routes for approving, undoing and auditing changes."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import Field

from assetpilot.agent.undo import changes_to_undo
from assetpilot.api.admission import admits
from assetpilot.api.answers import READ_SECONDS, Data, Listing
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.api.long_requests import MAY_BE_A_JOB, Handover, TheHandover
from assetpilot.api.queries import AuditQuery, PageQuery, ProposalQuery
from assetpilot.api.routes.runs import run_id
from assetpilot.domain.caller import Caller
from assetpilot.domain.changes import Action, Change, matching
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.kinds.declaration import Harm
from assetpilot.domain.records import Bounded
from assetpilot.domain.writes import AuditEntry, Proposal, Undone, changes_in
from assetpilot.execution.approval.decisions import Answer, RunAnswer, require_approver
from assetpilot.execution.approval.outcomes import ProposalInContext, in_context
from assetpilot.inventory.undo import undo_changes
from assetpilot.operations.installation import Installation
from assetpilot.operations.long_requests.undoing import LongUndo
from assetpilot.store.audit import proposals
from assetpilot.store.audit.trail import list_entries

router = APIRouter(tags=["oversight"])


@router.get("/approvals")
def list_approvals(
    installation: TheInstallation, caller: TheCaller, query: Annotated[ProposalQuery, Query()]
) -> Listing[ProposalInContext]:
    """The pending proposals, unless `status` picks others."""
    found = installation.agent.decisions.list_proposals(caller, query.status, query.per_page, query.offset)
    with installation.db.snapshot() as tx:
        return query.answer(Bounded(total=found.total, items=[in_context(tx, each) for each in found.items]))


@router.get("/approvals/{id}")
@admits(require_approver)
def get_proposal(installation: TheInstallation, id: UUID) -> Data[ProposalInContext]:
    """With its run's prompt and, once it is approved, its `outcome`."""
    with installation.db.snapshot() as tx:
        return Data(data=in_context(tx, proposals.get(tx, id, installation.clock.now())))


class ProposedChangeQuery(PageQuery):
    kind: Text | None = Field(None, description="As in the proposal's `summary`.")
    action: Action | None = None
    harm: Harm | None = None
    q: Text | None = Field(None, description="Words that must all be in a change's summary or its record's name.")


@router.get("/approvals/{id}/changes")
@admits(require_approver)
def list_proposed_changes(
    installation: TheInstallation, id: UUID, query: Annotated[ProposedChangeQuery, Query()]
) -> Listing[Change]:
    """Every change of a proposal, the most harmful first."""
    with installation.db.snapshot() as tx:
        changes = changes_in(proposals.get(tx, id, installation.clock.now()).calls)
    if query.kind and query.kind not in {*BY_NAME, *BY_TABLE, *(change.entity for change in changes)}:
        raise invalid_fields([("kind", f"The kinds are {', '.join(BY_NAME)}")])
    found = matching(changes, query.kind, query.action, query.harm, query.q)
    return query.answer(Bounded(total=len(found), items=found[query.offset : query.offset + query.per_page]))


@router.post("/approvals/{id}")
def answer_proposal(
    installation: TheInstallation, caller: TheCaller, id: UUID, answer: Answer
) -> Data[ProposalInContext]:
    """A run makes its changes afterwards. Read the proposal again for their `outcome`."""
    installation.agent.decisions.answer(caller, id, answer)
    return get_proposal(installation, id)


@router.post("/agent/runs/{id}/approval")
def answer_run(installation: TheInstallation, caller: TheCaller, id: str, answer: RunAnswer) -> Data[Proposal]:
    """Give `proposal_id` to be sure that you answer what you saw. Then open the run's stream again."""
    return Data(data=installation.agent.decisions.answer_run(caller, run_id(id), answer))


@router.post("/agent/runs/{id}/undo", response_model=Data[Undone], responses=MAY_BE_A_JOB)
def undo_run(
    installation: TheInstallation, caller: TheCaller, handover: TheHandover, id: str
) -> Data[Undone] | Response:
    """Reverses all the writes of a finished run."""
    return _undo(installation, caller, handover, changes_to_undo(installation.agent, caller, run_id(id)))


@router.post("/changes/{id}/undo", response_model=Data[Undone], responses=MAY_BE_A_JOB)
def undo_change(
    installation: TheInstallation, caller: TheCaller, handover: TheHandover, id: UUID
) -> Data[Undone] | Response:
    """Reverses one write, wherever it came from. An import is one write."""
    return _undo(installation, caller, handover, [id])


def _undo(
    installation: Installation, caller: Caller, handover: Handover, change_sets: list[UUID]
) -> Data[Undone] | Response:
    def undo_within(seconds: float | None) -> Data[Undone]:
        return Data(data=undo_changes(installation.db, change_sets, caller, installation.clock, seconds))

    return handover.answer(LongUndo(change_sets=change_sets), undo_within)


@router.get("/audit")
def list_audit(
    installation: TheInstallation, caller: TheCaller, query: Annotated[AuditQuery, Query()]
) -> Listing[AuditEntry]:
    """The newest first."""
    if caller.visitor:  # The trail also has whatever the demo replaced.
        raise AssetPilotError("forbidden", "The audit trail needs a token.")
    filters = query.model_dump(exclude={"page", "per_page"})
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return query.answer(
            list_entries(tx, filters, installation.clock.zone, query.per_page, query.offset, caller.confined_to)
        )
