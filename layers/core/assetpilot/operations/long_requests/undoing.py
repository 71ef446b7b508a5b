"""An undo as a long request."""

from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.inventory.undo import undo_changes
from assetpilot.operations.long_requests.contract import JobContext, JobReceipt, LongRequest
from assetpilot.store.jobs.long_requests import UNDO
from assetpilot.store.transaction import Row


class LongUndo(LongRequest):
    type = UNDO

    change_sets: list[UUID]

    @property
    def title(self) -> str:
        if len(self.change_sets) == 1:
            return f"Undo of change {self.change_sets[0]}"
        return f"Undo of a run's {len(self.change_sets):,} changes"

    def admit(self, caller: Caller) -> None:
        caller.require_operator("undo")

    def finish(self, context: JobContext) -> Row:
        attempt, clock = context.attempt, context.clock
        undone = undo_changes(attempt.db, self.change_sets, context.caller, clock, context.seconds, JobReceipt(attempt))
        return undone.model_dump(mode="json")
