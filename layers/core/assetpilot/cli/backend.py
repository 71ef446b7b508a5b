"""What commands ask for, as requests to the API."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from itertools import count
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError, Unavailable, printable
from assetpilot.domain.runs import Event
from assetpilot.importing.options import ImportOptions

if TYPE_CHECKING:
    from assetpilot.cli.connection import Connection

# Keep-alives come every ten seconds, so this much silence is a dead connection.
STREAM_SILENCE_SECONDS = 45
REOPEN_PAUSE_SECONDS = 0.25
MAX_FRUITLESS_STREAMS = 20

Json = dict[str, Any]


class Backend:
    def __init__(self, connection: "Connection") -> None:
        self.connection = connection

    def request(self, method: str, path: str, fields: Json | None = None, *, repeatable: bool = True) -> Json:
        """The whole answer. `fields` is the body of a POST, and else the query."""
        if method == "POST" and fields is not None:
            return self._post(path, fields, repeatable=repeatable)
        return self.connection.json(method, f"api{path}", params=fields, repeatable=repeatable)

    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None, preview: bool = False) -> Json:
        """The tool's envelope. Raises the tool's error."""
        if idempotency_key is not None and not re.fullmatch(r"(?! )[ -~]{1,255}(?<! )", idempotency_key):
            raise AssetPilotError("invalid_input", "An Idempotency-Key is 1 to 255 printable ASCII characters.")
        query = "?preview=true" if preview else ""
        return self._post(f"/tools/{segment(name)}{query}", arguments, idempotency_key)

    def events(self, run_id: str, last_seen: int = 0) -> Iterator[Event]:
        """Until the run ends, or waits for approval."""
        import httpx2  # It would slow the commands that send nothing.

        path, timeout = f"api/agent/runs/{run_id}/stream", httpx2.Timeout(STREAM_SILENCE_SECONDS, connect=10)
        fruitless, last_name = 0, ""
        while fruitless < MAX_FRUITLESS_STREAMS:
            headers = {"Accept": "text/event-stream", "Last-Event-ID": str(last_seen)}
            response = self.connection.send("GET", path, stream=True, headers=headers, timeout=timeout)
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
            time.sleep(REOPEN_PAUSE_SECONDS)
        raise Unavailable(f"The stream of run {run_id} keeps breaking off.")

    def import_file(self, data: bytes, options: ImportOptions, progress: Callable[[str], None]) -> Json:
        from assetpilot.cli.uploading import send_file  # It would slow the commands that send nothing.

        return send_file(self.connection, data, options, progress)

    def export_file(self, kind: str, query: dict[str, str], file: IO[bytes]) -> None:
        """`query` is that of the route."""
        from assetpilot.cli import long_requests  # It would slow the commands that send nothing.

        media_type = {"csv": "text/csv", "labels": "text/html"}.get(query["format"], "application/")
        long_requests.download(self.connection, f"api/exports/{kind}", query, media_type, file)

    def calendar(self) -> bytes:
        feed = BytesIO()
        self.connection.download("api/calendar.ics", {}, "text/calendar", feed)
        return feed.getvalue()

    def tool_data(self, name: str, arguments: Json) -> Json:
        """Raises the tool's error. None is for what was left out."""
        given = {key: value for key, value in arguments.items() if value is not None}
        return dict(self.call_tool(name, given, None)["data"])

    def impact(self, request: Json) -> Json:
        return self.one("POST", "/impact", request)

    def create_run(self, request: Json) -> Json:
        return self.one("POST", "/agent/runs", request)

    def list_runs(self, limit: int) -> list[Json]:
        return list(self.request("GET", "/agent/runs", {"per_page": limit})["data"])

    def get_run(self, run_id: str) -> Json:
        return self.one("GET", f"/agent/runs/{run_id}")

    def cancel_run(self, run_id: str) -> Json:
        return self.one("POST", f"/agent/runs/{run_id}/cancel")

    def list_approvals(self) -> list[Json]:
        return self.every("/approvals")

    def answer(self, proposal_id: str, answer: Json) -> Json:
        return self.one("POST", f"/approvals/{parse_id(proposal_id)}", answer)

    def undo(self, run_or_change: str) -> Json:
        try:
            return self._post_long(f"/agent/runs/{parse_id(run_or_change)}/undo")
        except AssetPilotError as error:
            if error.code != "not_found" or "job_id" in error.details:
                raise
        return self._post_long(f"/changes/{parse_id(run_or_change)}/undo")

    def erase(self, request: Json) -> Json:
        return self._post_long("/erasures", content=json.dumps(request))

    def list_tools(self) -> list[Json]:
        return list(self.request("GET", "/tools")["data"])

    def list_memory(self) -> list[Json]:
        return self.every("/memory")

    def delete_memory(self, memory_id: int | None) -> int:
        """One, or all of them. Returns how many."""
        return int(self.one("DELETE", "/memory" if memory_id is None else f"/memory/{memory_id}")["deleted"])

    def start_investigation(self, request: Json) -> Json:
        return self.one("POST", "/investigations", request)

    def get_investigation(self, id: str) -> Json:
        return self.one("GET", f"/investigations/{id}")

    def create_token(self, request: Json) -> Json:
        # A secret is not stored, so a repeat could not return it.
        return self.one("POST", "/tokens", request, repeatable=False)

    def list_tokens(self) -> list[Json]:
        return self.every("/tokens")

    def revoke_token(self, name: str) -> Json:
        return self.one("DELETE", f"/tokens/{segment(name)}", repeatable=False)

    def one(self, method: str, path: str, fields: Json | None = None, *, repeatable: bool = True) -> Json:
        return dict(self.request(method, path, fields, repeatable=repeatable)["data"])

    def every(self, path: str, query: Json | None = None) -> list[Json]:
        items: list[Json] = []
        for page in count(1):
            listing = self.request("GET", path, {**(query or {}), "page": page, "per_page": 100})
            items += listing["data"]
            if page * 100 >= listing["meta"]["total"]:
                break
        return items

    def _post(self, path: str, body: Any, idempotency_key: str | None = None, repeatable: bool = True) -> Json:
        headers = {"Content-Type": "application/json"}
        if idempotency_key:
            headers["Idempotency-Key"] = idempotency_key
        # The body is ASCII, so that an argument that is not valid Unicode gets the API's refusal rather than a crash.
        content = json.dumps(body)
        return self.connection.json("POST", f"api{path}", content=content, headers=headers, repeatable=repeatable)

    def _post_long(self, path: str, **parts: Any) -> Json:
        from assetpilot.cli import long_requests  # It would slow the commands that send nothing.

        return long_requests.post(self.connection, f"api{path}", **parts)


def segment(name: str) -> str:
    if not name.strip(".") or "/" in name:  # These would lead to another route.
        raise AssetPilotError("invalid_input", f'"{printable(name)}" is not a name.')
    return quote(name, safe="", errors="replace")


def parse_id(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise AssetPilotError("invalid_input", f'"{printable(text)}" is not an id.') from None
