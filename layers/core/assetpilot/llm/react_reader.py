"""Reads a ReAct reply while it streams."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from assetpilot.llm.protocol import Channel

# Models like to dress labels in Markdown.
_LABEL = re.compile(
    r"[ \t]{0,8}(?:#{1,4} )?(\*\*)?(thought|action input|action|observation|final answer)(?:\*\* ?:| ?:(?(1)\*\*|))",
    re.IGNORECASE,
)
# The start of a line is held back until it is this long, which is longer than any label.
_LABEL_ROOM = 32


@dataclass
class Action:
    name: str = ""
    input: str | None = None


class ReplyReader:
    def __init__(self, emit: Callable[[Channel, str], None]) -> None:
        self.text = ""
        """The reply, up to anything invented."""
        self.thought = ""
        self.actions: list[Action] = []
        self.answer = ""
        self.overran = False
        """The model went on as if it had a tool's result."""
        self._emit = emit
        self._section = "thought"
        self._stray_input = False
        self._held = ""
        self._at_line_start = True

    def feed(self, piece: str) -> None:
        self._held += piece
        self._read(ended=False)

    def close(self) -> None:
        self._read(ended=True)

    def fault(self) -> str | None:
        if self._stray_input:
            return "an Action Input has no Action before it"
        if any(not action.name.strip() or action.input is None for action in self.actions):
            return "an Action lacks its tool name or its Action Input"
        if self.actions or self.answer:
            return None
        return "it has an Observation, but no Action" if self.overran else "it has no Action and no Final Answer"

    def _read(self, ended: bool) -> None:
        while self._held and not self.overran:
            line, newline, rest = self._held.partition("\n")
            label = None
            # An answer may well have a line that begins with "Action:".
            if self._at_line_start and self._section != "final answer":
                if not (newline or ended or len(line) >= _LABEL_ROOM):
                    return
                if label := _LABEL.match(line):
                    self._open(label[2].lower())
            if not self.overran:
                self.text += line + newline
                self._take(line[label.end() if label else 0 :] + newline)
                self._held, self._at_line_start = rest, bool(newline)

    def _open(self, section: str) -> None:
        if section == "observation" or (self.actions and section in ("thought", "final answer")):
            self.overran = True
        elif section == "action":
            self.actions.append(Action())
        elif section == "action input" and self._section != "action":
            self._stray_input = True
        elif section == "action input":
            self.actions[-1].input = ""
        self._section = section

    def _take(self, text: str) -> None:
        if self._stray_input:
            return
        if self._section == "action":
            self.actions[-1].name += text
        elif self._section == "action input":
            self.actions[-1].input = (self.actions[-1].input or "") + text
        elif self._section == "thought":
            self.thought += (text := text if self.thought else text.lstrip())
            self._emit("progress", text)
        else:
            self.answer += (text := text if self.answer else text.lstrip())
            self._emit("text", text)
