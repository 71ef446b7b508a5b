"""Stored content for models that do not speak the Messages API. Claude may be asked to continue from it."""

import re
import secrets
from collections.abc import Container, Iterable

from assetpilot.domain.runs import Block, is_thinking
from assetpilot.llm.protocol import Call


def call_id(given: str = "", taken: Container[str] = ()) -> str:
    """Ids must be unique in a conversation. New ones have nine characters, which is all that Mistral accepts."""
    return given if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", given) and given not in taken else secrets.token_hex(5)[:9]


def content_of(text: str, calls: Iterable[Call] = ()) -> list[Block]:
    said: list[Block] = [{"type": "text", "text": text}] if text.strip() else []
    return said + [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments or {}} for c in calls]


def sendable(content: Iterable[Block]) -> list[Block]:
    """What the Messages API takes back of a turn: no thinking that is unsigned, or that nothing follows."""
    kept = [block for block in content if not is_thinking(block) or block.get("signature") or block.get("data")]
    while kept and is_thinking(kept[-1]):
        kept.pop()
    return kept


def of_type(kind: str, content: Iterable[Block]) -> list[Block]:
    return [block for block in content if block["type"] == kind]
