"""The result of a run's call, and the event that tells of it."""

from uuid import UUID

from assetpilot.domain.runs import Event, Step
from assetpilot.store.runs import run_events, run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import Envelope


def store_result(tx: Transaction, run_id: UUID, step: Step, result: Envelope, duration_ms: int = 0) -> None:
    run_steps.end_call(tx, run_id, step.number, result, duration_ms)
    run_events.append(tx, run_id, [tool_result(step, result, duration_ms)])


def tool_result(step: Step, result: Envelope, duration_ms: int | None) -> Event:
    data = {
        "step": step.number,
        "tool_use_id": step.tool_use_id,
        "name": step.name,
        "is_error": not result["ok"],
        "output": result,
        "duration_ms": duration_ms,
    }
    return Event("tool_result", data)
