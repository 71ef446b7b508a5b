"""Keeping a result small enough for a model's context, and saying how to get the rest."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE
from assetpilot.domain.records import Bounded
from assetpilot.tools.contract import Envelope, ToolInput

CLIPPED = "Long values are cut short here. The HTTP API gives them whole."
# Each try keeps at most so many characters of a text, and so many entries of a list or an object.
_TRIES = ((1000, 50), (200, 50), (100, 25), (60, 25), (60, 5), (30, 1))


class Paged(ToolInput):
    offset: Annotated[int, Field(ge=0, le=10**7), WHOLE] = 0


class Page(BaseModel):
    more: str | None = Field(
        None, description="Set when a list goes on: how to get the rest.", exclude_if=lambda value: value is None
    )


def more(offset: int, **lists: Bounded[Any]) -> str | None:
    sizes = {name: (len(each.items), each.total) for name, each in lists.items()}
    unfinished = {name: (shown, total) for name, (shown, total) in sizes.items() if offset + shown < total}
    if not unfinished:
        return None
    told = ", ".join(f"{shown} of {total:,} {name}" for name, (shown, total) in unfinished.items())
    return f"Shown: {told}. For more, call again with offset={offset + min(n for n, _ in unfinished.values())}."


def part_of(total: int, shown: int) -> str:
    """The total comes first, or a hasty reader reports the length of the page."""
    return f"There are {total:,} in all, and this page has only {shown}."


def compact(envelope: Envelope) -> str:
    return json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))


def size_of(envelope: Envelope) -> int:
    """As a JSON string within JSON, which is the most that any face makes of it."""
    return len(json.dumps(compact(envelope), ensure_ascii=False).encode())


def clipped(envelope: Envelope, max_bytes: int) -> Envelope:
    """The last resort, for a result that is too large even with the shortest lists."""
    result = envelope
    for characters, entries in _TRIES:
        if size_of(result) <= max_bytes:
            break
        result = _clip(envelope, characters, entries) | {"note": CLIPPED}
    return result


def _clip(value: Any, characters: int, entries: int, key: str = "") -> Any:
    if (
        isinstance(value, str)
        and len(value) > characters
        and key not in ("next_cursor", "more", "code", "change_id", "proposal_id")
    ):
        return value[:characters] + "…"
    if isinstance(value, list):
        return [_clip(each, characters, entries) for each in value[:entries]]
    if isinstance(value, dict):
        # Only `extra` has keys that users chose. Every other object must keep its shape.
        items = (
            [(name[:characters], each) for name, each in value.items()][:entries] if key == "extra" else value.items()
        )
        return {name: _clip(each, characters, entries, name) for name, each in items}
    return value
