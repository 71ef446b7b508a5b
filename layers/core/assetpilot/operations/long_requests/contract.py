"""What a request declares so that it can become a job, and what that job is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.inventory.attaching.file_store import FileStore
from assetpilot.jobs.attempt import Attempt
from assetpilot.jobs.export_files import ExportFiles
from assetpilot.store.idempotency import Receipt
from assetpilot.store.jobs import long_requests, queue
from assetpilot.store.transaction import Row, Transaction


@dataclass(frozen=True)
class JobContext:
    attempt: Attempt
    caller: Caller
    clock: Clock
    files: ExportFiles
    seconds: float
    """How long the work may take."""
    attached: FileStore


class LongRequest(BaseModel, ABC):
    """Its fields are all that its job needs to know."""

    type: ClassVar[str]

    @property
    @abstractmethod
    def title(self) -> str:
        """It outlasts the request, so it quotes nothing that the caller typed."""

    @abstractmethod
    def admit(self, caller: Caller) -> None:
        """Raises for a caller whose role does not allow this."""

    @abstractmethod
    def finish(self, context: JobContext) -> Row:
        """Does the work as a job, and returns the job's result. It must be safe to repeat after a kill."""


@dataclass(frozen=True)
class JobReceipt:
    """Ends the job in its write's own transaction, so that the write is made once, and not after a cancel."""

    attempt: Attempt
    callers_own: Receipt | None = None

    def claim(self, tx: Transaction) -> Row | None:
        # Otherwise an erasure would find its subject in its own request.
        long_requests.forget(tx, self.attempt.job.id)
        return self.callers_own.claim(tx) if self.callers_own else None

    def record(self, tx: Transaction, result: Row) -> None:
        self.attempt.require_own(tx)
        if self.callers_own:
            self.callers_own.record(tx, result)
        queue.end(tx, self.attempt.job.id, "succeeded", result)
