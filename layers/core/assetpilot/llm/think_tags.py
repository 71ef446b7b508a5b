"""Some servers leave a model's reasoning at the start of its answer, between <think> tags."""

from collections.abc import Callable
from typing import Literal

from assetpilot.llm.protocol import Channel

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    """Sorts streamed text into reasoning and answer, wherever the chunks divide a tag."""

    def __init__(self, emit: Callable[[Channel, str], None]) -> None:
        self._emit = emit
        self._place: Literal["before", "inside", "after"] = "before"
        self._held = ""

    def feed(self, piece: str) -> None:
        self._held += piece
        while self._held and self._advance():
            pass

    def close(self) -> None:
        self._release("progress" if self._place == "inside" else "text", len(self._held))

    def _advance(self) -> bool:
        """False when more text is needed to go on."""
        if self._place == "after":
            self._release("text", len(self._held))
        elif self._place == "before":
            self._held = self._held.lstrip()
            if self._held.startswith(_OPEN):
                self._place, self._held = "inside", self._held.removeprefix(_OPEN)
            elif _OPEN.startswith(self._held):
                return False
            else:
                self._place = "after"
        elif (end := self._held.find(_CLOSE)) >= 0:
            self._release("progress", end)
            self._place, self._held = "before", self._held.removeprefix(_CLOSE)
        else:
            self._release("progress", len(self._held) - len(_CLOSE) + 1)
            return False
        return True

    def _release(self, channel: Channel, length: int) -> None:
        if length > 0:
            text, self._held = self._held[:length], self._held[length:]
            self._emit(channel, text)
