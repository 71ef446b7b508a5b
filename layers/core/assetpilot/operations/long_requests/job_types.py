"""The types of job that finish long requests."""

from collections.abc import Callable
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.jobs import QueuedJob
from assetpilot.inventory.attaching.file_store import FileStore
from assetpilot.inventory.attaching.folder import FileFolder
from assetpilot.inventory.writing import LOAD_SECONDS
from assetpilot.jobs.attempt import Attempt, JobType
from assetpilot.jobs.export_files import ExportFiles
from assetpilot.jobs.runner import Runner
from assetpilot.operations.long_requests.contract import JobContext, LongRequest
from assetpilot.operations.long_requests.erasing import LongErasure
from assetpilot.operations.long_requests.exporting import LongExport
from assetpilot.operations.long_requests.undoing import LongUndo
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.jobs import long_requests
from assetpilot.store.transaction import Row, Transaction

_BY_TYPE: dict[str, type[LongRequest]] = {each.type: each for each in (LongUndo, LongExport, LongErasure)}


def job_types(
    clock: Clock, files: Callable[[], ExportFiles], attached: FileStore, seconds: float = LOAD_SECONDS
) -> dict[str, JobType]:
    """`files` is called only for a job that is run, since a process that only lists jobs may have no place for any."""

    def run(attempt: Attempt) -> Row:
        # Nothing is taken from the job's own row, which more roles can write.
        with attempt.transaction() as tx:
            stored = long_requests.find(tx, attempt.job.id)
        if stored is None:
            raise _not_kept()
        request = _BY_TYPE[stored.type].model_validate(stored.request)
        return request.finish(JobContext(attempt, stored.caller, clock, files(), seconds, attached))

    return dict.fromkeys(_BY_TYPE, JobType(run, abandoned=_abandoned, again=_refuse))


def runner_for(
    db: Database,
    settings: Settings,
    files: ExportFiles,
    seconds: float = LOAD_SECONDS,
    attached: FileStore | None = None,
) -> Runner:
    """One that runs these jobs and no others."""
    types = job_types(settings.clock, lambda: files, attached or FileFolder(db, settings.home), seconds)
    return Runner(db, settings.clock, types, settings.agent_lease_seconds)


def _abandoned(job: QueuedJob) -> AssetPilotError:
    cause = "was interrupted" if job.attempts else "was never started"
    return AssetPilotError("interrupted", f"Nothing was changed: the {job.type} {cause}. Ask for it again.")


def _refuse(tx: Transaction, job: QueuedJob, caller: Caller) -> UUID:
    raise _not_kept()


def _not_kept() -> AssetPilotError:
    return AssetPilotError("conflict", "This job cannot be retried. Ask for the undo, export or erasure again.")
