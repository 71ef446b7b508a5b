"""The step that ends a run, whatever the cause."""

import logging
from datetime import datetime

from assetpilot.agent.events import last_events
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.memory import keep_episode
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Run, RunStatus
from assetpilot.domain.telemetry import measure_run
from assetpilot.execution.step_results import store_result
from assetpilot.store.audit import proposals
from assetpilot.store.runs import run_events, run_rows, run_steps
from assetpilot.store.runs.run_views import run_detail
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import failure

ABANDONED_AFTER_HOURS = 24
UNSTARTED_AFTER_MINUTES = 10

log = logging.getLogger(__name__)


def finish(
    tx: Transaction, run: Run, status: RunStatus, error: AssetPilotError | None = None, duration_ms: int | None = None
) -> None:
    """The caller holds the run's lock. A run that has ended stays as it is."""
    if run.finished:
        return
    steps = run_steps.of_run(tx, run.id)
    for step in steps:
        if step.pending and step.kind == "model":
            run_steps.end_turn(tx, run.id, step.number, step.name, None, [])
        elif step.pending:
            # Left unanswered, the call would make the conversation's next request invalid.
            not_run = AssetPilotError("not_run", f"The run ended ({status}) before this call ran. Nothing was changed.")
            store_result(tx, run.id, step, failure(not_run))
    proposals.close_for_run(tx, run.id, "expired" if error and error.code == "approval_expired" else "cancelled")
    stop_reason = next((step.stop_reason for step in reversed(steps) if step.kind == "model"), None)
    run_rows.mark_finished(tx, run.id, status, stop_reason, error.body() if error else None, duration_ms)

    detail = run_detail(tx, run.id)
    run_events.append(tx, run.id, last_events(detail))
    log.info("Run ended", extra={"run_id": str(run.id), "status": status, "code": error and error.code})
    keep_episode(tx, run, detail)
    measure_run(detail)


def end_run(handle: RunHandle, status: RunStatus, error: AssetPilotError | None = None) -> None:
    with handle.locked() as (tx, run):
        finish(tx, run, status, error)


def unexpected_failure() -> AssetPilotError:
    return AssetPilotError("internal_error", "The run failed unexpectedly. The log has the cause.")


def expire(tx: Transaction, run: Run) -> None:
    error = AssetPilotError(
        "approval_expired", "No one answered the request for approval, so its changes were not made."
    )
    finish(tx, run, "failed", error)


def end_abandoned(tx: Transaction, now: datetime) -> None:
    """A request that is a day old should not start changing things. This is also the net under Step Functions."""
    for run in run_rows.lock_abandoned(tx, ABANDONED_AFTER_HOURS, UNSTARTED_AFTER_MINUTES):
        message = f"Nothing drove this run for {ABANDONED_AFTER_HOURS} hours."
        if run.execution and run.status == "queued":
            message = "This run's execution never started."
        finish(tx, run, "failed", AssetPilotError("abandoned", message))
    for run_id in sorted(proposals.runs_past_expiry(tx, now)):
        run = run_rows.lock(tx, run_id)
        if proposals.of_run(tx, run_id, now)[0].status == "expired":
            expire(tx, run)
