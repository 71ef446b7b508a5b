"""The agent as the faces use it: create a run, follow it, read it, cancel it."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, Self
from uuid import UUID

from assetpilot.agent.drivers import MAX_DRIVERS, Drivers, Work, drive
from assetpilot.agent.ending import end_abandoned, end_run
from assetpilot.agent.follower import Follower
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.replay.catalog import Catalog
from assetpilot.agent.replay.player import play
from assetpilot.agent.requests import RunRequest, new_run
from assetpilot.agent.scripted.model import ScriptedModel
from assetpilot.agent.signals import Signals
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import Run, RunDetail, RunStatus, RunSummary
from assetpilot.execution.approval.decisions import Decisions
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import Registry
from assetpilot.llm.protocol import Model
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from assetpilot.store.audit import proposals
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.runs import leases, run_rows, run_views
from assetpilot.store.transaction import Transaction

log = logging.getLogger(__name__)


class Launcher(Protocol):
    """A driver outside this process, for the runs that need no caller's key."""

    def execution_of(self, run_id: UUID) -> str: ...

    def start(self, run: Run) -> None:
        """Harmless to repeat."""

    def resume(self, task_token: str) -> None:
        """Wake an execution that waits for approval. Harmless to repeat."""


class Agent:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        *,
        registry: Registry | None = None,
        models: Models | None = None,
        catalog: Catalog | None = None,
        launcher: Launcher | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.db = db
        self.settings = settings
        self.executor = executor or Executor.of(db, settings, registry)
        self.models = models or Models(settings)
        self.catalog = catalog or Catalog()
        self._launcher = launcher
        self._signals = Signals()
        self._drivers = Drivers(db, settings.agent_lease_seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._drivers.close()

    def create(
        self, caller: Caller, request: RunRequest, key: str | None = None, idempotency_key: str | None = None
    ) -> RunDetail:
        with self.db.transaction() as tx:
            end_abandoned(tx, self.executor.clock.now())
            receipt = IdempotencyKey(caller.id, idempotency_key, request.model_dump()) if idempotency_key else None
            if receipt and (stored := receipt.claim(tx)):
                run = run_rows.get(tx, UUID(stored["run_id"]))
            else:
                run = new_run(tx, request, caller, key, self.models, self.catalog, self.executor.clock)
                if self._launcher and not run.runs_in_stream:
                    run = replace(run, execution=self._launcher.execution_of(run.id))
                run_rows.insert(tx, run)
                if receipt:
                    receipt.record(tx, {"run_id": str(run.id)})
            created = run_views.run_detail(tx, run.id)
        log.info("Run created", extra={"run_id": str(run.id), "mode": run.mode, "caller": caller.name})
        if run.status == "queued" and not run.runs_in_stream:
            self._launch(run)
        return created

    def follow(
        self, caller: Caller, run_id: UUID, key: str | None = None, last_seen: int = 0, speed: float | None = None
    ) -> Follower:
        with self.db.transaction() as tx:
            end_abandoned(tx, self.executor.clock.now())
            run = _visible(tx, caller, run_id)
            # Someone else's stream must not drive the run: it would act with the owner's role.
            key = key if run.caller.id == caller.id else None
            if (
                run.credentials == "caller"
                and run.status in ("queued", "running")
                and not (key or leases.is_held(tx, run.id))
            ):
                message = "This run is on its caller's own key, which must come with the stream in x-anthropic-key."
                raise AssetPilotError("key_required", message)
        work = None if run.finished else self._work(run, key, speed)
        return Follower(self.handle(run.id), self._drivers, work, last_seen, owns=run.runs_in_stream)

    def get(self, caller: Caller, run_id: UUID) -> RunDetail:
        with self.db.transaction() as tx:
            end_abandoned(tx, self.executor.clock.now())
        with self.db.snapshot() as tx:
            return run_views.run_detail(tx, _visible(tx, caller, run_id).id)

    def list_runs(
        self,
        caller: Caller,
        limit: int,
        offset: int = 0,
        status: RunStatus | None = None,
        conversation_id: UUID | None = None,
    ) -> Bounded[RunSummary]:
        if caller.visitor:  # Only its unguessable id keeps one visitor's run from the others.
            return Bounded[RunSummary](total=0, items=[])
        owner = caller.confined_to
        with self.db.snapshot() as tx:
            return run_views.list_runs(
                tx, limit, offset, caller_id=owner, status=status, conversation_id=conversation_id
            )

    def cancel(self, caller: Caller, run_id: UUID) -> RunDetail:
        """Writes already made stay. A run that has ended is returned as it is."""
        with self.db.snapshot() as tx:
            _visible(tx, caller, run_id)
        end_run(self.handle(run_id), "cancelled")
        with self.db.snapshot() as tx:
            asked = proposals.of_run(tx, run_id, self.executor.clock.now())
        if self._launcher and asked and asked[0].task_token:
            with suppress(Unavailable):  # If this is lost, the execution still wakes by itself and looks.
                self._launcher.resume(asked[0].task_token)
        return self.get(caller, run_id)

    @property
    def decisions(self) -> Decisions:
        executor, allows_self_approval = self.executor, self.settings.agent_self_approval
        return Decisions(
            executor.db, executor.registry, executor.policy, executor.clock, allows_self_approval, self.resume
        )

    def resume(self, run: Run, task_token: str | None) -> None:
        """After an answer to its proposal."""
        self._signals.notify(run.id)
        if self._launcher and task_token:
            self._launcher.resume(task_token)
        elif not run.runs_in_stream and not run.finished:
            self._drive_here(run)

    def wait_for_drivers(self) -> None:
        self._drivers.wait()

    def resume_orphans(self) -> None:
        """Pick up the runs whose process died."""
        with self.db.transaction() as tx:
            end_abandoned(tx, self.executor.clock.now())
            orphans = run_rows.orphans(
                tx, self.settings.agent_lease_seconds, self.models.has_server_model(), MAX_DRIVERS
            )
        for run in orphans:
            self._drive_here(run)

    def handle(self, run_id: UUID) -> RunHandle:
        return RunHandle(run_id, self.executor, self.settings, self._signals)

    def server_model(self, run: Run) -> Model | None:
        """Never for a run on a caller's key."""
        if run.mode == "mock":
            return ScriptedModel()
        return self.models.on_server_credentials() if run.credentials == "server" else None

    def _launch(self, run: Run) -> None:
        if self._launcher is None:
            with suppress(Unavailable):  # The run is stored, so it will be picked up as an orphan.
                self._drive_here(run)
            return
        try:
            self._launcher.start(run)
        except AssetPilotError as error:
            end_run(self.handle(run.id), "failed", error)
            raise AssetPilotError(error.code, error.message, run_id=run.id) from None

    def _drive_here(self, run: Run) -> None:
        if work := self._work(run):
            self._drivers.start(self.handle(run.id), work)

    def _work(self, run: Run, key: str | None = None, speed: float | None = None) -> Work | None:
        if run.mode == "replay":
            if (replay := self.catalog.find(run.replay or "")) is None:
                gone = AssetPilotError("no_recording", "This run's recording no longer exists.")
                return lambda handle: end_run(handle, "failed", gone)
            return lambda handle: play(handle, replay, speed or self.settings.agent_replay_speed)
        if run.credentials == "caller":
            return (lambda handle: drive(handle, self.models.on_key(key))) if key else None
        if run.execution or (run.credentials == "server" and not self.models.has_server_model()):
            return None
        return lambda handle: drive(handle, self.server_model(run))


def _visible(tx: Transaction, caller: Caller, run_id: UUID) -> Run:
    run = run_rows.get(tx, run_id)
    if not caller.may_see(run.caller.id):
        raise run_rows.no_such_run()
    return run
