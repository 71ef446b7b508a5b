"""A Messages API on loopback, for the real SDK. It refuses the histories that the real one refuses."""

import json
import select
import struct
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self
from zlib import crc32

Json = dict[str, Any]

USAGE = {"input_tokens": 100, "output_tokens": 50, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}
# At the default model's prices.
TURN_COST = (100 * 4 + 50 * 20 + 1000 * 0.2 + 200 * 5) / 1e6
CUT = object()
"""Among a stream's events: drop the connection here."""

_ids = count(1)


@dataclass
class Content:
    start: Json
    deltas: list[Json] = field(default_factory=list)
    stop: Json = field(default_factory=dict)


@dataclass
class Failure:
    status: int
    kind: str = "api_error"
    message: str = "Something went wrong"
    headers: dict[str, str] = field(default_factory=dict)
    more: Json = field(default_factory=dict)


class Gate:
    """Among a stream's events: go silent until opened, or until the client leaves."""

    def __init__(self, poll_seconds: float = 0.02) -> None:
        self.poll_seconds = poll_seconds
        self.reached, self.opened, self.client_left = threading.Event(), threading.Event(), threading.Event()


def pieces(string: str, size: int = 7) -> list[str]:
    return [string[start : start + size] for start in range(0, len(string), size)]


def text(words: str) -> Content:
    return Content({"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(words)])


def thinking(words: str, signature: str = "c2lnbmVk") -> Content:
    deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(words)]
    signed = {"type": "signature_delta", "signature": signature}
    return Content({"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signed])


def call(
    name: str, arguments: Json | None = None, *, raw: str | None = None, incomplete: bool = False, id: str | None = None
) -> Content:
    raw = json.dumps(arguments or {}) if raw is None else raw
    return Content(
        {"type": "tool_use", "id": id or f"toolu_{next(_ids)}", "name": name, "input": {}},
        [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(raw)],
        {"incomplete": True} if incomplete else {},
    )


def turn(*content: object, stop: str | None = None, usage: Json = USAGE, model: str = "claude-opus-5-5") -> list[Any]:
    """A whole stream's events. Anything that is not content or a string is put among them as it is."""
    content = tuple(text(each) if isinstance(each, str) else each for each in content)
    calls = any(isinstance(each, Content) and each.start["type"] == "tool_use" for each in content)
    message: Json = {"id": "msg_stub", "type": "message", "role": "assistant", "model": model, "content": []}
    events: list[Any] = [{"type": "message_start", "message": message | {"usage": USAGE | {"output_tokens": 1}}}]
    for index, each in enumerate(content):
        if not isinstance(each, Content):
            events.append(each)
            continue
        events.append({"type": "content_block_start", "index": index, "content_block": each.start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in each.deltas]
        events.append({"type": "content_block_stop", "index": index} | each.stop)
    ending = {"stop_reason": stop or ("tool_use" if calls else "end_turn")}
    return [*events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]


def results_in(request: Json) -> list[Json]:
    """The envelopes in a request's last message."""
    blocks = request["messages"][-1]["content"]
    return [json.loads(block["content"]) for block in blocks if block["type"] == "tool_result"]


def history_fault(messages: list[Json]) -> str | None:
    if not messages or messages[0]["role"] != "user":
        return "the first message must be the user's"
    asked: list[str] = []
    for message in messages:
        blocks = message["content"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            return "content must not be empty"
        if any(block["type"] == "thinking" and not block["signature"] for block in blocks):
            return "thinking must be signed"
        if "thinking" in blocks[-1]["type"] or any(block["type"] == "incomplete_thinking" for block in blocks):
            return "a message cannot end in thinking"
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if answered != asked or any(block["type"] != "tool_result" for block in blocks[: len(asked)]):
            return "each tool_use needs its tool_result at the start of the next message"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
    return "the last tool_use has no result" if asked else None


def reference_fault(request: Json) -> str | None:
    deferred = {tool["name"] for tool in request.get("tools", ()) if tool.get("defer_loading")}
    blocks = (block for message in request["messages"] for block in message["content"])
    for content in (block["content"] for block in blocks if isinstance(block.get("content"), list)):
        if not content or any(each.get("tool_name") not in deferred for each in content):
            return "a reference names a deferred tool, and has nothing beside it"
    return None


def bedrock_frame(event: Json) -> bytes:
    """The event in AWS's binary event-stream encoding."""
    if event["type"] == "error":
        headers, body = {":message-type": "exception", ":exception-type": event["error"]["type"]}, event["error"]
    else:
        headers = {":message-type": "event", ":event-type": "chunk"}
        body = {"bytes": b64encode(json.dumps(event).encode()).decode()}
    head = b"".join(
        bytes([len(k)]) + k.encode() + struct.pack(">BH", 7, len(v)) + v.encode() for k, v in headers.items()
    )
    payload = json.dumps(body).encode()
    frame = struct.pack(">II", 16 + len(head) + len(payload), len(head))
    frame += struct.pack(">I", crc32(frame)) + head + payload
    return frame + struct.pack(">I", crc32(frame))


class StubModel:
    def __init__(self) -> None:
        self.requests: list[Json] = []
        self.headers: list[dict[str, str]] = []
        self.respond: Callable[[Json], Any] = lambda request: Failure(
            400, "invalid_request_error", "The stub has no reply"
        )
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.closed = threading.Event()

    def replies(self, *replies: object) -> None:
        """One per request, in order. A reply may be a function of the request."""
        queue = list(replies)
        self.respond = lambda request: queue.pop(0) if queue else Failure(400, message="The stub has no more replies")

    def turns(self, *replies: object) -> None:
        """Chosen by the model turns in the history, so that a repeated request gets the same reply."""
        self.respond = lambda request: replies[sum(each["role"] == "assistant" for each in request["messages"])]

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    stub: StubModel

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, format: str, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        stub = self.server.stub
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        stub.headers.append({name.lower(): value for name, value in self.headers.items()} | {":path": self.path})
        stub.requests.append(request)
        fault = self._fault(request)
        reply = Failure(400, "invalid_request_error", fault) if fault else stub.respond(request)
        reply = reply(request) if callable(reply) else reply
        self.close_connection = True
        if isinstance(reply, Failure):
            self._begin(reply.status, {"content-type": "application/json"} | reply.headers)
            self._chunk(json.dumps(self._error_body(reply)))
        else:
            self._begin(200, {"content-type": "text/event-stream"})
            if not self._stream(reply):
                return
        self._chunk("")

    def _fault(self, request: Json) -> str | None:
        return history_fault(request["messages"]) or reference_fault(request)

    def _error_body(self, failure: Failure) -> Json:
        return {"type": "error", "error": {"type": failure.kind, "message": failure.message} | failure.more}

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"transfer-encoding": "chunked", "connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def _chunk(self, data: str | bytes) -> None:
        data = data.encode() if isinstance(data, str) else data
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _stream(self, events: list[Any]) -> bool:
        try:
            return all(map(self._send, events))
        except ConnectionError:
            # A quick client leaves before its gate is reached.
            for event in events:
                if isinstance(event, Gate):
                    event.client_left.set()
            return False

    def _send(self, event: Any) -> bool:
        if isinstance(event, Gate):
            return self._wait(event)
        if isinstance(event, float):
            time.sleep(event)
        elif event is not CUT and self.path.endswith("/invoke-with-response-stream"):
            self._chunk(bedrock_frame(event))
        elif event is not CUT:
            self._chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n")
        return event is not CUT

    def _wait(self, gate: Gate) -> bool:
        gate.reached.set()
        while not gate.opened.is_set():
            if select.select([self.connection], [], [], gate.poll_seconds)[0] or self.server.stub.closed.is_set():
                gate.client_left.set()
                return False
        return True
