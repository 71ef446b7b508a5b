"""The events that tell of a run's steps, as they happen and again once the stored ones have been pruned."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from assetpilot.domain.runs import Event, Run, RunDetail, Step, StepTiming
from assetpilot.domain.writes import Proposal
from assetpilot.execution.step_results import tool_result
from assetpilot.store.audit import proposals
from assetpilot.store.runs.run_views import run_detail
from assetpilot.store.transaction import Transaction

_DONE_FIELDS = {
    *("id", "conversation_id", "status", "mode", "recorded", "model", "iterations"),
    *("stop_reason", "usage", "cost_usd", "duration_ms", "writes"),
}


def tool_call(number: int, call_id: str | None, name: str, arguments: dict[str, Any] | None) -> Event:
    return Event("tool_call", {"step": number, "id": call_id, "name": name, "input": arguments})


def approval_required(proposal: Proposal) -> Event:
    return Event("approval_required", {"step": proposal.calls[0].step} | proposal.model_dump(mode="json"))


def last_events(run: RunDetail) -> list[Event]:
    """As they are stored. `done` gets the answer's flags when it is read."""
    done = run.model_dump(mode="json", include=_DONE_FIELDS)
    done["steps"] = [step.model_dump(include=set(StepTiming.model_fields)) for step in run.steps]
    if run.error is None:
        return [Event("done", done)]
    error = {"step": len(run.steps), "code": run.error.code, "message": run.error.message, "details": run.error.details}
    return [Event("error", error), Event("done", done)]


def rebuilt(tx: Transaction, run: Run, last_seen: int, now: datetime) -> list[Event]:
    """What a reader has yet to see of a finished run whose events are gone."""
    detail = run_detail(tx, run.id)
    events = [*_of_steps(detail.steps, proposals.of_run(tx, run.id, now)[::-1]), *last_events(detail)]
    events[-1].data["unsupported"] = detail.unsupported
    if last_seen == 0:
        return _numbered(events, 1)
    if last_seen == run.last_event:
        return []
    # The text now comes in other pieces, so the reader's place cannot be found. It starts over, under later ids.
    resets = [Event("step_reset", {"step": step.number}) for step in detail.steps]
    return [event for event in _numbered([*resets, *events], run.last_event + 1) if event.id > last_seen]


def _of_steps(steps: Sequence[Step], asked: Sequence[Proposal]) -> Iterator[Event]:
    """A turn's calls are all announced before the first is answered."""
    answers: list[Event] = []
    for step in steps:
        if step.kind == "model":
            yield from answers
            answers = []
            for block in step.content or ():
                if said := block.get("text") or block.get("thinking"):
                    yield Event("text" if block["type"] == "text" else "progress", {"step": step.number, "delta": said})
            continue
        yield tool_call(step.number, step.tool_use_id, step.name, step.input)
        answers += [approval_required(each) for each in asked if each.calls[0].step == step.number]
        if step.output is not None:
            answers.append(tool_result(step, step.output, step.duration_ms))
    yield from answers


def _numbered(events: Sequence[Event], first: int) -> list[Event]:
    return [event._replace(id=number) for number, event in enumerate(events, first)]
