"""A request in the form of the Chat Completions API."""

import json
import re
from collections.abc import Iterator
from typing import Any

from assetpilot.domain.runs import Block
from assetpilot.llm.blocks import of_type
from assetpilot.llm.deferred import through_use_tool
from assetpilot.llm.protocol import Message, ModelRequest, ToolSpec
from assetpilot.llm.schemas import without_bounds

# A server finds a template's markers anywhere in the prompt, so a record's text could pass for a turn of the user's.
_MARKER = re.compile(r"<(?=[|\uff5c]|/?(tool_call|tool_response|think)>)")


def chat_request(request: ModelRequest) -> dict[str, Any]:
    request = through_use_tool(request)
    messages = [{"role": "system", "content": request.system}]
    for message in request.messages:
        messages += _translate(message)
    # Some servers refuse an empty list of tools, and Ollama any list for a model that cannot call them.
    return {"messages": messages} | ({"tools": [_tool(tool) for tool in request.tools]} if request.tools else {})


def _translate(message: Message) -> Iterator[Message]:
    """Thinking is left out: only the model that signed it can read it."""
    content = message["content"]
    text = "\n\n".join(block["text"] for block in of_type("text", content))
    for result in of_type("tool_result", content):
        same_json = _MARKER.sub(r"\\u003c", result["content"])
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": same_json}
    if calls := of_type("tool_use", content):
        yield {"role": "assistant", "content": text, "tool_calls": [_call(call) for call in calls]}
    elif text:
        yield {"role": message["role"], "content": text}


def _call(block: Block) -> dict[str, Any]:
    function = {"name": block["name"], "arguments": json.dumps(block["input"], ensure_ascii=False)}
    return {"id": block["id"], "type": "function", "function": function}


def _tool(tool: ToolSpec) -> dict[str, Any]:
    # Not strict, which would make every optional argument required. The executor validates the input anyway.
    function = {"name": tool.name, "description": tool.description, "parameters": without_bounds(tool.input_schema)}
    return {"type": "function", "function": function}
