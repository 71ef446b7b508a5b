"""The finisher function, which does an undo, an export or an erasure that was too long for its request."""

from typing import Any
from uuid import UUID

from assetpilot.aws.attachments import AttachmentBucket
from assetpilot.aws.database import function_database
from assetpilot.aws.exports import ExportBucket
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.domain.errors import Unavailable
from assetpilot.operations.long_requests.job_types import runner_for
from assetpilot.settings import load_settings
from assetpilot.store.jobs import queue

# Of the function's 15 minutes, this leaves one in which to store a file, or to say that the time ran out.
WORK_SECONDS = 840


def finisher_handler() -> Handler:
    settings = load_settings()
    db = function_database(settings)
    runner = runner_for(db, settings, ExportBucket.from_environment(), WORK_SECONDS, AttachmentBucket())

    def handle(event: Json, context: Any) -> None:
        job_id = UUID(event["job_id"])
        runner.run(job_id)
        with db.snapshot() as tx:
            if queue.get(tx, job_id).finished_at is None:
                raise Unavailable("The job has not ended, so Lambda should deliver this event again.")

    return task(observe(), handle)
