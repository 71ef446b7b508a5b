"""Approval for an MCP client. It is a model whose conversation we cannot see, so its writes count over a time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from assetpilot.domain.briefing import Briefing, denial, where_to_read
from assetpilot.domain.caller import Caller
from assetpilot.domain.changes import worst_first
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.graph.propagation import Outcome
from assetpilot.domain.wording import count
from assetpilot.domain.writes import DATA_MOVED, MORE_GOES_DOWN, ApprovalPolicy, PlannedCall, Proposal
from assetpilot.execution.approval.comparing import are_approved, require_approver, why_ask
from assetpilot.execution.approval.takedown import afterwards, exceeds, takedown
from assetpilot.execution.registry import Registry
from assetpilot.execution.writing import write
from assetpilot.store.audit import changes, proposals
from assetpilot.store.database import Database
from assetpilot.tools.contract import Envelope, Tool, ToolContext, failure
from assetpilot.tools.parts.result_size import size_of

MCP_WINDOW = timedelta(minutes=10)
# Each call that joins a proposal makes all of its calls again.
MAX_CALLS = 50
# A result carries its envelope twice, as text and as structure, and the whole must stay under 16 KB.
ENVELOPE_BYTES = 7_700
LISTED_CHANGES = 10


def write_for_outside_model(
    context: ToolContext, tool: Tool, arguments: Any, policy: ApprovalPolicy, registry: Registry | None = None
) -> Envelope:
    """With a registry, a call that must wait joins the caller's recent proposal, so that a burst is one decision."""
    tx, caller, now = context.tx, context.caller, context.clock.now()
    changes.lock_caller(tx, caller.id)

    def reason(always_ask: list[str]) -> str | None:
        return why_ask(policy, partial(changes.changed_by, tx, caller.id, caller.face, now - MCP_WINDOW), always_ask)

    with tx.savepoint() as roll_back:
        written = write(context, tool, arguments)
        if not written.call.changes or (why := reason([tool.name] * tool.always_ask)) is None:
            return written.receipt()
        outcome = afterwards(tx, [written.call])
        roll_back()
    burst = proposals.burst_of(tx, caller, now - MCP_WINDOW, now)
    if not (burst and registry and len(burst.calls) < MAX_CALLS and all(each.name in registry for each in burst.calls)):
        return _held(_propose(context, policy, why, [written.call], outcome))
    if (tool.name, arguments) in [(each.name, each.input) for each in burst.calls]:
        return _held(burst)
    with tx.savepoint() as roll_back:
        calls = _make(context, registry, [*burst.calls, written.call])
        why = reason([each.name for each in calls if each.changes and registry.get(each.name).always_ask]) or why
        outcome = afterwards(tx, calls)
        roll_back()
    if calls[-1].error:
        message = f"Nothing was changed. This would fail after proposal {burst.id}, which waits: {calls[-1].error}"
        return failure(AssetPilotError("conflict", message, proposal_id=burst.id))
    # Under a new id, so that nobody who has read the shorter one approves this.
    proposals.supersede(tx, burst.id)
    return _held(_propose(context, policy, why, calls, outcome))


def carry_out(
    context: ToolContext, registry: Registry, policy: ApprovalPolicy, proposal: Proposal, approved_by: str
) -> AssetPilotError | None:
    """Make all of a proposal's calls, or none. Returns the error to raise if the data has moved."""
    tx = context.tx
    with tx.savepoint() as roll_back:
        calls = _make(context, registry, proposal.calls, approved_by)
        outcome = afterwards(tx, calls)
        same = all(
            are_approved(tx, shown.changes, made.changes) for shown, made in zip(proposal.calls, calls, strict=True)
        )
        if same and not exceeds(outcome, proposal.impact):
            return None
        roll_back()
    proposals.supersede(tx, proposal.id)
    if not any(each.changes for each in calls):
        message = f"Nothing was changed. {calls[0].error or 'There is nothing left to do.'}"
        return AssetPilotError("proposal_changed", message)
    again = _propose(context, policy, MORE_GOES_DOWN if same else DATA_MOVED, calls, outcome)
    cause = "the changes take down more than was shown" if same else "the changes differ"
    message = f"Nothing was changed: the inventory has moved, so {cause}. They are now proposal {again.id}."
    return AssetPilotError("proposal_changed", message, proposal_id=again.id)


def _make(
    context: ToolContext, registry: Registry, calls: Sequence[PlannedCall], approved_by: str | None = None
) -> list[PlannedCall]:
    return [write(context, registry.get(call.name), call.input, approved_by=approved_by).call for call in calls]


def _propose(
    context: ToolContext, policy: ApprovalPolicy, why: str, calls: Sequence[PlannedCall], outcome: Outcome
) -> Proposal:
    tx, caller, now = context.tx, context.caller, context.clock.now()
    # Nothing tells a client of a denial when it is made, and the next approver should know of it too.
    if denied := proposals.last_denied(tx, caller, now):
        refused = [(call.name, call.input) for call in denied.calls]
        if any((call.name, call.input) in refused for call in calls):
            why += f" It was asked for before. {printable(denial(denied.decided_by or '', denied.reason), 400)}"
    return proposals.add(tx, caller, None, why, calls, now, policy, takedown(tx, calls, outcome))


def read_proposal(db: Database, caller: Caller, proposal_id: UUID, now: datetime) -> Proposal:
    require_approver(caller)
    with db.snapshot() as tx:
        return proposals.get(tx, proposal_id, now)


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
