"""An erasure, or its dry run, as a long request."""

from assetpilot.domain.caller import Caller
from assetpilot.inventory.erasure.service import ErasureRequest, erase, receipt_for
from assetpilot.operations.long_requests.contract import JobContext, JobReceipt, LongRequest
from assetpilot.store.jobs.long_requests import ERASURE
from assetpilot.store.transaction import Row


class LongErasure(LongRequest):
    type = ERASURE

    request: ErasureRequest
    idempotency_key: str | None

    @property
    def title(self) -> str:
        subject = "a person" if self.request.person else "a field"
        return f"Dry run of an erasure of {subject}" if self.request.dry_run else f"Erasure of {subject}"

    def admit(self, caller: Caller) -> None:
        caller.require_admin("erase")

    def finish(self, context: JobContext) -> Row:
        attempt, caller, now = context.attempt, context.caller, context.clock.local_now()
        receipt = JobReceipt(attempt, receipt_for(caller, self.request, self.idempotency_key))
        erasure = erase(
            attempt.db, caller, self.request, now, context.files.remove_all, context.seconds, receipt, context.attached
        )
        return erasure.model_dump(mode="json")
