"""A line after each result, since a small model otherwise copies the result out, and reports its own slips."""

import json
from collections.abc import Container, Sequence

from assetpilot.domain.runs import Block
from assetpilot.llm.blocks import of_type
from assetpilot.llm.protocol import Message

GO_ON = "[Answer the user in plain sentences, or call the next tool that the request needs.]"
TRY_AGAIN = "[That mistake was yours, not the user's. Call one of your tools again now, with no text.]"


def with_cues(messages: Sequence[Message], reading_tools: Container[str]) -> list[Message]:
    """Each cue follows from what came before it, so the server's cache of the conversation stays good."""
    cued: list[Message] = []
    names: dict[str, str] = {}
    has_slipped = False
    for message in messages:
        names |= {call["id"]: call["name"] for call in of_type("tool_use", message["content"])}
        last = message["content"][-1]
        if last["type"] != "tool_result" or not isinstance(last["content"], str):  # Claude allows nothing after a load.
            cued.append(message)
            has_slipped &= message["role"] != "user"
            continue
        slipped = _is_slip(last, names.get(last["tool_use_id"], "") in reading_tools)
        cue = TRY_AGAIN if slipped and not has_slipped else GO_ON
        has_slipped |= slipped
        cued.append(message | {"content": [*message["content"], {"type": "text", "text": cue}]})
    return cued


def _is_slip(result: Block, only_reads: bool) -> bool:
    """A write's bad input may be the user's own, and must not be bent until it passes."""
    if not result["is_error"]:
        return False
    code = json.loads(result["content"]).get("error", {}).get("code")
    return code in ("INVALID_JSON", "unknown_tool") or (code == "invalid_input" and only_reads)
