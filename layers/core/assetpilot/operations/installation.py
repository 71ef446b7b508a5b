"""The parts of one installation, put together once for each process."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.importing.live.vault import FileVault, Vault
from assetpilot.inventory.attaching.file_store import FileStore
from assetpilot.inventory.attaching.folder import FileFolder
from assetpilot.jobs.export_files import ExportFiles, ExportFolder
from assetpilot.jobs.finisher import Finisher
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from assetpilot.store.database import Database

if TYPE_CHECKING:
    from assetpilot.investigation.service import Investigations, Launch


@dataclass(frozen=True)
class Installation:
    db: Database
    settings: Settings
    executor: Executor
    models: Models
    agent: Agent
    launch_job: "Launch | None" = None
    own_vault: Vault | None = None
    finisher: Finisher | None = None
    own_files: FileStore | None = None

    def __post_init__(self) -> None:
        self.executor.investigator.awaited = lambda *asked: self.investigations.awaited(*asked)

    @classmethod
    def of(
        cls,
        db: Database,
        settings: Settings,
        models: Models,
        vault: Vault | None = None,
        finisher: Finisher | None = None,
        files: FileStore | None = None,
        **for_agent: Any,
    ) -> Self:
        executor = Executor.of(db, settings)
        agent = Agent(db, settings, models=models, executor=executor, **for_agent)
        return cls(db, settings, executor, models, agent, own_vault=vault, finisher=finisher, own_files=files)

    @classmethod
    def around(cls, given: "Agent | Installation", launch_job: "Launch | None" = None) -> "Installation":
        """For a program that has made its own agent."""
        if isinstance(given, Installation):
            return replace(given, launch_job=launch_job)
        return cls(given.db, given.settings, given.executor, given.models, given, launch_job)

    def as_seen_by(self, caller: Caller) -> Self:
        """For an employee, `db` has only their own records. The executor and the agent see to their own reads."""
        if not caller.is_employee:
            return self
        seen = copy(self)
        object.__setattr__(seen, "db", self.db.confined_to(caller))
        return seen

    @property
    def vault(self) -> Vault:
        return self.own_vault or FileVault(self.settings.home / "secrets")

    @property
    def export_files(self) -> ExportFiles:
        return self.finisher.files if self.finisher else ExportFolder(self.settings)

    @property
    def attached_files(self) -> FileStore:
        return self.own_files or FileFolder(self.executor.db, self.settings.home)

    @property
    def clock(self) -> Clock:
        return self.executor.clock

    @cached_property
    def investigations(self) -> "Investigations":
        # Most commands never need it, and it is slow to import.
        from assetpilot.investigation.service import Investigations

        return Investigations(self.db, self.settings, self.models, self.launch_job)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.agent.__exit__(*details)
