"""A tool's write within a transaction, with the changes that it made. A preview is the same write, rolled back."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from assetpilot.domain.changes import Change
from assetpilot.domain.errors import AssetPilotError, Unavailable, stored_message
from assetpilot.domain.sentences import parts_of
from assetpilot.domain.writes import PlannedCall
from assetpilot.execution.invoking import AdmittedCall, admit, failed, invoke
from assetpilot.execution.registry import BUILT_IN
from assetpilot.inventory.narration import changes_of
from assetpilot.inventory.writing import Write, apply
from assetpilot.store.audit.changes import count_changes
from assetpilot.store.audit.trail import RunOrigin
from assetpilot.tools.contract import Envelope, Tool, ToolContext

# Each is put into words while the write holds its locks, and a deployment's request has 29 seconds in all.
MOST_REVIEWED_CHANGES = 50_000


@dataclass(frozen=True)
class WriteResult:
    result: Envelope
    call: PlannedCall
    change_id: UUID | None

    def receipt(self) -> Envelope:
        """The result, with what undo takes."""
        return _with_change_id(self.result, self.change_id)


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
    tool = admitted.tool
    try:
        with context.tx.savepoint():
            result, change_id = _apply(context, admitted, origin, approved_by)
            changes = _every_change(context, tool, change_id) if change_id else []
    except AssetPilotError as error:
        _raise_if_passing(error)
        return _refused(tool, admitted.arguments, error)
    return WriteResult(result, PlannedCall(name=tool.name, input=admitted.arguments, changes=changes), change_id)


def write_unreviewed(context: ToolContext, admitted: AdmittedCall) -> Envelope:
    """For a call whose changes nobody is to be shown, so that none has to be put into words."""
    try:
        return _with_change_id(*_apply(context, admitted))
    except AssetPilotError as error:
        _raise_if_passing(error)
        return failed(admitted.tool.name, error)


def _apply(
    context: ToolContext, admitted: AdmittedCall, origin: RunOrigin | None = None, approved_by: str | None = None
) -> tuple[Envelope, UUID | None]:
    tool, now = admitted.tool, context.clock.local_now()
    operation, is_plugin = "undo" if tool.undoes else tool.name, tool.name not in BUILT_IN
    terms = Write(
        context.caller, operation, now, origin, approved_by, tool.undoes, tool.timeout, is_plugin, tool.for_employees
    )
    return apply(context.tx, terms, lambda _: invoke(tool, admitted.request, context))


def _every_change(context: ToolContext, tool: Tool, change_id: UUID) -> list[Change]:
    if (total := count_changes(context.tx, change_id)) > MOST_REVIEWED_CHANGES:
        way_out = (
            "Undo it under Changes in the web UI, or with `assetpilot undo`."
            if tool.undoes
            else "Make it in parts, or call the tool yourself without a preview."
        )
        message = f"This would make {total:,} changes, and only {MOST_REVIEWED_CHANGES:,} can be reviewed at once."
        raise AssetPilotError("too_large", f"{message} Nothing was changed. {way_out}")
    return changes_of(context.tx, change_id, context.clock)


def _with_change_id(result: Envelope, change_id: UUID | None) -> Envelope:
    if change_id is None:
        return result
    return {"ok": True, "data": result["data"] | {"change_id": str(change_id)}}


def _raise_if_passing(error: AssetPilotError) -> None:
    """These are not the request's fault, so they are raised rather than stored as its result."""
    if isinstance(error, Unavailable) or error.code == "timeout":
        raise error


def _refused(tool: Tool, arguments: Any, error: AssetPilotError) -> WriteResult:
    result = failed(tool.name, error)
    message = stored_message(result["error"])
    call = PlannedCall(name=tool.name, input=arguments, error=message, error_parts=parts_of(message))
    return WriteResult(result, call, None)
