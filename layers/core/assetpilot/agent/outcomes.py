"""What a finished model turn means for its run: calls to make, more to say, or the end."""

from collections.abc import Sequence
from datetime import date

from assetpilot.agent import toolbox
from assetpilot.agent.coming_days import with_dates
from assetpilot.agent.ending import finish
from assetpilot.agent.events import tool_call
from assetpilot.agent.history import ANSWERED, is_silent
from assetpilot.agent.secret_calls import secret_call_refusal, without_secret_calls
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.runs import Run, Step
from assetpilot.domain.secrets import redact
from assetpilot.execution.step_results import store_result
from assetpilot.execution.toolsets import LOAD_TOOLS
from assetpilot.llm.deferred import unwrapped
from assetpilot.llm.protocol import Call, Turn, too_long
from assetpilot.store.runs import run_events, run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import Tool, failure

_PAUSED = ("pause_turn", "compaction")
# Even a call that parses may be one of several that belong together, so none of such a turn runs.
_CUT_OFF = ("max_tokens", "schema_enforcement_failed")
_FAILURES = {
    "max_tokens": ("max_tokens", "The answer was cut off at AGENT_MAX_TOKENS."),
    "model_context_window_exceeded": (too_long().code, too_long().message),
}


def store_turn(tx: Transaction, run: Run, step: int, turn: Turn, offered: Sequence[Tool], today: date) -> None:
    reason = turn.stop_reason
    turn, secret_calls = without_secret_calls(tx, run, turn)
    run_steps.end_turn(tx, run.id, step, printable(turn.model), printable(reason), turn.content)
    if reason == "refusal":
        finish(tx, run, "refused", AssetPilotError("refusal", "The model declined this request."))
        return
    for number, call in enumerate(turn.calls, step + 1):
        meant = with_dates(unwrapped(call), today)
        _store_call(tx, run, number, meant, offered, reason in _CUT_OFF, call.id in secret_calls)
    if reason in _PAUSED or (turn.calls and reason in (*ANSWERED, *_CUT_OFF)):
        return
    if reason in ANSWERED:
        _end_if_answered(tx, run)
    else:
        code, message = _FAILURES.get(reason, ("model_error", f"The model stopped early: {printable(reason)}."))
        finish(tx, run, "failed", AssetPilotError(code, message))


def _end_if_answered(tx: Transaction, run: Run) -> None:
    """After one silent turn the history asks for an answer. A second in a row ends the run."""
    *before, last = run_steps.of_run(tx, run.id)
    if not is_silent(last) and _gave_up_a_call(before):
        message = "The model's last call could not be read, so it was not run. Any earlier change stays."
        finish(tx, run, "failed", AssetPilotError("unreadable_call", message))
    elif not is_silent(last):
        finish(tx, run, "succeeded")
    elif before and is_silent(before[-1]):
        message = "The model twice ended its turn without an answer. Any change that it made stays."
        finish(tx, run, "failed", AssetPilotError("no_answer", message))


def _gave_up_a_call(steps: Sequence[Step]) -> bool:
    """Whatever it says next rests on nothing, and may even claim that the call was made."""
    results = [step.output for step in steps if step.output]
    return bool(results) and results[-1].get("error", {}).get("code") == "INVALID_JSON"


def _store_call(
    tx: Transaction, run: Run, number: int, call: Call, offered: Sequence[Tool], cut_off: bool, had_secret: bool
) -> None:
    name, arguments = printable(call.name), call.arguments or {}
    run_steps.add_call(tx, run.id, number, call.id, name, arguments)
    run_events.append(tx, run.id, [tool_call(number, call.id, name, arguments)])
    if cut_off or call.arguments is None:
        cause = "The turn was cut off" if cut_off else "The input is not one complete JSON object"
        message = f"{cause}, so this call was not run. Send it again, whole, with no text around it."
        error = AssetPilotError("INVALID_JSON", message, received=printable(redact(call.raw), 2000))
        store_result(tx, run.id, run_steps.get(tx, run.id, number), failure(error))
    elif had_secret:
        store_result(tx, run.id, run_steps.get(tx, run.id, number), failure(secret_call_refusal()))
    elif name == LOAD_TOOLS:  # It needs no database, and so no function of its own in AWS.
        store_result(tx, run.id, run_steps.get(tx, run.id, number), toolbox.load(arguments, offered))
