"""The finisher function, as the functions that hand requests over to it see it."""

from uuid import UUID

from assetpilot.aws.clients import start_function
from assetpilot.aws.exports import ExportBucket
from assetpilot.settings import FromEnvironment
from assetpilot.store.jobs.long_requests import EXPORT

# API Gateway waits 29 seconds for a buffered answer, and CloudFront 60 for the first byte of a streamed one.
BUFFERED_SECONDS, STREAMED_SECONDS = 27, 57


class FinisherFunction(FromEnvironment):
    finisher_function: str

    @property
    def files(self) -> ExportBucket:
        return ExportBucket.from_environment()

    def request_seconds(self, type: str) -> float:
        return STREAMED_SECONDS if type == EXPORT else BUFFERED_SECONDS

    def start(self, job_id: UUID) -> None:
        start_function(self.finisher_function, {"job_id": str(job_id)})
