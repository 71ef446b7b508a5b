"""The real server on loopback, in a thread or in a process of its own, and a reader for its streams."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx2
from starlette.types import ASGIApp

from assetpilot.domain.runs import Event
from assetpilot.local.server import http_server, listen

PATIENCE = 30

T = TypeVar("T")


def eventually(check: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "The condition never came true"
        time.sleep(0.02)
    return result


def client_for(url: str, **options: Any) -> httpx2.Client:
    return httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=False, **options)


@contextmanager
def serving(app: ASGIApp) -> Iterator[httpx2.Client]:
    """Yields a client."""
    with listen("127.0.0.1", 0) as listener:
        server = http_server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with client_for(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def server_process(
    log_path: Path, *arguments: str, **variables: str
) -> Iterator[tuple[subprocess.Popen[bytes], httpx2.Client]]:
    """Runs `assetpilot serve`, and yields the process and a client."""
    command = [sys.executable, "-m", "assetpilot", "serve", "--port", "0", *arguments]
    with log_path.open("w") as log:
        process = subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log)
    try:
        eventually(lambda: process.poll() is not None or "serving on" in log_path.read_text())
        assert process.poll() is None, log_path.read_text()
        with client_for(re.findall(r"serving on (\S+)", log_path.read_text())[0]) as client:
            yield process, client
    finally:
        process.terminate()
        process.wait(PATIENCE)


def events_in(response: httpx2.Response) -> Iterator[Event]:
    fields: dict[str, str] = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "event" in fields:
            yield Event(fields["event"], json.loads(fields["data"]), int(fields["id"]))
            fields = {}


def stream(client: httpx2.Client, run: dict[str, Any], **options: Any) -> list[Event]:
    with client.stream("GET", run["stream_url"], **options) as response:
        assert response.status_code == 200, response.read()
        return list(events_in(response))


def create_run(client: httpx2.Client, prompt: str, headers: dict[str, str] | None = None, **fields: Any) -> Any:
    response = client.post("/api/agent/runs", json={"prompt": prompt, **fields}, headers=headers)
    assert response.status_code == 201, response.text
    return response.json()["data"]


def named(events: Iterable[Event], name: str) -> list[dict[str, Any]]:
    return [event.data for event in events if event.name == name]


def shown_text(events: Iterable[Event]) -> str:
    """What a client shows in the end."""
    by_step: dict[int, str] = {}
    for name, data, _ in events:
        if name == "text":
            by_step[data["step"]] = by_step.get(data["step"], "") + data["delta"]
        elif name == "step_reset":
            by_step.pop(data["step"], None)
    return "".join(by_step.values())
