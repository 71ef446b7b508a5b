"""Plays a recording into a run's rows, from where the stream serves it like any other run. No tool runs."""

import time

from assetpilot.agent.ending import finish
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.replay.catalog import Replay
from assetpilot.domain.runs import Event
from assetpilot.store.runs import run_events, run_rows, run_steps, spend


def play(handle: RunHandle, replay: Replay, speed: float) -> None:
    """Starts after the last event that the run already has."""
    began: float | None = None
    wait = 0.0
    while not handle.stop.wait(wait):
        with handle.locked() as (tx, run):
            if run.finished:
                return
            run_rows.mark_status(tx, run.id, "running")
            played, ahead = replay.events[: run.last_event], replay.events[run.last_event :]
            if began is None:
                began = time.monotonic() - (played[-1].offset_ms if played else 0) / 1000 / speed
            position_ms = (time.monotonic() - began) * 1000 * speed
            due = [event for event in ahead if event.offset_ms <= position_ms]
            for step in replay.steps:
                if any(event.data["step"] == step.number for event in due):
                    run_steps.add_recorded(tx, run.id, step)
                    if step.usage:
                        spend.record(tx, run.id, step.number, 1, step.usage, 0)
            run_events.append(tx, run.id, [Event(event.name, event.data) for event in due])
            if len(due) == len(ahead):
                finish(tx, run, "succeeded", duration_ms=replay.duration_ms)
                return
        wait = (ahead[len(due)].offset_ms - position_ms) / 1000 / speed
