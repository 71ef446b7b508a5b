"""The importer function, which EventBridge calls when a file has arrived."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from assetpilot.aws.database import function_database
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.aws.uploads import UploadBucket
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import Unavailable
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.jobs.attempt import Attempt
from assetpilot.jobs.runner import Runner
from assetpilot.jobs.uploads import UPLOAD
from assetpilot.settings import load_settings
from assetpilot.store.jobs import import_jobs, queue
from assetpilot.store.transaction import Transaction

# The function's own limit, and time for Lambda to try a killed one again.
ATTEMPT_SECONDS = 900 + 180


@dataclass(frozen=True)
class _JobReceipt:
    """Stores the report in the import's own transaction, so that the status never disagrees with the inventory."""

    attempt: Attempt

    def claim(self, tx: Transaction) -> None:
        """Starting the job has claimed it."""

    def record(self, tx: Transaction, result: Json) -> None:
        self.attempt.require_own(tx)
        import_jobs.end(tx, self.attempt.job.id, report=result)


def importer_handler() -> Handler:
    settings, bucket = load_settings(), UploadBucket.from_environment()
    db = function_database(settings)

    def load(attempt: Attempt) -> Json:
        def progress(stage: str) -> None:
            with suppress(Unavailable):
                attempt.note(stage)

        job = attempt.job
        with attempt.transaction() as tx:
            queue.set_deadline(tx, job.id, ATTEMPT_SECONDS)
        caller = Caller(job.caller_id, job.caller_name, Role.OPERATOR, job.face)
        options = ImportOptions.from_json(job.payload)
        report = import_data(db, bucket.read(job.id), options, caller, settings.clock, progress, _JobReceipt(attempt))
        return report.model_dump(mode="json")

    runner = Runner(db, settings.clock, {import_jobs.TYPE: replace(UPLOAD, run=load)}, settings.agent_lease_seconds)

    def handle(event: Json, context: Any) -> None:
        job_id = UUID(event["detail"]["object"]["key"])
        runner.run(job_id)
        with db.snapshot() as tx:
            job = import_jobs.find(tx, job_id)
        # The file stays until the job has ended, for the attempt after a kill.
        if job and job["status"] == "running":
            raise Unavailable("The import has not ended, so Lambda should deliver this event again.")
        bucket.remove(job_id)

    return task(observe(), handle)
