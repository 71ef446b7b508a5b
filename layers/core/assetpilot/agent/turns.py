"""The step that takes a model turn. What it does follows from the stored run alone, so it is safe to repeat."""

import time
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from assetpilot.agent import budget, history, prompt
from assetpilot.agent.ending import expire, finish
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.outcomes import store_turn
from assetpilot.agent.relay import Relay
from assetpilot.agent.reserving import Refusal, Reservation
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Event, Run, Step, Usage
from assetpilot.llm.protocol import Model, ModelError, ModelRequest
from assetpilot.store import proposals, run_events, run_steps, runs, spend
from assetpilot.store.transaction import Transaction

CANCEL_CHECK_SECONDS = 0.25
SLOWEST_CANCEL_CHECK_SECONDS = 2
BATCH_SECONDS = 0.04
CROWDED_SECONDS = 1


@dataclass(frozen=True)
class Next:
    """What the driver is to do now."""

    action: Literal["turn", "calls", "approval", "done"]
    calls: tuple[Step, ...] = ()
    wait_seconds: float = 0


@dataclass(frozen=True)
class _Attempt:
    run: Run
    step: int
    number: int
    request: ModelRequest
    reservation: Reservation | None


def take_turn(handle: RunHandle, model: Model | None) -> Next:
    with handle.locked() as (tx, run):
        if (due := next_action(tx, run, handle.executor.clock.now())).action != "turn":
            return due
        if model is None:
            finish(tx, run, "failed", AssetPilotError("no_model", "The server no longer has a model to run on."))
            return Next("done")
        attempt = _begin(tx, run, handle, model)
        if isinstance(attempt, Next):
            return attempt
    relay = Relay(model, attempt.request)
    try:
        return _follow(handle, attempt, relay)
    finally:
        relay.abort()


def next_action(tx: Transaction, run: Run, now: datetime) -> Next:
    if run.finished:
        return Next("done")
    calls = tuple(step for step in run_steps.of_run(tx, run.id) if step.kind == "tool" and step.pending)
    if not calls:
        return Next("turn")
    proposal = next(iter(proposals.of_run(tx, run.id, now)), None)
    if proposal and proposal.status == "expired":
        expire(tx, run)
        return Next("done")
    if proposal and proposal.status == "pending":
        if run.status != "awaiting_approval":
            runs.mark_status(tx, run.id, "awaiting_approval")
            asked = {"step": proposal.calls[0].step} | proposal.model_dump(mode="json")
            run_events.append(tx, run.id, [Event("approval_required", asked)])
        return Next("approval", wait_seconds=(proposal.expires_at - now).total_seconds())
    return Next("calls", calls)


def _begin(tx: Transaction, run: Run, handle: RunHandle, model: Model) -> _Attempt | Next:
    """Open an attempt at the next turn, or end the run if it may take no more."""
    settings = handle.settings
    # A replay never happened, and a scripted turn is not the model's, so each mode has a history of its own.
    conversation = [each for each in runs.of_conversation(tx, run.conversation_id) if each.mode == run.mode]
    steps = run_steps.of_runs(tx, (each.id for each in conversation))
    ended = [step for step in steps[run.id] if not step.pending]
    if sum(step.kind == "model" for step in ended) >= (cap := settings.agent_max_tool_iterations):
        message = f"Stopped after {cap} model turns without an answer. Ask for less at once, or ask it to go on."
        finish(tx, run, "max_iterations", AssetPilotError("iteration_cap", message))
        return Next("done")

    tools = prompt.tool_specs(handle.executor.registry.offered_to(run.caller))
    prefix = prompt.prefix_hash(tools)
    changed = any(step.content and step.prefix_hash != prefix for each in steps.values() for step in each)
    request = ModelRequest(
        prompt.SYSTEM, tools, history.messages(conversation, steps), settings.agent_max_tokens, changed
    )
    said = [
        (each.id, step)
        for each in conversation
        for step in steps[each.id]
        if step.content and step.stop_reason != "refusal"
    ]
    counted = spend.tokens_of_turn(tx, said[-1][0], said[-1][1].number) if said else None
    step = len(ended) + 1
    if len(steps[run.id]) == step:
        budget.release_interrupted(tx, run, step, model.name, request, counted, settings)
    reservation = budget.reserve(tx, run, model.name, request, counted, settings, handle.executor.clock.today())
    if isinstance(reservation, Refusal):
        if reservation.kind == "crowded":
            return Next("turn", wait_seconds=CROWDED_SECONDS)
        finish(tx, run, "failed", reservation)
        return Next("done")

    runs.mark_status(tx, run.id, "running")
    number = run_steps.begin_attempt(tx, run.id, step, model.name, prefix)
    if number > 1:
        run_events.append(tx, run.id, [Event("step_reset", {"step": step})])
    request = replace(request, max_tokens=reservation.max_tokens) if reservation else request
    return _Attempt(run, step, number, request, reservation)


def _follow(handle: RunHandle, attempt: _Attempt, relay: Relay) -> Next:
    """Store the stream as it arrives, for as long as this attempt is the one that counts."""
    recorded: dict[str, Usage] = {}
    while True:
        _wait_for_change(handle, attempt, relay, recorded)
        ended, letting_go = relay.outcome.done(), handle.stop.is_set()
        with handle.locked() as (tx, run):
            if (used := relay.used) != recorded:
                budget.record(tx, run, attempt.step, attempt.number, used, handle.settings)
                recorded = used
            overtaken = run_steps.latest_attempt(tx, run.id, attempt.step) != attempt.number
            if attempt.reservation and (ended or letting_go or overtaken or run.finished):
                budget.settle(tx, run, attempt.reservation, relay.used, handle.settings)
            if run.finished:
                return Next("done")
            if overtaken:
                return Next("turn", wait_seconds=handle.settings.agent_retry_seconds)
            events = [Event(channel, {"step": attempt.step, "delta": text}) for channel, text in relay.take_deltas()]
            run_events.append(tx, run.id, events)
            if ended:
                return _conclude(tx, handle, attempt, relay)
        if letting_go:
            return Next("turn")
        if events:
            relay.gather(BATCH_SECONDS)


def _wait_for_change(handle: RunHandle, attempt: _Attempt, relay: Relay, recorded: dict[str, Usage]) -> None:
    """The longer a model is silent, the more rarely this looks for a cancel, or idle runs would crowd out the rest."""
    pause, checked = CANCEL_CHECK_SECONDS, time.monotonic()
    while not (relay.wait_for_news(CANCEL_CHECK_SECONDS) or handle.stop.is_set() or relay.used != recorded):
        if time.monotonic() - checked >= pause:
            with handle.executor.db.snapshot() as tx:
                if not run_steps.awaits_attempt(tx, handle.run_id, attempt.step, attempt.number):
                    return
            pause, checked = min(pause * 2, SLOWEST_CANCEL_CHECK_SECONDS), time.monotonic()


def _conclude(tx: Transaction, handle: RunHandle, attempt: _Attempt, relay: Relay) -> Next:
    run, settings = attempt.run, handle.settings
    try:
        turn = relay.outcome.result()
    except ModelError as error:
        failures = run_steps.count_failure(tx, run.id, attempt.step)
        if not error.transient or failures >= settings.agent_max_attempts:
            finish(tx, run, "failed", error)
            return Next("done")
        return Next("turn", wait_seconds=error.pause(failures, settings.agent_retry_seconds))
    store_turn(tx, run, attempt.step, turn)
    return next_action(tx, runs.get(tx, run.id), handle.executor.clock.now())
