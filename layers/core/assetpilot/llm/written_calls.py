"""Some servers leave a model's call in its text, as JSON between <tool_call> tags or with none.

A turn that is only calls is calls. One that begins or ends with a call, and is not only that, is sent back, so that it
can neither run nor pass for an answer. A call within a sentence or a code block is a quotation, and stays text.
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from assetpilot.llm.blocks import of_type
from assetpilot.llm.deferred import USE_TOOL
from assetpilot.llm.protocol import ModelRequest, parse_arguments

_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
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
        self._offered = {USE_TOOL.name, *(tool.name for tool in request.tools)} if request.tools else set()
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
        calls = self._tagged(held) if held.startswith(_OPEN) else self._bare(held)
        if calls and not self._is_repeated(held):
            return calls
        if self._held:
            self._emit(self._held)
        return []

    def _plain_length(self) -> int:
        """Of the held text that can be no part of a call."""
        if not self._offered:
            return len(self._held)
        if not self._spoke and self._held.lstrip().startswith("{"):
            return 0
        if _OPEN in self._held:
            return self._held.index(_OPEN)
        last = self._held.rfind("<")
        return last if last >= 0 and _OPEN.startswith(self._held[last:]) else len(self._held)

    def _tagged(self, held: str) -> list[WrittenCall]:
        parts = re.split(rf"(?<={_CLOSE})\s*{_OPEN}", held.removeprefix(_OPEN))
        bodies = [part.strip().removesuffix(_CLOSE) for part in parts]
        if self._spoke and not held.endswith((_CLOSE, "}")):
            return []
        calls = [_read(body) for body in bodies]
        # The calls of a turn may belong together, so none runs unless all can.
        if self._spoke or not all(call.readable for call in calls):
            return [_unreadable(body) for body in bodies]
        return calls

    def _bare(self, held: str) -> list[WrittenCall]:
        """Other JSON may be an answer, so this has to begin with a tool's name."""
        call = _read(held)
        return [call] if call.name in self._offered else []

    def _is_repeated(self, held: str) -> bool:
        """Whether the model only repeats what someone has typed into a record. An error repeats the model itself."""
        results = [block for message in self._messages for block in of_type("tool_result", message["content"])]
        copy = _without_escapes(held)
        return any(copy in _without_escapes(str(block["content"])) for block in results if not block.get("is_error"))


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
