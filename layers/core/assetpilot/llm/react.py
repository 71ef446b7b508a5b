"""Tool calls as Thought / Action / Action Input / Final Answer text, for models that have no native ones."""

import re
from collections.abc import Callable

from assetpilot.domain.runs import Usage
from assetpilot.llm.blocks import call_id, content_of
from assetpilot.llm.protocol import Call, Channel, Listener, Model, ModelRequest, Turn, parse_arguments
from assetpilot.llm.react_reader import Action, ReplyReader
from assetpilot.llm.react_request import as_text, rejected

_FINISHED = ("end_turn", "stop_sequence", "tool_use")


class ReAct:
    def __init__(self, model: Model) -> None:
        self.name = model.name
        self._model = model

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        reader = ReplyReader(listener.delta)
        try:
            said = self._model.stream(as_text(request), _Reading(reader, listener))
            model, reason = said.model, said.stop_reason
        except _OverranError:
            model, reason = self.name, "stop_sequence"
        reader.close()
        if reason in _FINISHED and (fault := reader.fault()):
            listener.delta("progress", f"\nThat reply was sent back: {fault}.\n")
            # A paused turn is stored and followed by another, so corrections count against the iteration cap.
            return Turn(model, "pause_turn", content_of(rejected(reader.text, fault)))
        calls = [_call(action) for action in reader.actions]
        if reason in _FINISHED:
            reason = "tool_use" if calls else "end_turn"
        return Turn(model, reason, content_of(reader.thought.strip() if calls else reader.answer, calls), calls)


class _OverranError(Exception):
    """Ends the stream. A stop sequence would also cut answers short, and some servers refuse one."""


class _Reading:
    """Passes the model's text through the reader, and all else straight on."""

    def __init__(self, reader: ReplyReader, listener: Listener) -> None:
        self._reader = reader
        self._listener = listener

    def delta(self, channel: Channel, text: str) -> None:
        if channel == "progress":
            self._listener.delta(channel, text)
            return
        self._reader.feed(text)
        if self._reader.overran:
            raise _OverranError

    def usage(self, by_model: dict[str, Usage]) -> None:
        self._listener.usage(by_model)

    def on_abort(self, hang_up: Callable[[], None]) -> None:
        self._listener.on_abort(hang_up)


def _call(action: Action) -> Call:
    name = action.name.strip().partition("\n")[0].strip("`*\"' \r")
    raw = re.sub(r"^`+(json)?", "", (action.input or "").strip()).rstrip("`").strip()
    return Call(call_id(), name or "unnamed", raw, parse_arguments(raw))
