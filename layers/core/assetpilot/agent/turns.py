"""The step that takes a model turn. What it does follows from the stored run alone, so it is safe to repeat."""

import time
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from assetpilot.agent import budget, compaction, prompt
from assetpilot.agent.budget_holds import Hold, Refusal
from assetpilot.agent.ending import expire, finish
from assetpilot.agent.events import approval_required
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.history import Conversation, cut_in
from assetpilot.agent.outcomes import store_turn
from assetpilot.agent.profiles import CONTEXT_TOKENS, context_tokens, profile_of
from assetpilot.agent.relay import Relay
from assetpilot.agent.small_cues import with_cues
from assetpilot.agent.small_examples import examples_of
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Cut, Event, Run, Step, Usage
from assetpilot.execution.toolsets import LOAD_TOOLS
from assetpilot.llm.protocol import Model, ModelError, ModelRequest, json_bytes
from assetpilot.store.audit import proposals
from assetpilot.store.runs import run_events, run_rows, run_steps, spend
from assetpilot.store.transaction import Transaction

CANCEL_CHECK_SECONDS = 0.25
SLOWEST_CANCEL_CHECK_SECONDS = 2
BATCH_SECONDS = 0.04
# Over all of a process's runs. When many stream at once, each sends larger pieces, and other requests keep their turn.
MOST_BATCHES_A_SECOND = 80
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
    hold: Hold | None
    conversation: Conversation
    cut: Cut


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
            run_rows.mark_status(tx, run.id, "awaiting_approval")
            run_events.append(tx, run.id, [approval_required(proposal)])
        return Next("approval", wait_seconds=(proposal.expires_at - now).total_seconds())
    return Next("calls", calls)


def _begin(tx: Transaction, run: Run, handle: RunHandle, model: Model) -> _Attempt | Next:
    """Open an attempt at the next turn, or end the run if it may take no more."""
    settings = handle.settings
    conversation = Conversation.of(tx, run)
    steps = conversation.steps
    ended = [step for step in steps[run.id] if not step.pending]
    turns = sum(step.kind == "model" for step in ended)
    if any(step.name == LOAD_TOOLS for step in ended):
        turns -= 1  # A turn that was spent on loading tools is not held against the run.
    if turns >= (cap := settings.agent_max_tool_iterations):
        message = f"Stopped after {cap} model turns without an answer. Ask for less at once, or ask it to go on."
        finish(tx, run, "max_iterations", AssetPilotError("iteration_cap", message))
        return Next("done")

    request, prefix, cut = _request(run, conversation, handle)
    said = [
        (each.id, step)
        for each in conversation.runs
        for step in steps[each.id]
        if step.content and step.stop_reason != "refusal"
    ]
    counted = spend.tokens_of_turn(tx, said[-1][0], said[-1][1].number) if said else None
    step = len(ended) + 1
    if len(steps[run.id]) == step:
        budget.release_interrupted(tx, run, step, model.name, request, counted, settings)
    hold = budget.reserve(tx, run, model.name, request, counted, settings, handle.executor.clock.today())
    if isinstance(hold, Refusal):
        if hold.kind == "crowded":
            return Next("turn", wait_seconds=CROWDED_SECONDS)
        finish(tx, run, "failed", hold)
        return Next("done")

    run_rows.mark_status(tx, run.id, "running")
    number = run_steps.begin_attempt(tx, run.id, step, model.name, prefix)
    if number > 1:
        run_events.append(tx, run.id, [Event("step_reset", {"step": step})])
    if cut != cut_in(each for each in conversation.all_steps if not each.pending):
        run_steps.record_cut(tx, run.id, step, cut)
        run_events.append(tx, run.id, [Event("progress", {"step": step, "delta": f"{compaction.NOTICE}\n"})])
    request = replace(request, max_tokens=hold.max_tokens) if hold else request
    return _Attempt(run, step, number, request, hold, conversation, cut)


def _request(run: Run, conversation: Conversation, handle: RunHandle) -> tuple[ModelRequest, str, Cut]:
    """With the hash of its prefix, and where the conversation was cut to fit."""
    settings, profile = handle.settings, profile_of(run, handle.settings)
    offered = handle.executor.registry.offered_to(run.caller)
    tools = prompt.tool_specs(offered, profile)
    system = prompt.system_prompt(profile)
    if profile.coached and not profile.for_employee and settings.agent_tool_protocol == "native":
        system += examples_of({tool.name for tool in tools})
    context = context_tokens(settings) if run.credentials == "server" else CONTEXT_TOKENS
    room = compaction.room_for_messages(context, json_bytes([system, [tool for tool in tools if not tool.deferred]]))
    cut = compaction.cut_to_fit(conversation, conversation.cut, room)
    prefix = prompt.prefix_hash(tools, system, cut)
    changed = any(step.content and step.prefix_hash != prefix for step in conversation.all_steps)
    messages = conversation.messages(cut, [tool.name for tool in tools if tool.deferred])
    if profile.coached:
        messages = with_cues(messages, {tool.name for tool in offered if not tool.writes})
    return ModelRequest(system, tools, messages, settings.agent_max_tokens, changed), prefix, cut


def _follow(handle: RunHandle, attempt: _Attempt, relay: Relay) -> Next:
    """Store the stream as it arrives, for as long as this attempt is the one that counts."""
    recorded: dict[str, Usage] = {}
    while True:
        _wait_for_change(handle, attempt, relay, recorded)
        ended, letting_go = relay.outcome.done(), handle.stop.is_set()
        text: list[Event] = []
        with handle.locked(text) as (tx, run):
            if (used := relay.used) != recorded:
                budget.record(tx, run, attempt.step, attempt.number, used, handle.settings)
                recorded = used
            overtaken = run_steps.latest_attempt(tx, run.id, attempt.step) != attempt.number
            if attempt.hold and (ended or letting_go or overtaken or run.finished):
                budget.settle(tx, run, attempt.hold, relay.used, handle.settings)
            if run.finished:
                return Next("done")
            if overtaken:
                return Next("turn", wait_seconds=handle.settings.agent_retry_seconds)
            events = [Event(channel, {"step": attempt.step, "delta": text}) for channel, text in relay.take_deltas()]
            stored = run_events.append(tx, run.id, events)
            if ended:
                return _conclude(tx, handle, attempt, relay)
            text += stored
        if letting_go:
            return Next("turn")
        if events:
            relay.gather(max(BATCH_SECONDS, relay.others_speaking() / MOST_BATCHES_A_SECOND))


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
        if error.code == "context_window" and _cut_deeper(tx, attempt):
            return Next("turn")
        failures = run_steps.count_failure(tx, run.id, attempt.step)
        if not error.transient or failures >= settings.agent_max_attempts:
            finish(tx, run, "failed", error)
            return Next("done")
        return Next("turn", wait_seconds=error.pause(failures, settings.agent_retry_seconds))
    if turn.stop_reason == "model_context_window_exceeded" and _cut_deeper(tx, attempt):
        return Next("turn")
    offered = handle.executor.registry.offered_to(run.caller)
    store_turn(tx, run, attempt.step, turn, offered, handle.executor.clock.today())
    return next_action(tx, run_rows.get(tx, run.id), handle.executor.clock.now())


def _cut_deeper(tx: Transaction, attempt: _Attempt) -> bool:
    if deeper := compaction.deeper_cut(attempt.conversation, attempt.cut):
        run_steps.record_cut(tx, attempt.run.id, attempt.step, deeper)
    return deeper is not None
