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
from assetpilot.local.database import open_database
from assetpilot.settings import Settings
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


@contextmanager
def in_process(settings: Settings) -> Iterator[InProcess]:
    with open_database(settings) as db, Agent(db, settings) as agent:
        yield InProcess(agent)
