"""The clients of the contended soak, and what they were told."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

import httpx2

from testkit.installation import Installation
from testkit.random_writes import Json

PAUSE_SECONDS = 0.2
LIST_SECONDS = 1

Result = TypeVar("Result")


class Crowd:
    """Each client repeats every request under its key until it is answered."""

    def __init__(self, site: Installation, http: httpx2.Client, deadline: float) -> None:
        self._site, self._http, self._deadline = site, http, deadline
        self._lists: dict[str, tuple[float, list[int]]] = {}
        self.confirmed: list[str] = []
        """The ids of the changes that clients were told of."""
        self.setting_up = 0
        """How many of those made the estate. They are not undone."""
        self.imports: dict[str, str | None] = {}
        """For the mark of each file, the change that its client was told of, or None if it was refused."""
        self.erased: list[str] = []
        """Of each erased person, a word that was in their name, email and username, and is nobody else's."""
        self.happened: list[str] = []
        self.faults: list[str] = []

    def day(self, ahead: int = 0) -> str:
        return (self._site.now.date() + timedelta(days=ahead)).isoformat()

    def send(self, path: str, body: Json | bytes | None = None, key: str = "") -> httpx2.Response:
        method, headers = "GET" if body is None else "POST", {"Idempotency-Key": key} if key else {}
        file, json = (body, None) if isinstance(body, bytes) else (None, body)
        if file:
            headers["Content-Type"] = "application/octet-stream"
        while time.monotonic() < self._deadline and not self._site.abandoned.is_set():
            with suppress(httpx2.TransportError):
                if self._site.up.wait(PAUSE_SECONDS):
                    url = f"{self._site.url}/api{path}"
                    answer = self._http.request(method, url, content=file, json=json, headers=headers)
                    if answer.status_code != 503:
                        if answer.is_server_error:
                            self.faults.append(f"{path} was answered with {answer.text}")
                        return answer
            time.sleep(PAUSE_SECONDS)
        raise TimeoutError("A request was never answered")

    def call(self, tool: str, given: Json, key: str, what: str = "writes") -> Json:
        """The tool's result, which is empty if it refused."""
        result: Json = self.send(f"/tools/{tool}", given, key).json().get("data", {})
        if change := result.get("change_id"):
            self.confirmed.append(change)
        self.happened.append(f"{what} {'made' if change else 'refused'}")
        return result

    def latest(self, kind: str) -> list[int]:
        """The ids of the newest records, as a page that was loaded a moment ago would show them."""
        listed_at, ids = self._lists.get(kind, (0, []))
        if time.monotonic() > listed_at + LIST_SECONDS:
            self._lists[kind] = (time.monotonic(), ids)
            ids = [each["id"] for each in self.send(f"/{kind}?sort=-id&per_page=5").json()["data"]]
            self._lists[kind] = (time.monotonic(), ids)
        return ids


def at_once(*steps: Callable[[], Result]) -> list[Result]:
    with ThreadPoolExecutor(len(steps)) as clients:
        return list(clients.map(lambda step: step(), steps))
