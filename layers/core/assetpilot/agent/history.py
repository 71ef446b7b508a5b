"""A conversation's stored runs and steps, as the messages that the model gets."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from assetpilot.domain.runs import Block, Run, Step
from assetpilot.llm.protocol import Message
from assetpilot.tools.fitting import compact


def messages(runs: Sequence[Run], steps: Mapping[UUID, Sequence[Step]]) -> list[Message]:
    merged: list[Message] = []
    for run in runs:
        for role, content in _turns(run, steps[run.id]):
            if merged and merged[-1]["role"] == role:
                merged[-1]["content"] += content
            else:
                merged.append({"role": role, "content": list(content)})
    return merged


def _turns(run: Run, steps: Sequence[Step]) -> Iterator[tuple[str, list[Block]]]:
    kept = [step for step in steps if step.output or (step.content and step.stop_reason != "refusal")]
    # Sending a refused request again would get every later turn refused too.
    if run.status == "refused" and not kept:
        return
    yield "user", run.opening
    for step in kept:
        yield ("assistant", step.content) if step.content else ("user", [_result(step)])
    if run.finished and run.status != "succeeded":
        note = f"[That request ended unfinished ({run.status}). Do not take it up again unless the user asks.]"
        yield "user", [{"type": "text", "text": note}]


def _result(step: Step) -> Block:
    content = compact(step.output or {})
    return {"type": "tool_result", "tool_use_id": step.tool_use_id, "content": content, "is_error": step.is_error}
