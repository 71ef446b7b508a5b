"""A tool's write within a transaction, with the changes that it made. A preview is the same write, rolled back."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError, Unavailable, stored_message
from assetpilot.domain.sentences import parts_of
from assetpilot.domain.writes import PlannedCall
from assetpilot.execution.invoking import AdmittedCall, admit, failed, invoke
from assetpilot.execution.registry import BUILT_IN
from assetpilot.inventory.narration import changes_of
from assetpilot.inventory.writing import Write, apply
from assetpilot.store.audit.trail import RunOrigin
from assetpilot.tools.contract import Envelope, Tool, ToolContext


@dataclass(frozen=True)
class WriteResult:
    result: Envelope
    call: PlannedCall
    change_id: UUID | None

    def receipt(self) -> Envelope:
        """The result, with what undo takes."""
        if self.change_id is None:
            return self.result
        return {"ok": True, "data": self.result["data"] | {"change_id": str(self.change_id)}}


def write(
    context: ToolContext, tool: Tool, arguments: Any, origin: RunOrigin | None = None, approved_by: str | None = None
) -> WriteResult:
    """For a stored call, whose input has yet to be validated. A refusal is a result, and changes nothing."""
    try:
        admitted = admit(tool, arguments, context.caller)
    except AssetPilotError as error:
        return _refused(tool, arguments, error)
    return write_admitted(context, admitted, origin, approved_by)


def write_admitted(
    context: ToolContext, admitted: AdmittedCall, origin: RunOrigin | None = None, approved_by: str | None = None
) -> WriteResult:
    """A refusal is a result, and changes nothing."""
    tool, request = admitted.tool, admitted.request
    caller, now, is_plugin = context.caller, context.clock.local_now(), tool.name not in BUILT_IN
    try:
        operation = "undo" if tool.undoes else tool.name
        terms = Write(caller, operation, now, origin, approved_by, tool.undoes, tool.timeout, is_plugin)
        result, change_id = apply(context.tx, terms, lambda _: invoke(tool, request, context))
    except AssetPilotError as error:
        # These are not the request's fault, so they are raised rather than stored as its result.
        if isinstance(error, Unavailable) or error.code == "timeout":
            raise
        return _refused(tool, admitted.arguments, error)
    call = PlannedCall(name=tool.name, input=admitted.arguments)
    call.changes = changes_of(context.tx, change_id) if change_id else []
    return WriteResult(result, call, change_id)


def _refused(tool: Tool, arguments: Any, error: AssetPilotError) -> WriteResult:
    result = failed(tool.name, error)
    message = stored_message(result["error"])
    call = PlannedCall(name=tool.name, input=arguments, error=message, error_parts=parts_of(message))
    return WriteResult(result, call, None)
