"""A proposal as an approver sees it: with what its run was asked, and with what came of approving it."""

from pydantic import BaseModel, Field

from assetpilot.domain.writes import Proposal
from assetpilot.store import old_copies
from assetpilot.store.runs import run_rows, run_steps
from assetpilot.store.transaction import Transaction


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
        run = run_rows.get(tx, proposal.run_id)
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
