"""One write within a transaction. A preview is the same write, rolled back."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.writes import ApprovalPolicy, PlannedCall, Proposal
from assetpilot.store import changes, proposals
from assetpilot.store.audit import RunOrigin, declare_change_set
from assetpilot.tools.contract import Envelope, Tool, ToolContext, failure
from assetpilot.tools.invoking import admit, failed, invoke

MCP_WINDOW = timedelta(minutes=10)


@dataclass(frozen=True)
class Written:
    result: Envelope
    call: PlannedCall
    change_id: UUID

    def receipt(self) -> Envelope:
        """The result, with what undo takes."""
        return (
            {"ok": True, "data": self.result["data"] | {"change_id": str(self.change_id)}}
            if self.call.changes
            else self.result
        )


def write(
    context: ToolContext, tool: Tool, arguments: Any, origin: RunOrigin | None = None, approved_by: str | None = None
) -> Written:
    """A refusal is a result, and changes nothing."""
    tx = context.tx
    change_id = declare_change_set(tx, context.caller, tool.name, context.clock.now(), origin, approved_by)
    try:
        with tx.savepoint():
            result = invoke(tool, admit(tool, arguments, context.caller), context)
    except AssetPilotError as error:
        # These say nothing about the request, so a retry must get another try.
        if isinstance(error, Unavailable) or error.code == "timeout":
            raise
        result = failed(tool.name, error)
    call = PlannedCall(name=tool.name, input=arguments, error=result.get("error", {}).get("message"))
    call.changes = changes.changes_of(tx, change_id) if result["ok"] else []
    return Written(result, call, change_id)


def write_for_outside_model(context: ToolContext, tool: Tool, arguments: Any, policy: ApprovalPolicy) -> Envelope:
    """An MCP client is a model too, but has no conversation that we can see. Its writes count over a time instead."""
    tx, caller, now = context.tx, context.caller, context.clock.now()
    changes.lock_caller(tx, caller.id)
    with tx.savepoint() as roll_back:
        written = write(context, tool, arguments)
        assets = changes.assets_changed_by(tx, caller.id, caller.face, now - MCP_WINDOW)
        why = policy.why_ask(assets, [tool.name] if tool.always_ask else []) if written.call.changes else None
        if why is None:
            return written.receipt()
        roll_back()
    return _held(proposals.add(tx, caller, None, why, [written.call], now, policy))


def _held(proposal: Proposal) -> Envelope:
    message = (
        f"Nothing was changed. {proposal.why} An operator can approve proposal {proposal.id} with "
        "`assetpilot approvals approve`, which then makes the change. Tell the user, and do not repeat the call."
    )
    details = {"assets": proposal.assets, "changes": [change.summary for change in proposal.changes[:10]]}
    return failure(AssetPilotError("approval_required", message, proposal_id=proposal.id, **details))
