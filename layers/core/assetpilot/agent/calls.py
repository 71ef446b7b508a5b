"""The step that runs one tool call. Its result is stored with its write, so repeating it repeats nothing."""

import time
from dataclasses import replace
from itertools import takewhile

from assetpilot.agent.handle import RunHandle
from assetpilot.agent.profiles import approval_threshold, profile_of
from assetpilot.domain.runs import Step
from assetpilot.execution.approval.run_approval import RunApproval
from assetpilot.execution.step_results import store_result
from assetpilot.store.audit.trail import RunOrigin
from assetpilot.store.runs import run_rows, run_steps
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import Envelope


def run_call(handle: RunHandle, number: int) -> Envelope | None:
    """None if the call, or one before it, waits for approval."""
    with handle.executor.db.snapshot() as tx:
        run, steps = run_rows.get(tx, handle.run_id), run_steps.of_run(tx, handle.run_id)
    step = steps[number - 1]
    if step.output is not None or any(each.pending for each in steps[: number - 1]):
        return step.output
    turn = list(takewhile(lambda each: each.kind == "tool", reversed(steps)))[::-1]
    profile = profile_of(run, handle.settings)
    policy = replace(handle.executor.policy, threshold=approval_threshold(profile, handle.settings))
    approval = RunApproval(handle.executor.registry, policy, run, step, turn)
    origin, receipt = RunOrigin(run.id, number, run.execution), _StepReceipt(handle, step)
    executor = replace(handle.executor, preferred_bytes=profile.result_bytes)
    result = executor.call_for_run(step.name, step.input, run.caller, run.prompt, origin, receipt, approval.write)
    handle.signals.notify(run.id)
    return result


class _StepReceipt:
    def __init__(self, handle: RunHandle, step: Step) -> None:
        self._handle = handle
        self._step = step
        self._began = time.monotonic()

    def claim(self, tx: Transaction) -> Envelope | None:
        # Cancelling takes the same lock and answers every pending call, so no write can follow it.
        run_rows.lock(tx, self._handle.run_id, self._handle.fence)
        return run_steps.get(tx, self._handle.run_id, self._step.number).output

    def record(self, tx: Transaction, result: Envelope) -> None:
        store_result(tx, self._handle.run_id, self._step, result, round((time.monotonic() - self._began) * 1000))
