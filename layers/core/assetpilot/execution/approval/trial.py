"""Writes that are really made, inside a savepoint, so that their changes can be seen before they are kept."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from assetpilot.domain.graph.propagation import Outcome
from assetpilot.domain.writes import ApprovalPolicy, PlannedCall, Proposal, Takedown
from assetpilot.execution.approval.comparing import are_approved
from assetpilot.execution.approval.takedown import afterwards, exceeds, takedown
from assetpilot.execution.registry import Registry
from assetpilot.store.audit import proposals
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolContext


@dataclass(frozen=True)
class Rehearsal:
    """What a trial showed. It is still good once the trial has been rolled back."""

    calls: Sequence[PlannedCall]
    outcome: Outcome

    def takes_down_more_than(self, shown: Takedown | None) -> bool:
        return exceeds(self.outcome, shown)

    def impact(self, tx: Transaction) -> Takedown | None:
        """Call this after the trial, since it compares with the inventory as it was."""
        return takedown(tx, self.calls, self.outcome)

    def propose(self, context: ToolContext, policy: ApprovalPolicy, why: str, run_id: UUID | None = None) -> Proposal:
        tx, now = context.tx, context.clock.now()
        return proposals.add(tx, context.caller, run_id, why, self.calls, now, policy, self.impact(tx))


@dataclass
class Trial:
    """Its questions can be asked only while its writes stand."""

    tx: Transaction
    is_kept: bool = False

    def keep(self) -> None:
        self.is_kept = True

    def rehearsal(self, calls: Sequence[PlannedCall]) -> Rehearsal:
        return Rehearsal(calls, afterwards(self.tx, calls))

    def matches(self, approved: Sequence[PlannedCall], made: Sequence[PlannedCall]) -> bool:
        pairs = zip(approved, made, strict=True)
        return all(are_approved(self.tx, shown.changes, now.changes) for shown, now in pairs)


@contextmanager
def on_trial(tx: Transaction) -> Iterator[Trial]:
    """Whatever the block writes is rolled back, unless it calls `keep`."""
    trial = Trial(tx)
    with tx.savepoint() as roll_back:
        yield trial
        if not trial.is_kept:
            roll_back()


def why_ask(
    policy: ApprovalPolicy, registry: Registry, calls: Sequence[PlannedCall], changed: Callable[[str | None], int]
) -> str | None:
    """Why calls that are on trial need approval, or None.

    `changed` counts the records that have changed since the last approval: those of one table, or of all for None.
    """
    tools = [registry.get(call.name) for call in calls if call.changes]
    always_ask = [tool.title for tool in tools if tool.always_ask]
    records = changed(None)
    only_assets = records > policy.threshold and changed("assets") == records
    return policy.why_ask(records, always_ask, "asset" if only_assets else "record")
