"""A proposal as an approver sees it: with what its run was asked, and with what came of approving it."""

from pydantic import BaseModel, Field

from assetpilot.domain.errors import stored_message
from assetpilot.domain.sentences import PartsOfEach, parts_of_each, with_parts
from assetpilot.domain.writes import Proposal
from assetpilot.store import old_copies
from assetpilot.store.runs import run_rows, run_steps
from assetpilot.store.transaction import Transaction


class Outcome(BaseModel):
    """Of the calls that were to change something."""

    made: int
    waiting: int
    failed: list[str] = Field(description="Why each of the others changed nothing.")
    failed_parts: PartsOfEach = []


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
        failed = [stored_message(each["error"]) for each in results if each and not each["ok"]]
        waiting = results.count(None)
    else:
        failed, waiting = [with_parts(call.error, call.error_parts) for call in writing if call.error], 0
    made = len(writing) - waiting - len(failed)
    return Outcome(made=made, waiting=waiting, failed=failed, failed_parts=parts_of_each(failed))
