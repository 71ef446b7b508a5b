"""NUL bytes, lone surrogates, huge ids and oversized bodies, in every place that the OpenAPI document has for them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote

import httpx2

from assetpilot.api.routes import attachments, imports
from assetpilot.domain.bodies import ALERTS, METRICS, RECORDS
from soak.report import Report
from testkit.sample_requests import FILE, sound_body, sound_parameters
from testkit.serving import PATIENCE
from testkit.stub_model import Json

BAD_TEXT = {"NUL": "a\0b", "lone surrogate": "a\ud800b"}
HUGE = (2**31, 2**63, 10**40)
# Amounts and sizes are clamped or bounded on their own terms. These name a record or a place in a list.
ID_NAMES = ("id", "page", "offset", "task")
# The phase protocol hands these back unchanged, so there a NUL need only not fail.
OPAQUE = {
    ("/invocations", "body.invocation_id"),
    ("/invocations", "a key of body.input.leads"),
    ("/invocations/{id}", "path id"),
}
# A preference or a sender's own key is passed over if it is not understood, so it too need only not fail.
IGNORED = {"header prefer", "a key of body of /api/alerts"}
JSON = "application/json"

Spoilt = Iterator[tuple[str, str, Any]]
"""The kind of fault, its place, and what holds it."""


@dataclass(frozen=True)
class Request:
    method: str
    route: str
    parameters: dict[tuple[str, str], object]
    """By where each goes, and its name."""
    body: bytes | tuple[bytes, ...] | None = None
    """A tuple goes in chunks, with no length declared."""
    headers: dict[str, str] = field(default_factory=dict)

    def send(self, server: httpx2.URL) -> tuple[int, str]:
        """With the standard library, which unlike other clients sends such bytes as they are."""
        raw = {place: str(value).encode(errors="surrogatepass") for place, value in self.parameters.items()}
        path = self.route.format_map({name: quote(value) for (where, name), value in raw.items() if where == "path"})
        query = "&".join(f"{name}={quote(value)}" for (where, name), value in raw.items() if where == "query")
        headers = {name: value for (where, name), value in raw.items() if where == "header"}
        with closing(HTTPConnection(server.host, server.port, timeout=PATIENCE)) as connection:
            try:
                with suppress(BrokenPipeError):  # A refusal may come before the body's end.
                    connection.request(self.method, f"{path}?{query}", self.body, {**headers, **self.headers})
                response = connection.getresponse()
                return response.status, response.read().decode(errors="replace")
            except (OSError, HTTPException) as error:
                return 0, repr(error)


def probe(http: httpx2.Client, document: Json) -> Report:
    report, sent = Report(), Counter[str]()
    http.post("/api/channels", json=sound_body("add_channel")).raise_for_status()  # For the schedules.
    for route, operations in document["paths"].items():
        for method, operation in operations.items():
            sound = _sound_request(method.upper(), route, operation)
            for kind, place, request in _spoilt_requests(sound, operation, document):
                sent[kind] += 1
                status, answer = request.send(http.base_url)
                if kind == "NUL" and place.startswith("header") and answer.startswith("ConnectionResetError"):
                    continue  # The server hangs up on such a header with the body unread, which can lose its 400.
                is_ignored = bool(IGNORED & {place, f"{place} of {route}"})
                lowest = 200 if is_ignored or (kind == "NUL" and (route, place) in OPAQUE) else 400
                if not (status == 413 if kind == "oversized body" else lowest <= status < 500):
                    report.violations.append(f"{kind} in {place} of {sound.method} {route}: {status} {answer[:60]!r}")
            # Or the probes could all have been refused for some other fault.
            status, answer = sound.send(http.base_url)
            if not 0 < status < 500 or (status >= 400 and ("invalid_" in answer or status == 400)):
                report.violations.append(f"The sound request to {sound.method} {route} got {status} {answer[:200]}")
    report.figures = {f"Probes: {kind}": count for kind, count in sent.items()}
    return report


def _sound_request(method: str, route: str, operation: Json) -> Request:
    request = Request(method, route, sound_parameters(route, operation))
    for media_type in operation.get("requestBody", {}).get("content", ()):
        body = json.dumps(sound_body(operation["operationId"])).encode() if media_type == JSON else FILE
        request = replace(request, body=body, headers={"Content-Type": media_type})
    return request


def _spoilt_requests(sound: Request, operation: Json, document: Json) -> Spoilt:
    for each in operation.get("parameters", ()):
        for kind, place, value in _spoilt_values(each["schema"], None, each["name"], document):
            parameters = sound.parameters | {(each["in"], each["name"]): value[0] if isinstance(value, list) else value}
            yield kind, f"{each['in']} {place}", replace(sound, parameters=parameters)
    if not isinstance(sound.body, bytes):
        return
    content = operation["requestBody"]["content"]
    bulky = dict.fromkeys(("/api/imports", "/api/imports/outline"), imports.FILE)
    bulky |= {"/api/alerts": ALERTS, "/api/investigations": METRICS, "/api/attachments": attachments.FILE}
    too_long = bulky.get(sound.route, RECORDS).max_bytes + 1
    yield (
        "oversized body",
        "the declared length",
        replace(sound, headers=sound.headers | {"Content-Length": str(too_long)}),
    )
    yield "oversized body", "chunks", replace(sound, body=(sound.body, *[b" " * 10**5] * (too_long // 10**5)))
    if JSON in content:
        for kind, place, value in _spoilt_values(content[JSON]["schema"], json.loads(sound.body), "body", document):
            yield kind, place, replace(sound, body=json.dumps(value).encode())


def _spoilt_values(schema: Json, sound: Any, place: str, document: Json) -> Spoilt:
    """The sound value with one part spoilt, for each part that the schema has."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    # The sound value is of the first alternative.
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        yield from _spoilt_values(alternatives[0], sound, place, document)
    elif schema.get("type") == "string":
        yield from ((kind, place, text) for kind, text in BAD_TEXT.items())
    elif schema.get("type") == "integer" and place.endswith(ID_NAMES):
        yield from (("huge id", place, number) for number in HUGE)
    elif schema.get("type") == "array":
        for kind, within, value in _spoilt_values(schema["items"], None, place, document):
            yield kind, within, [value, *(sound or ())]
    elif schema.get("type") == "object":
        sound, parts = sound or {}, schema.get("properties", {})
        if isinstance(free := schema.get("additionalProperties"), dict):
            parts = parts | {"any": free}
        yield from ((kind, f"a key of {place}", sound | {text: "x"}) for kind, text in BAD_TEXT.items())
        for name, part in parts.items():
            for kind, within, value in _spoilt_values(part, sound.get(name), f"{place}.{name}", document):
                yield kind, within, sound | {name: value}
