"""The scripted model. Like a real one it keeps no state: each turn follows from the messages alone."""

import json
import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from assetpilot.agent.memory import given_in
from assetpilot.agent.scripted import analyses, host, inventory, memory, records, sources
from assetpilot.agent.scripted.script import RECALL, Data, Script, ToolFailed, Use, text
from assetpilot.domain.runs import Block, Usage
from assetpilot.llm.blocks import of_type
from assetpilot.llm.protocol import Call, Listener, Message, ModelRequest, Turn, estimate_tokens

NAME = "scripted"
# The first that matches is played, and the later ones match the more loosely.
SCRIPTS = (*host.SCRIPTS, *analyses.SCRIPTS, *records.SCRIPTS, *sources.SCRIPTS, *inventory.SCRIPTS, *memory.SCRIPTS)
# No script's prompt is longer, and matching costs more than linear time.
LONGEST_PROMPT = 400


class ScriptedModel:
    name = NAME

    def __init__(self, scripts: Sequence[Script] = SCRIPTS) -> None:
        self._scripts = scripts

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        move = self._next_move(request.messages)
        if isinstance(move, str):
            listener.delta("text", move)
            turn = Turn(NAME, "end_turn", [{"type": "text", "text": move}])
        else:
            listener.delta("progress", move.note)
            call = Call(
                f"toolu_scripted_{len(request.messages)}", move.tool, json.dumps(move.arguments), move.arguments
            )
            content: list[Block] = [
                {"type": "thinking", "thinking": move.note, "signature": ""},
                {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments},
            ]
            turn = Turn(NAME, "tool_use", content, [call])
        shown = [tool for tool in request.tools if not tool.deferred]
        read = estimate_tokens(len(json.dumps([request.system, shown, request.messages])))
        listener.usage({NAME: Usage(input_tokens=read, output_tokens=estimate_tokens(len(json.dumps(turn.content))))})
        return turn

    def _next_move(self, messages: Sequence[Message]) -> Use | str:
        prompt, today, results = _exchange(messages)
        scripts = self._scripts if len(prompt) <= LONGEST_PROMPT else ()
        for script in scripts:
            if asked := script.pattern.fullmatch(prompt):
                steps = script.body(asked, today)
                try:
                    if (move := next(steps)) is RECALL:
                        move = steps.send({"facts": _facts(messages)})
                    for result in results:
                        move = steps.send(result["data"]) if result["ok"] else steps.throw(ToolFailed(result["error"]))
                except StopIteration as end:
                    return str(end.value)
                except ToolFailed as failure:
                    return f"That did not work. {text(failure)}"
                return move
        examples = "\n".join(f"- {script.example}" for script in self._scripts)
        return (
            f"Sorry, I am a script, not a model, and I do not know that one. I know prompts like these:\n\n{examples}"
        )


def _exchange(messages: Sequence[Message]) -> tuple[str, date, list[Data]]:
    """The latest prompt, its date, and the tool results since."""
    said = [block for message in messages if message["role"] == "user" for block in message["content"]]
    asked = max(place for place, block in enumerate(said) if block["type"] == "text")
    today = date.fromisoformat(re.findall(r"\d{4}-\d\d-\d\d", said[asked - 1]["text"])[0])
    prompt = " ".join(said[asked]["text"].split()).rstrip("?.! ")
    return prompt, today, [json.loads(block["content"]) for block in said[asked + 1 :]]


def _facts(messages: Sequence[Message]) -> list[str]:
    """Those of the latest turn first. A prompt comes right after the date, and is no memory however it begins."""
    texts = [block["text"] for each in messages if each["role"] == "user" for block in of_type("text", each["content"])]
    told = [text for before, text in pairwise(["", *texts]) if not before.startswith("Today is ")]
    facts = [fact for kind, fact in given_in(told) if kind == "fact"]
    return [fact for text in reversed(told) for _, fact in given_in([text]) if fact in facts]
