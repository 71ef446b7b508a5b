"""The importer function, which EventBridge calls when a file has arrived."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from assetpilot.aws.database import function_database
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.aws.uploads import UploadBucket
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.settings import load_settings
from assetpilot.store import import_jobs
from assetpilot.store.transaction import Transaction

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _JobReceipt:
    """Stores the report in the import's own transaction, so that the status never disagrees with the inventory."""

    job_id: UUID

    def claim(self, tx: Transaction) -> None:
        """Starting the job has claimed it."""

    def record(self, tx: Transaction, result: Json) -> None:
        import_jobs.end(tx, self.job_id, report=result)


def importer_handler() -> Handler:
    settings, bucket = load_settings(), UploadBucket()
    db = function_database(settings)

    def load(event: Json, context: Any) -> None:
        job_id = UUID(event["detail"]["object"]["key"])
        with db.transaction() as tx:
            job = import_jobs.start(tx, job_id, timedelta(milliseconds=context.get_remaining_time_in_millis() + 30_000))
        if job is None:
            return

        def progress(stage: str) -> None:
            with suppress(Unavailable), db.transaction() as tx:
                import_jobs.note_progress(tx, job_id, stage)

        caller = Caller(job["caller_id"], job["caller_name"], Role.OPERATOR, job["face"])
        options = ImportOptions(**job["options"] | {"mapping": tuple(job["options"]["mapping"])})
        try:
            report = import_data(
                db, bucket.take(job_id), options, caller, settings.clock, progress, _JobReceipt(job_id)
            )
            outcome = {"report": report.model_dump(mode="json")}
        except AssetPilotError as error:
            outcome = {"error": error.body()}
        except Exception:
            log.exception("Import %s failed", job_id)
            outcome = {"error": AssetPilotError("internal_error", "The import failed. Nothing was changed.").body()}
        with db.transaction() as tx:
            import_jobs.end(tx, job_id, **outcome)

    return task(observe(), load)
