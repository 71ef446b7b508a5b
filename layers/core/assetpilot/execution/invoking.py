"""One call of one tool within a transaction: admitted, limited in time, and bounded in what it returns."""

import json
import logging
import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, from_validation, printable
from assetpilot.domain.telemetry import measuring_tool
from assetpilot.store.access.confinement import confined
from assetpilot.tools.answers.result_size import clipped, size_of
from assetpilot.tools.contract import Effect, Envelope, Tool, ToolContext, failure

MAX_RESULT_BYTES = 64_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AdmittedCall:
    """A call whose caller may use the tool, and whose input is valid."""

    tool: Tool
    arguments: dict[str, Any]
    """The input as it was given."""
    request: BaseModel


def require_open(tool: Tool, caller: Caller) -> None:
    if reason := tool.closed_to(caller):
        raise AssetPilotError("forbidden", f"{tool.name} {reason}.")


def admit(tool: Tool, arguments: Any, caller: Caller) -> AdmittedCall:
    require_open(tool, caller)
    if not isinstance(arguments, dict):
        raise AssetPilotError("invalid_input", "A tool's input is a JSON object.")
    try:
        return AdmittedCall(tool, arguments, tool.input_model.model_validate(arguments))
    except ValidationError as error:
        refusal = from_validation(error)
        if any(each["type"] == "extra_forbidden" and len(each["loc"]) == 1 for each in error.errors()):
            refusal.message += f". {tool.name} takes {', '.join(tool.input_model.model_fields) or 'no input'}."
        raise refusal from None
    except ValueError:  # Python refuses to turn thousands of digits into text, and pydantic lets that through.
        raise AssetPilotError("invalid_input", "A number in the input is too large.") from None


def require_quoted(text: str, message: str) -> None:
    """So that an instruction planted in a tool's output can neither stay in the memory nor wipe it."""
    quoted, said = (" ".join(each.casefold().split()) for each in (text.strip(" .!?"), message))
    if not quoted or not re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", said):
        raise AssetPilotError(
            "guardrail_blocked", "The text must be quoted word for word from the user's latest message."
        )


def invoke(tool: Tool, request: BaseModel, context: ToolContext, wanted_bytes: int = MAX_RESULT_BYTES) -> Envelope:
    with measuring_tool(tool.name), context.tx.time_limit(tool.timeout), confined(context.tx, context.caller):
        result = _output(tool, request, context)
        # Reading again with shorter lists keeps each cursor and offset right, which cutting them would not.
        while (size := size_of(result)) > wanted_bytes and context.list_limit > 1 and tool.effect is Effect.READ:
            context = replace(context, list_limit=max(int(context.list_limit * 0.9 * wanted_bytes / size), 1))
            result = _output(tool, request, context)
    if size > MAX_RESULT_BYTES and size_of(result := clipped(result, MAX_RESULT_BYTES)) > MAX_RESULT_BYTES:
        raise AssetPilotError(
            "result_too_large",
            f"The result is {size:,} bytes, and at most {MAX_RESULT_BYTES:,} are returned. "
            "Ask for less: add a filter, or lower the limit.",
        )
    return result


def failed(name: str, error: Exception) -> Envelope:
    """An envelope that is bounded and can be sent, whatever the error holds."""
    if isinstance(error, AssetPilotError):
        try:
            envelope = failure(error)
            if len(json.dumps(envelope, ensure_ascii=False, allow_nan=False).encode()) <= MAX_RESULT_BYTES:
                return envelope
            return failure(AssetPilotError(error.code, printable(error.message, 2000)))
        except (TypeError, ValueError) as unsendable:
            error = unsendable
    log.error("Tool %s failed", name, exc_info=error)
    return failure(AssetPilotError("internal_error", "The tool failed unexpectedly. Nothing was changed."))


def _output(tool: Tool, request: BaseModel, context: ToolContext) -> Envelope:
    try:
        return {"ok": True, "data": tool.function(request, context).model_dump(mode="json")}
    except SystemExit as error:
        raise RuntimeError("The tool tried to end the process.") from error
