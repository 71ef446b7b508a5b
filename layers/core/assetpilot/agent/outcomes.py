"""What a finished model turn means for its run: calls to make, more to say, or the end."""

from assetpilot.agent.calls import store_result
from assetpilot.agent.ending import finish
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.runs import Event, Run
from assetpilot.llm.protocol import Call, Turn
from assetpilot.store import run_events, run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import failure

_ANSWERED = ("end_turn", "stop_sequence", "tool_use")
_PAUSED = ("pause_turn", "compaction")
# Even a call that parses may be one of several that belong together, so none of such a turn runs.
_CUT_OFF = ("max_tokens", "schema_enforcement_failed")
_FAILURES = {
    "max_tokens": ("max_tokens", "The answer was cut off at AGENT_MAX_TOKENS."),
    "model_context_window_exceeded": ("context_window", "This conversation no longer fits the model. Start a new one."),
}


def store_turn(tx: Transaction, run: Run, step: int, turn: Turn) -> None:
    reason = turn.stop_reason
    run_steps.end_turn(tx, run.id, step, printable(turn.model), printable(reason), turn.content)
    if reason == "refusal":
        finish(tx, run, "refused", AssetPilotError("refusal", "The model declined this request."))
        return
    for number, call in enumerate(turn.calls, step + 1):
        _store_call(tx, run, number, call, cut_off=reason in _CUT_OFF)
    if reason in _PAUSED or (turn.calls and reason in (*_ANSWERED, *_CUT_OFF)):
        return
    if reason in _ANSWERED:
        finish(tx, run, "succeeded")
    else:
        code, message = _FAILURES.get(reason, ("model_error", f"The model stopped early: {printable(reason)}."))
        finish(tx, run, "failed", AssetPilotError(code, message))


def _store_call(tx: Transaction, run: Run, number: int, call: Call, cut_off: bool) -> None:
    name, arguments = printable(call.name), call.arguments or {}
    run_steps.add_call(tx, run.id, number, call.id, name, arguments)
    announced = {"step": number, "id": call.id, "name": name, "input": arguments}
    run_events.append(tx, run.id, [Event("tool_call", announced)])
    if cut_off or call.arguments is None:
        cause = "The turn was cut off" if cut_off else "The input is not one complete JSON object"
        message = f"{cause}, so this call was not run. Send it again, whole."
        error = AssetPilotError("INVALID_JSON", message, received=printable(call.raw, 2000))
        store_result(tx, run.id, run_steps.get(tx, run.id, number), failure(error))
