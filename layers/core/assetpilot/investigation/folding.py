"""Many log lines as a few templates with counts."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

LONGEST_LINE = 500
# A place in a line that has more different words than this is a variable.
MOST_WORDS = 10
ANY = "<*>"
ERROR_WORDS = ("error", "fatal", "critical", "panic", "exception", "traceback", "fail", "refused", "timeout")

_VARIABLE = re.compile(r"(?<![\w.:/@+-])[\w.:/@+-]*\d[\w.:/@+-]*")
_WORDS = re.compile(r"[^\s,]+")
_ERROR = re.compile("|".join(ERROR_WORDS), re.IGNORECASE)
_CALM_LEVEL = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|(?i:level\W{1,4}(?:info|debug|trace))")
_GRAVE_LEVEL = re.compile(r"\b(?:ERROR|FATAL|CRITICAL|PANIC)\b")


class Line(NamedTuple):
    id: str
    at: datetime
    text: str


@dataclass
class Template:
    first: Line
    last_at: datetime
    is_error: bool
    count: int = 1
    words: tuple[str, ...] = ()

    def absorb(self, first: Line, last_at: datetime, count: int) -> None:
        self.first = first if first.at < self.first.at else self.first
        self.last_at = max(self.last_at, last_at)
        self.count += count


class Folder:
    def __init__(self) -> None:
        self._templates: dict[tuple[bool, str], Template] = {}

    def add(self, line: Line) -> None:
        text = line.text[:LONGEST_LINE]
        key = (is_error(text), _VARIABLE.sub(ANY, text))
        if known := self._templates.get(key):
            known.absorb(line._replace(text=text), line.at, 1)
        else:
            words = tuple(_WORDS.findall(key[1]))
            self._templates[key] = Template(line._replace(text=text), line.at, key[0], words=words)

    def templates(self) -> list[Template]:
        """Numbers were masked on the way in. Names and other words that vary show only among many lines."""
        alike = defaultdict(list)
        for template in self._templates.values():
            alike[template.is_error, len(template.words)].append(template)
        merged: dict[tuple[bool, tuple[str, ...]], Template] = {}
        for (error, length), group in alike.items():
            columns = zip(*(template.words for template in group), strict=True)
            varying = {place for place, column in enumerate(columns) if len(set(column)) > MOST_WORDS}
            # If most places vary, these are different messages that happen to be as long.
            varying = varying if len(varying) * 2 <= length else set()
            for template in group:
                words = tuple(ANY if place in varying else word for place, word in enumerate(template.words))
                if known := merged.get((error, words)):
                    known.absorb(template.first, template.last_at, template.count)
                else:
                    merged[error, words] = replace(template, words=words)
        return list(merged.values())


def is_error(text: str) -> bool:
    return bool(_ERROR.search(text) and (_GRAVE_LEVEL.search(text) or not _CALM_LEVEL.search(text)))


def most_telling(templates: list[Template], limit: int) -> list[Template]:
    """Errors before the rest, and of each the commonest and the rarest in turn, so that neither hides the other."""
    chosen: list[Template] = []
    for errors in (True, False):
        ranked = sorted((each for each in templates if each.is_error == errors), key=lambda t: (-t.count, t.first.at))
        room = min(limit - len(chosen), len(ranked))
        chosen += ranked[: (room + 1) // 2] + ranked[len(ranked) - room // 2 :]
    return chosen
