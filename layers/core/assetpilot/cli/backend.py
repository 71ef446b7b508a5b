"""Where a command's work is done. Everything that crosses here is JSON, as the HTTP API gives it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from assetpilot.domain.runs import Event
from assetpilot.settings import load_settings

Json = dict[str, Any]


class Backend(Protocol):
    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None) -> Json: ...

    def impact(self, request: Json) -> Json: ...

    def create_run(self, request: Json) -> Json: ...

    def events(self, run_id: str) -> Iterator[Event]: ...

    def get_run(self, run_id: str) -> Json: ...

    def cancel_run(self, run_id: str) -> Json: ...


@contextmanager
def open_backend() -> Iterator[Backend]:
    from assetpilot.cli.in_process import in_process

    with in_process(load_settings()) as backend:
        yield backend
