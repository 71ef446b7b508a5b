"""The backend that works through a server's HTTP API."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx2

from assetpilot.cli.backend import Json, parse_id
from assetpilot.cli.connection import FIRST_PAUSE_SECONDS, Connection
from assetpilot.cli.remote_import import import_remotely
from assetpilot.domain.errors import AssetPilotError, Unavailable, printable
from assetpilot.domain.runs import Event
from assetpilot.importing.options import ImportOptions, Kind

# Keep-alives come every ten seconds, so this much silence is a dead connection.
STREAM_TIMEOUT = httpx2.Timeout(45, connect=10)
MAX_FRUITLESS_STREAMS = 20


class Remote:
    def __init__(self, connection: Connection) -> None:
        self._server = connection

    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None, preview: bool = False) -> Json:
        if idempotency_key is not None and not re.fullmatch(r"(?! )[ -~]{1,255}(?<! )", idempotency_key):
            raise AssetPilotError("invalid_input", "An Idempotency-Key is 1 to 255 printable ASCII characters.")
        return self._post(f"api/tools/{_segment(name)}{'?preview=true' * preview}", arguments, idempotency_key)

    def impact(self, request: Json) -> Json:
        return _data(self._post("api/impact", request))

    def create_run(self, request: Json) -> Json:
        return _data(self._post("api/agent/runs", request))

    def events(self, run_id: str, last_seen: int = 0) -> Iterator[Event]:
        fruitless, last_name = 0, ""
        while fruitless < MAX_FRUITLESS_STREAMS:
            headers = {"Accept": "text/event-stream", "Last-Event-ID": str(last_seen)}
            path = f"api/agent/runs/{run_id}/stream"
            response = self._server.send("GET", path, stream=True, headers=headers, timeout=STREAM_TIMEOUT)
            try:
                with closing(response):
                    for event in httpx2.EventSource(response):
                        last_seen, last_name, fruitless = int(event.id), event.event, 0
                        yield Event(event.event, json.loads(event.data), last_seen)
                        if event.event == "done":
                            return
                if last_name == "approval_required":
                    return
            except httpx2.RequestError:
                fruitless += 1
            time.sleep(FIRST_PAUSE_SECONDS)
        raise Unavailable(f"The stream of run {run_id} keeps breaking off.")

    def list_approvals(self) -> list[Json]:
        return self._all("api/approvals")

    def answer(self, proposal_id: str, answer: Json) -> Json:
        return _data(self._post(f"api/approvals/{parse_id(proposal_id)}", answer))

    def settle(self) -> None:
        """The server drives its runs."""

    def undo(self, run_or_change: str) -> Json:
        try:
            return _data(self._server.json("POST", f"api/agent/runs/{parse_id(run_or_change)}/undo"))
        except AssetPilotError as error:
            if error.code != "not_found":
                raise
        return _data(self._server.json("POST", f"api/changes/{parse_id(run_or_change)}/undo"))

    def list_runs(self, limit: int) -> list[Json]:
        return list(self._server.json("GET", "api/agent/runs", params={"per_page": limit})["data"])

    def list_tools(self) -> list[Json]:
        return list(self._server.json("GET", "api/tools")["data"])

    def list_memory(self) -> list[Json]:
        return self._all("api/memory")

    def delete_memory(self, memory_id: int | None) -> int:
        return int(
            _data(self._server.json("DELETE", "api/memory" if memory_id is None else f"api/memory/{memory_id}"))[
                "deleted"
            ]
        )

    def get_run(self, run_id: str) -> Json:
        return _data(self._server.json("GET", f"api/agent/runs/{run_id}"))

    def cancel_run(self, run_id: str) -> Json:
        return _data(self._server.json("POST", f"api/agent/runs/{run_id}/cancel"))

    def start_investigation(self, request: Json) -> Json:
        return _data(self._post("api/investigations", request))

    def get_investigation(self, id: str) -> Json:
        return _data(self._server.json("GET", f"api/investigations/{id}"))

    def import_file(self, data: bytes, options: ImportOptions, progress: Callable[[str], None]) -> Json:
        return import_remotely(self._server, data, options, progress)

    def export_csv(self, kind: Kind) -> Iterator[str]:
        # Read whole, so that a download that breaks off is repeated rather than half printed.
        response = self._server.send("GET", f"api/exports/{kind}")
        if not response.headers.get("content-type", "").startswith("text/csv"):
            raise self._server.stranger()
        yield response.text

    def export_records(self, kind: Kind) -> list[Json]:
        return list(self._server.json("GET", f"api/exports/{kind}", params={"format": "json"})["data"])

    def create_token(self, request: Json) -> Json:
        # A secret is not stored, so a repeat could not return it.
        return _data(self._post("api/tokens", request, repeatable=False))

    def list_tokens(self) -> list[Json]:
        return self._all("api/tokens")

    def revoke_token(self, name: str) -> Json:
        return _data(self._server.json("DELETE", f"api/tokens/{_segment(name)}", repeatable=False))

    def _all(self, path: str) -> list[Json]:
        items: list[Json] = []
        for page in count(1):
            listing = self._server.json("GET", path, params={"page": page, "per_page": 100})
            items += listing["data"]
            if page * 100 >= listing["meta"]["total"]:
                break
        return items

    def _post(self, path: str, body: Any, idempotency_key: str | None = None, repeatable: bool = True) -> Json:
        headers = {"Content-Type": "application/json", "Idempotency-Key": idempotency_key or str(uuid4())}
        # As ASCII, so that an argument that is not valid Unicode gets the server's refusal rather than a crash.
        return self._server.json("POST", path, content=json.dumps(body), headers=headers, repeatable=repeatable)


def _data(answer: Json) -> Json:
    return dict(answer["data"])


def _segment(name: str) -> str:
    if not name.strip(".") or "/" in name:  # These would lead to another route.
        raise AssetPilotError("invalid_input", f'"{printable(name)}" is not a name.')
    return quote(name, safe="", errors="replace")
