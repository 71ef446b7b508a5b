"""Where a command's work is done. Everything that crosses here is JSON, as the HTTP API gives it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Protocol
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.runs import Event
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.settings import load_settings

Json = dict[str, Any]


class Backend(Protocol):
    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None, preview: bool = False) -> Json: ...

    def impact(self, request: Json) -> Json: ...

    def create_run(self, request: Json) -> Json: ...

    def events(self, run_id: str, last_seen: int = 0) -> Iterator[Event]:
        """Until the run ends, or waits for approval."""

    def list_approvals(self) -> list[Json]: ...

    def answer(self, proposal_id: str, answer: Json) -> Json: ...

    def settle(self) -> None:
        """Wait for any run that depends on this process."""

    def undo(self, run_or_change: str) -> Json: ...

    def list_runs(self, limit: int) -> list[Json]: ...

    def list_tools(self) -> list[Json]: ...

    def list_memory(self) -> list[Json]: ...

    def delete_memory(self, memory_id: int | None) -> int:
        """One, or all of them. Returns how many."""

    def get_run(self, run_id: str) -> Json: ...

    def cancel_run(self, run_id: str) -> Json: ...

    def start_investigation(self, request: Json) -> Json: ...

    def get_investigation(self, id: str) -> Json: ...

    def import_file(self, data: bytes, options: ImportOptions, progress: Callable[[str], None]) -> Json: ...

    def export_csv(self, kind: Kind) -> Iterator[str]:
        """In pieces that each end with a line."""

    def export_records(self, kind: Kind) -> Iterable[Json]: ...

    def create_token(self, request: Json) -> Json: ...

    def list_tokens(self) -> list[Json]: ...

    def revoke_token(self, name: str) -> Json: ...


@contextmanager
def open_backend() -> Iterator[Backend]:
    settings = load_settings()
    if settings.assetpilot_url:
        from assetpilot.cli.connection import Connection
        from assetpilot.cli.remote import Remote

        with closing(Connection(settings.assetpilot_url, settings.assetpilot_token)) as connection:
            yield Remote(connection)
    else:
        from assetpilot.cli.in_process import in_process

        with in_process(settings) as backend:
            yield backend


def parse_id(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise AssetPilotError("invalid_input", f'"{printable(text)}" is not an id.') from None
