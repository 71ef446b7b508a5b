"""Operations for approving, undoing and auditing changes."""

from uuid import UUID

from assetpilot.agent import approvals, undo
from assetpilot.agent.approvals import ProposalInContext, in_context
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.domain.writes import AuditEntry, Proposal, Undone
from assetpilot.operations.answers import READ_SECONDS, Data, Listing
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import AuditQuery, ProposalQuery
from assetpilot.operations.runs import run_id
from assetpilot.operations.table import Operations
from assetpilot.store.audit import list_entries, proposals

operations = Operations("oversight")


@operations.add("GET", "/approvals")
def list_approvals(installation: Installation, caller: Caller, query: ProposalQuery) -> Listing[ProposalInContext]:
    """The pending proposals, unless `status` picks others."""
    found = approvals.list_proposals(installation.agent, caller, query.status, query.per_page, query.offset)
    with installation.db.snapshot() as tx:
        return query.answer(Bounded(total=found.total, items=[in_context(tx, each) for each in found.items]))


@operations.add("GET", "/approvals/{id}", admits=lambda caller: caller.require_operator("see or answer proposals"))
def get_proposal(installation: Installation, id: UUID) -> Data[ProposalInContext]:
    """With its run's prompt and, once it is approved, its `outcome`."""
    with installation.db.snapshot() as tx:
        return Data(data=in_context(tx, proposals.get(tx, id, installation.clock.now())))


@operations.add("POST", "/approvals/{id}")
def answer_proposal(
    installation: Installation, caller: Caller, id: UUID, answer: approvals.Answer
) -> Data[ProposalInContext]:
    """A run makes its changes afterwards. Read the proposal again for their `outcome`."""
    approvals.answer(installation.agent, caller, id, answer)
    return get_proposal(installation, id)


@operations.add("POST", "/agent/runs/{id}/approval")
def answer_run(installation: Installation, caller: Caller, id: str, answer: approvals.RunAnswer) -> Data[Proposal]:
    """Give `proposal_id` to be sure that you answer what you saw. Then open the run's stream again."""
    return Data(data=approvals.answer_run(installation.agent, caller, run_id(id), answer))


@operations.add("POST", "/agent/runs/{id}/undo")
def undo_run(installation: Installation, caller: Caller, id: str) -> Data[Undone]:
    """Reverses all the writes of a finished run."""
    return Data(data=undo.undo_run(installation.agent, caller, run_id(id)))


@operations.add("POST", "/changes/{id}/undo")
def undo_change(installation: Installation, caller: Caller, id: UUID) -> Data[Undone]:
    """Reverses one write, wherever it came from. An import is one write."""
    return Data(data=undo.undo_change(installation.agent, caller, id))


@operations.add("GET", "/audit")
def list_audit(installation: Installation, caller: Caller, query: AuditQuery) -> Listing[AuditEntry]:
    """The newest first."""
    if caller.visitor:  # The trail also has whatever the demo replaced.
        raise AssetPilotError("forbidden", "The audit trail needs a token.")
    filters = query.model_dump(exclude={"page", "per_page"})
    with installation.db.snapshot() as tx, tx.time_limit(READ_SECONDS):
        return query.answer(
            list_entries(tx, filters, installation.clock.zone, query.per_page, query.offset, caller.confined_to)
        )
