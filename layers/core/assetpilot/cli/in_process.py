"""The backend that works on the database directly."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from uuid import UUID

from assetpilot.agent import approvals
from assetpilot.agent.requests import RunRequest
from assetpilot.agent.service import Agent
from assetpilot.agent.undo import undo_change, undo_run
from assetpilot.cli.backend import Json, parse_id
from assetpilot.cli.common import terminal_caller
from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.runs import Event
from assetpilot.importing import exporter
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.local.database import open_database
from assetpilot.settings import Settings
from assetpilot.store import memories, tokens
from assetpilot.tools.impact_request import ImpactRequest

if TYPE_CHECKING:
    from assetpilot.investigation.service import Investigations


class InProcess:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._caller = terminal_caller()

    def call_tool(self, name: str, arguments: Any, idempotency_key: str | None, preview: bool = False) -> Json:
        return self._agent.executor.call(name, arguments, self._caller, idempotency_key, preview=preview)

    def impact(self, request: Json) -> Json:
        return validated(ImpactRequest, request).answer(self._agent.db).model_dump(mode="json")

    def create_run(self, request: Json) -> Json:
        return self._agent.create(self._caller, validated(RunRequest, request)).model_dump(mode="json")

    def events(self, run_id: str, last_seen: int = 0) -> Iterator[Event]:
        return iter(self._agent.follow(self._caller, UUID(run_id), last_seen=last_seen))

    def list_approvals(self) -> list[Json]:
        pending = approvals.list_proposals(self._agent, self._caller, "pending", MAX_ID)
        return [proposal.model_dump(mode="json") for proposal in pending.items]

    def answer(self, proposal_id: str, answer: Json) -> Json:
        given = validated(approvals.Answer, answer)
        return approvals.answer(self._agent, self._caller, parse_id(proposal_id), given).model_dump(mode="json")

    def settle(self) -> None:
        self._agent.wait_for_drivers()

    def undo(self, run_or_change: str) -> Json:
        try:
            undone = undo_run(self._agent, self._caller, parse_id(run_or_change))
        except AssetPilotError as error:
            if error.code != "not_found":
                raise
            undone = undo_change(self._agent, self._caller, parse_id(run_or_change))
        return undone.model_dump(mode="json")

    def list_runs(self, limit: int) -> list[Json]:
        return [run.model_dump(mode="json") for run in self._agent.list_runs(self._caller, limit).items]

    def list_tools(self) -> list[Json]:
        offered = self._agent.executor.registry.offered_to(self._caller)
        return [{"name": tool.name, "title": tool.title, "effect": tool.effect.value} for tool in offered]

    def list_memory(self) -> list[Json]:
        with self._agent.db.snapshot() as tx:
            return [
                each.model_dump(mode="json") for each in memories.list_memories(tx, self._caller.id, None, MAX_ID).items
            ]

    def delete_memory(self, memory_id: int | None) -> int:
        with self._agent.db.transaction() as tx:
            return len(memories.forget(tx, self._caller.id, memory_id=memory_id))

    def get_run(self, run_id: str) -> Json:
        return self._agent.get(self._caller, UUID(run_id)).model_dump(mode="json")

    def cancel_run(self, run_id: str) -> Json:
        return self._agent.cancel(self._caller, UUID(run_id)).model_dump(mode="json")

    def start_investigation(self, request: Json) -> Json:
        from assetpilot.investigation.service import InvestigationRequest

        return self._investigations.create(self._caller, validated(InvestigationRequest, request)).model_dump(
            mode="json"
        )

    def get_investigation(self, id: str) -> Json:
        return self._investigations.get(self._caller, UUID(id)).model_dump(mode="json")

    @cached_property
    def _investigations(self) -> "Investigations":
        from assetpilot.investigation.service import Investigations

        return Investigations(self._agent.db, self._agent.settings, self._agent.models)

    def import_file(self, data: bytes, options: ImportOptions, progress: Callable[[str], None]) -> Json:
        from assetpilot.importing.importer import import_data

        clock = self._agent.settings.clock
        return import_data(self._agent.db, data, options, self._caller, clock, progress).model_dump(mode="json")

    def export_csv(self, kind: Kind) -> Iterator[str]:
        return exporter.export_csv(self._agent.db, kind)

    def export_records(self, kind: Kind) -> Iterable[Json]:
        return exporter.export_records(self._agent.db, kind)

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
