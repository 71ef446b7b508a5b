"""The backend that works on the database directly."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from assetpilot.agent.requests import RunRequest
from assetpilot.agent.service import Agent
from assetpilot.cli.backend import Json
from assetpilot.cli.common import terminal_caller
from assetpilot.domain.errors import validated
from assetpilot.domain.runs import Event
from assetpilot.importing import exporter
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.local.database import open_database
from assetpilot.settings import Settings
from assetpilot.store import tokens
from assetpilot.tools.impact_request import ImpactRequest


class InProcess:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._caller = terminal_caller()

    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None) -> Json:
        return self._agent.executor.call(name, arguments, self._caller, idempotency_key)

    def impact(self, request: Json) -> Json:
        return validated(ImpactRequest, request).answer(self._agent.db).model_dump(mode="json")

    def create_run(self, request: Json) -> Json:
        return self._agent.create(self._caller, validated(RunRequest, request)).model_dump(mode="json")

    def events(self, run_id: str) -> Iterator[Event]:
        return iter(self._agent.follow(self._caller, UUID(run_id)))

    def get_run(self, run_id: str) -> Json:
        return self._agent.get(self._caller, UUID(run_id)).model_dump(mode="json")

    def cancel_run(self, run_id: str) -> Json:
        return self._agent.cancel(self._caller, UUID(run_id)).model_dump(mode="json")

    def import_file(self, data: bytes, options: ImportOptions) -> Json:
        from assetpilot.importing.importer import import_data

        clock = self._agent.settings.clock
        return import_data(self._agent.db, data, options, self._caller, clock).model_dump(mode="json")

    def export_csv(self, kind: Kind) -> Iterator[str]:
        return exporter.export_csv(self._agent.db, kind)

    def export_records(self, kind: Kind) -> list[Json]:
        return list(exporter.export_records(self._agent.db, kind))

    def create_token(self, request: Json) -> Json:
        with self._agent.db.transaction() as tx:
            return tokens.create(tx, validated(tokens.TokenRequest, request), self._caller).model_dump(mode="json")

    def list_tokens(self) -> list[Json]:
        with self._agent.db.snapshot() as tx:
            return [token.model_dump(mode="json") for token in tokens.list_tokens(tx).items]

    def revoke_token(self, name: str) -> Json:
        with self._agent.db.transaction() as tx:
            return tokens.revoke(tx, name).model_dump(mode="json")


@contextmanager
def in_process(settings: Settings) -> Iterator[InProcess]:
    with open_database(settings) as db, Agent(db, settings) as agent:
        yield InProcess(agent)
