"""A Chat Completions API on loopback, for the real SDK. It refuses the histories that the real one refuses."""

import json
import re

from testkit.stub_model import CUT, Gate, StubModel, _Handler, pieces

USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}


def chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def fragment(name=None, arguments=None, **fields):
    function = {key: value for key, value in {"name": name, "arguments": arguments}.items() if value is not None}
    return chunk(tool_calls=[fields | {"function": function}])


def function_call(name, arguments, *, index=0, id="call_0"):
    """A call's chunks. None leaves the index or the id out."""
    raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
    place = {} if index is None else {"index": index}
    first = fragment(name, "", **place, **({"id": id} if id else {}))
    return [first, *(fragment(arguments=piece, **place) for piece in pieces(raw))]


def completion(*parts, finish="stop", usage=USAGE):
    """A whole stream. A string is text and a list is chunks. Anything else is put among them as it is."""
    chunks = [chunk(role="assistant")]
    for part in parts:
        if isinstance(part, str):
            chunks += [chunk(content=piece) for piece in pieces(part)]
        else:
            chunks += part if isinstance(part, list) else [part]
    return [*chunks, chunk(finish), *([{"choices": [], "usage": usage}] if usage else []), b"[DONE]"]


def history_fault(request):
    if request.get("tools") == []:
        return "tools must not be empty"
    if re.search(r'"max(Length|Items)": \d', json.dumps(request.get("tools"))):
        return "failed to parse grammar"
    asked, seen = [], set()
    for message in request["messages"]:
        if not isinstance(message["content"], str):
            return "content must be a string"
        if message["role"] == "tool":
            if not asked or asked.pop(0) != message["tool_call_id"]:
                return "a tool message must answer the next open call"
        elif asked:
            return "each call needs its tool message"
        for call in message.get("tool_calls", ()):
            if not call["id"] or call["id"] in seen or not isinstance(json.loads(call["function"]["arguments"]), dict):
                return "a call needs an id of its own, and an object as its arguments"
            asked.append(call["id"])
            seen.add(call["id"])
    return "the last message must be the user's or a tool's" if asked or message["role"] == "assistant" else None


class StubOpenAI(StubModel):
    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _ChatHandler
        self.loaded = []
        """What Ollama's own API lists."""
        self.settings = {"agent_provider": "openai", "openai_base_url": f"{self.url}/v1", "agent_model": "small"}


class _ChatHandler(_Handler):
    def do_GET(self):
        body = json.dumps({"models": self.server.stub.loaded}).encode()
        self.send_response(200 if self.path == "/api/ps" else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def _fault(self, request):
        return history_fault(request)

    def _error_body(self, failure):
        return {"error": {"code": failure.kind, "message": failure.message} | failure.more}

    def _send(self, event):
        if isinstance(event, Gate):
            return self._wait(event)
        if event is not CUT:
            self._chunk(b"data: %s\n\n" % (event if isinstance(event, bytes) else json.dumps(event).encode()))
        return event is not CUT
