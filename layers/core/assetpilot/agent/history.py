"""A conversation's stored runs and steps, as the messages that the model gets."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self
from uuid import UUID

from assetpilot.domain.errors import without_parts
from assetpilot.domain.runs import Block, Cut, Run, Step, without_thinking
from assetpilot.domain.wording import count
from assetpilot.execution.toolsets import LOAD_TOOLS
from assetpilot.llm.blocks import sendable
from assetpilot.llm.protocol import Message
from assetpilot.store.runs import run_rows, run_steps
from assetpilot.store.secrecy import hidden_since
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.result_size import compact

ANSWERED = ("end_turn", "stop_sequence", "tool_use")
ASK_AGAIN = "[Your last turn had no answer and no call. Answer the user now.]"
RESULT_LEFT_OUT = "Left out for lack of room. If you need it, read again, asking for less. Never repeat a change."


@dataclass(frozen=True)
class Conversation:
    runs: Sequence[Run]
    steps: Mapping[UUID, Sequence[Step]]

    @classmethod
    def of(cls, tx: Transaction, run: Run) -> Self:
        # A replay never happened, and a scripted turn is not the model's, so each mode has a history of its own.
        same_mode = [each for each in run_rows.of_conversation(tx, run.conversation_id) if each.mode == run.mode]
        steps, since = run_steps.of_runs(tx, (each.id for each in same_mode)), hidden_since(tx)
        if old := [each for each in same_mode if each.created_at and each.created_at < since]:
            old_steps = [step for each in old for step in steps[each.id]]
            openings, shown = run_steps.without_secrets(tx, [each.opening for each in old], old_steps)
            remaining = iter(shown)
            for place, (each, opening) in enumerate(zip(old, openings, strict=True)):
                same_mode[place] = replace(each, opening=opening)
                steps[each.id] = list(islice(remaining, len(steps[each.id])))
        return cls(same_mode, steps)

    @property
    def all_steps(self) -> list[Step]:
        return [step for run in self.runs for step in self.steps[run.id]]

    @property
    def cut(self) -> Cut:
        return cut_in(self.all_steps)

    def openings(self) -> list[str]:
        """What the model can still read of all that came before the prompts."""
        kept = [run for run in self.runs[self.cut.runs_left_out :] if not _unheard(run, self.steps[run.id])]
        return [block["text"] for run in kept for block in run.opening[:-1]]

    def messages(self, cut: Cut, deferred: Collection[str] = ()) -> list[Message]:
        """`deferred` names the tools that a result may refer to."""
        merged: list[Message] = []
        for role, content in self._turns(cut, deferred):
            if merged and merged[-1]["role"] == role:
                merged[-1]["content"] += content
            elif content:
                merged.append({"role": role, "content": list(content)})
        return merged

    def _turns(self, cut: Cut, deferred: Collection[str]) -> Iterator[tuple[str, list[Block]]]:
        if cut.runs_left_out:
            gone = count(cut.runs_left_out, "earlier request")
            yield _note(f"[{gone} of this conversation had to be left out. Say so if the user refers to one.]")
        to_shorten = cut.steps_shortened
        for place, run in enumerate(self.runs):
            steps = self.steps[run.id]
            if place >= cut.runs_left_out and not _unheard(run, steps):
                yield from _turns_of(run, steps, to_shorten, deferred)
            to_shorten -= len(steps)


def cut_in(steps: Iterable[Step]) -> Cut:
    """The latest, which is the deepest."""
    return max((Cut(step.steps_shortened, step.runs_left_out) for step in steps), default=Cut())


def is_silent(step: Step) -> bool:
    """A model turn that claims to be an answer, and has neither text nor a call."""
    said = step.text.strip() or any(block["type"] == "tool_use" for block in step.content or ())
    return step.stop_reason in ANSWERED and not said


def _said(step: Step) -> list[Block]:
    return [] if step.stop_reason == "refusal" else step.content or []


def _unheard(run: Run, steps: Sequence[Step]) -> bool:
    """Sending a refused request again would get every later turn refused too."""
    return run.status == "refused" and not any(step.output or _said(step) for step in steps)


def _turns_of(
    run: Run, steps: Sequence[Step], to_shorten: int, deferred: Collection[str]
) -> Iterator[tuple[str, list[Block]]]:
    yield "user", run.opening
    for place, step in enumerate(steps):
        short = place < to_shorten
        if step.output:
            yield "user", [_result(step, short, deferred)]
        elif is_silent(step):
            if step is not steps[-1] or not run.finished:
                yield _note(ASK_AGAIN)
        elif said := _said(step):
            yield "assistant", without_thinking(said) if short else sendable(said)
    if run.finished and run.status != "succeeded":
        yield _note(f"[That request ended unfinished ({run.status}). Do not take it up again unless the user asks.]")


def _note(text: str) -> tuple[str, list[Block]]:
    return "user", [{"type": "text", "text": text}]


def _result(step: Step, short: bool, deferred: Collection[str]) -> Block:
    output = without_parts(step.output or {})
    content: str | list[Block] = compact(output)
    if short:
        content = min(compact(output), compact({"ok": output["ok"], "note": RESULT_LEFT_OUT}), key=len)
    # The API refuses any text beside a reference, and a reference to a tool that the request lacks.
    if step.name == LOAD_TOOLS and output["ok"]:
        loaded = [name for name in output["data"]["tools"] if name in deferred]
        content = [{"type": "tool_reference", "tool_name": name} for name in loaded] or content
    return {"type": "tool_result", "tool_use_id": step.tool_use_id, "content": content, "is_error": step.is_error}
