"""Approval for an MCP client. It is a model whose conversation we cannot see, so its writes count over a time."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from assetpilot.domain.briefing import Briefing, denial, where_to_read
from assetpilot.domain.changes import worst_first
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.wording import count
from assetpilot.domain.writes import DATA_MOVED, MORE_GOES_DOWN, ApprovalPolicy, PlannedCall, Proposal
from assetpilot.execution.approval.trial import Rehearsal, on_trial, why_ask
from assetpilot.execution.invoking import AdmittedCall
from assetpilot.execution.registry import Registry
from assetpilot.execution.writing import write, write_admitted
from assetpilot.store.audit import changes, proposals
from assetpilot.tools.answers.result_size import size_of
from assetpilot.tools.contract import Envelope, ToolContext, failure

MCP_WINDOW = timedelta(minutes=10)
# Each call that joins a proposal makes all of its calls again.
MAX_CALLS = 50
# A result carries its envelope twice, as text and as structure, and the whole must stay under 16 KB.
ENVELOPE_BYTES = 7_700
LISTED_CHANGES = 10


def write_for_mcp(context: ToolContext, registry: Registry, policy: ApprovalPolicy, admitted: AdmittedCall) -> Envelope:
    """A call that must wait joins the caller's recent proposal, so that a burst of calls is one decision."""
    tx, caller, now = context.tx, context.caller, context.clock.now()
    changes.lock_caller(tx, caller.id)
    changed = partial(changes.changed_by, tx, caller.id, caller.face, now - MCP_WINDOW)
    with on_trial(tx) as trial:
        written = write_admitted(context, admitted)
        why = why_ask(policy, registry, [written.call], changed) if written.call.changes else None
        if why is None:
            trial.keep()
            return written.receipt()
        rehearsal = trial.rehearsal([written.call])

    burst = proposals.burst_of(tx, caller, now - MCP_WINDOW, now)
    if burst is None or len(burst.calls) >= MAX_CALLS or any(call.name not in registry for call in burst.calls):
        return _held(_propose(context, policy, why, rehearsal))
    if (written.call.name, written.call.input) in [(call.name, call.input) for call in burst.calls]:
        return _held(burst)
    with on_trial(tx) as trial:
        calls = _make(context, registry, [*burst.calls, written.call])
        why = why_ask(policy, registry, calls, changed) or why
        rehearsal = trial.rehearsal(calls)
    if calls[-1].error:
        message = f"Nothing was changed. This would fail after proposal {burst.id}, which waits: {calls[-1].error}"
        return failure(AssetPilotError("conflict", message, proposal_id=burst.id))
    # The longer proposal gets a new id, so that nobody who has read only the shorter one approves it.
    proposals.supersede(tx, burst.id)
    return _held(_propose(context, policy, why, rehearsal))


def carry_out(
    context: ToolContext, registry: Registry, policy: ApprovalPolicy, proposal: Proposal, approved_by: str
) -> AssetPilotError | None:
    """Make all of a proposal's calls, or none. Returns the error to raise if the data has moved."""
    with on_trial(context.tx) as trial:
        calls = _make(context, registry, proposal.calls, approved_by)
        rehearsal = trial.rehearsal(calls)
        same = trial.matches(proposal.calls, calls)
        if same and not rehearsal.takes_down_more_than(proposal.impact):
            trial.keep()
            return None
    proposals.supersede(context.tx, proposal.id)
    if not any(call.changes for call in calls):
        message = f"Nothing was changed. {calls[0].error or 'There is nothing left to do.'}"
        return AssetPilotError("proposal_changed", message)
    again = _propose(context, policy, MORE_GOES_DOWN if same else DATA_MOVED, rehearsal)
    cause = "the changes take down more than was shown" if same else "the changes differ"
    message = f"Nothing was changed: the inventory has moved, so {cause}. They are now proposal {again.id}."
    return AssetPilotError("proposal_changed", message, proposal_id=again.id)


def _make(
    context: ToolContext, registry: Registry, calls: Sequence[PlannedCall], approved_by: str | None = None
) -> list[PlannedCall]:
    return [write(context, registry.get(call.name), call.input, approved_by=approved_by).call for call in calls]


def _propose(context: ToolContext, policy: ApprovalPolicy, why: str, rehearsal: Rehearsal) -> Proposal:
    # Nothing tells a client of a denial when it is made, and the next approver should know of it too.
    if denied := proposals.last_denied(context.tx, context.caller, context.clock.now()):
        refused = [(call.name, call.input) for call in denied.calls]
        if any((call.name, call.input) in refused for call in rehearsal.calls):
            why += f" It was asked for before. {printable(denial(denied.decided_by or '', denied.reason), 400)}"
    return rehearsal.propose(context, policy, why)


def briefed(proposal: Proposal, envelope: Callable[[dict[str, Any]], Envelope]) -> Envelope:
    """The envelope around the proposal's summary. It is made to fit, since clipping would cut the summary short."""

    def around(briefing: Briefing, listed: Sequence[str] = ()) -> Envelope:
        details = {
            "assets": proposal.assets,
            "total_changes": proposal.total_changes,
            "summary": [group.model_dump(exclude={"heading"}) for group in briefing.groups],
            "impact": briefing.impact,
            "changes": list(listed),
        }
        if briefing.left_out:
            details["other_ordinary_changes"] = briefing.left_out
        return envelope(details)

    whole = Briefing.of(proposal.model_dump(include={"summary", "impact"}))
    briefing = whole.fitted(lambda form: size_of(around(form)) <= ENVELOPE_BYTES)
    listed = [change.summary for change in worst_first(proposal.calls[-1].changes)[:LISTED_CHANGES]]
    while listed and size_of(around(briefing, listed)) > ENVELOPE_BYTES:
        listed.pop()
    return around(briefing, listed)


def _held(proposal: Proposal) -> Envelope:
    message = (
        f"Nothing was changed. {proposal.why} An operator can approve proposal {proposal.id} with "
        "`assetpilot approvals approve`, which then makes the change."
    )
    if earlier := len(proposal.calls) - 1:
        message += f" It also has your {count(earlier, 'earlier call')}, and replaces the proposal that had them."
    message += (
        f" {where_to_read(proposal.id)} The resource inventory://approvals/{proposal.id} will have the answer. "
        "Tell the user the summary and the impact, and do not repeat the call."
    )
    return briefed(
        proposal,
        lambda details: failure(AssetPilotError("approval_required", message, proposal_id=proposal.id, **details)),
    )
