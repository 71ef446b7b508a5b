"""What a script is: a generator that yields tool calls, is sent their results, and returns the answer."""

import re
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

Data = dict[str, Any]


class Use(NamedTuple):
    note: str
    tool: str
    arguments: Data


RECALL = Use("", "", {})
"""Yield this for the `facts` that the run was given from memory."""


class ToolFailed(Exception):
    """Raised in a script at the call that failed."""

    def __init__(self, error: Data) -> None:
        super().__init__(error["message"])
        self.code: str = error["code"]
        self.details: Data = error["details"]


Steps = Generator[Use, Data, str]
Body = Callable[[re.Match[str], date], Steps]


@dataclass(frozen=True)
class Script:
    example: str
    pattern: re.Pattern[str]
    body: Body


def script(example: str, pattern: str) -> Callable[[Body], Script]:
    return lambda body: Script(example, re.compile(pattern, re.IGNORECASE), body)


def text(value: object) -> str:
    """A value from the inventory, made inert in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", " ".join(str("-" if value is None else value).split()))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *([text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def label(asset: Data) -> str:
    return text(f"{asset['name']} ({asset['tag']})" if asset.get("tag") else asset["name"])


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def rest(total: int, shown: int) -> str | None:
    return f"{total - shown:,} more are not listed." if total > shown else None
