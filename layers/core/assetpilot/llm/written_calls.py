"""Some servers leave a model's call in its text, as JSON between <tool_call> tags or with none.

A turn that has nothing else is read as calls. One that begins or ends with a call, beside other text, is sent back, so
that it can neither run nor pass for an answer. A call with text on both sides is a quotation, and stays text.
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from assetpilot.llm.blocks import of_type
from assetpilot.llm.protocol import ModelRequest, parse_arguments

_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
# A small model may double a tag, or leave one out.
_BETWEEN_CALLS = re.compile(r"(?:\s|</?tool_call>)*")
_LIKE_A_CALL = re.compile(r'\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(arguments|parameters)"')
_NAME = re.compile(r'\s*\{\s*"name"\s*:\s*"([\w.-]+)"')


class WrittenCall(NamedTuple):
    name: str
    raw: str
    """Its arguments as JSON, or else all that was written."""
    readable: bool


class WrittenCalls:
    """Passes streamed text on, and holds it back from where a call may begin."""

    def __init__(self, request: ModelRequest, emit: Callable[[str], None]) -> None:
        self._emit = emit
        self._has_tools = bool(request.tools)
        self._messages = request.messages
        self._held = ""
        self._spoke = False

    def feed(self, piece: str) -> None:
        self._held += piece
        if length := self._plain_length():
            text, self._held = self._held[:length], self._held[length:]
            self._spoke |= bool(text.strip())
            self._emit(text)

    def close(self) -> list[WrittenCall]:
        held = self._held.strip()
        calls = self._calls_in(held) if held.startswith(_OPEN) or _LIKE_A_CALL.match(held) else []
        if calls and not self._is_repeated(held):
            return calls
        if self._held:
            self._emit(self._held)
        return []

    def _plain_length(self) -> int:
        """Of the held text that can be no part of a call."""
        if not self._has_tools:
            return len(self._held)
        if not self._spoke and self._held.lstrip().startswith("{"):
            return 0
        if _OPEN in self._held:
            return self._held.index(_OPEN)
        last = self._held.rfind("<")
        return last if last >= 0 and _OPEN.startswith(self._held[last:]) else len(self._held)

    def _calls_in(self, held: str) -> list[WrittenCall]:
        bodies = _objects_in(held)
        if self._spoke and not held.endswith((_CLOSE, "}")):
            return []
        calls = [_read(body) for body in bodies]
        # The calls of a turn may belong together, so none runs unless all can.
        if self._spoke or not all(call.readable for call in calls):
            return [_unreadable(held.removeprefix(_OPEN))]
        return calls

    def _is_repeated(self, held: str) -> bool:
        """Whether the model only repeats what someone has typed into a record. An error repeats the model itself."""
        results = [block for message in self._messages for block in of_type("tool_result", message["content"])]
        copy = _without_escapes(held)
        return any(copy in _without_escapes(str(block["content"])) for block in results if not block.get("is_error"))


def _objects_in(text: str) -> list[str]:
    """Each JSON value between the tags. What follows the last whole one is given as one more."""
    found, place = [], 0
    while (between := _BETWEEN_CALLS.match(text, place)) and (start := between.end()) < len(text):
        try:
            place = json.JSONDecoder().raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            place = len(text)
        found.append(text[start:place])
    return found or [""]


def _read(body: str) -> WrittenCall:
    written = parse_arguments(body) or {}
    name = written.pop("name", None)
    given = written.pop("arguments" if "arguments" in written else "parameters", {})
    arguments = parse_arguments(given) if isinstance(given, str) else given
    if not isinstance(name, str) or not isinstance(arguments, dict) or written:
        return _unreadable(body)
    return WrittenCall(name, json.dumps(arguments, ensure_ascii=False), readable=True)


def _unreadable(body: str) -> WrittenCall:
    named = _NAME.match(body)
    return WrittenCall(named[1] if named else "", body.strip(), readable=False)


def _without_escapes(text: str) -> str:
    """A result is JSON, and a copy of its text is not."""
    return re.sub(r"\\[nrt]|[\s\\]", "", text)
