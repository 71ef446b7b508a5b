"""Decides whether a run's write goes ahead or waits for a person: it is made, looked at, and perhaps rolled back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from assetpilot.domain.errors import Unavailable
from assetpilot.domain.runs import Run, Step
from assetpilot.domain.writes import DATA_MOVED, MORE_GOES_DOWN, PlannedCall, Proposal
from assetpilot.execution.approval.comparing import are_approved, why_ask
from assetpilot.execution.approval.takedown import afterwards, exceeds, takedown
from assetpilot.execution.executor import Executor
from assetpilot.execution.writing import Written, write
from assetpilot.store.audit import RunOrigin, changes, proposals
from assetpilot.tools.contract import Envelope, Tool, ToolContext

AFTER_DENIAL = "An earlier change of this run was denied."


@dataclass(frozen=True)
class OverseenWrite:
    executor: Executor
    run: Run
    step: Step
    turn: Sequence[Step]
    """All the calls of the same model turn."""

    def __call__(self, context: ToolContext, tool: Tool) -> Envelope | None:
        """None if it waits. The caller holds the run's lock."""
        tx, now = context.tx, context.clock.now()
        earlier = proposals.of_run(tx, self.run.id, now)
        if earlier and earlier[0].status in ("pending", "expired"):
            return None
        approved = self._approved_call(earlier)
        with tx.savepoint() as roll_back:
            written = self._write(context, self.step, earlier[0].decided_by if approved else None)
            settled = not written.call.changes or (
                approved is not None and are_approved(tx, approved.changes, written.call.changes)
            )
            if settled and not (approved and approved is _first_to_take_out(earlier[0])):
                return written.result
            if approved:
                why = None if settled else DATA_MOVED
            elif (why := self._why_ask(context, [written.call], earlier)) is None and self._turn_has_written():
                return written.result
            # One question covers the whole turn, and is asked before any of it is done.
            with tx.savepoint() as forget:
                planned = [written.call, *(self._rehearse(context, step) for step in self._later_writes())]
                if not approved:
                    why = self._why_ask(context, planned, earlier)
                if why or approved:
                    outcome = afterwards(tx, planned)
                    if why is None and exceeds(outcome, earlier[0].impact):
                        why = MORE_GOES_DOWN
                forget()
            if why is None:
                return written.result
            roll_back()
        impact = takedown(tx, planned, outcome)
        proposals.add(tx, self.run.caller, self.run.id, why, planned, now, self.executor.policy, impact)
        return None

    def _approved_call(self, earlier: list[Proposal]) -> PlannedCall | None:
        calls = earlier[0].calls if earlier and earlier[0].status == "approved" else []
        return next((call for call in calls if call.step == self.step.number), None)

    def _why_ask(self, context: ToolContext, planned: list[PlannedCall], earlier: list[Proposal]) -> str | None:
        # Or a model could make a denied change in pieces that are each under the threshold.
        if any(proposal.status == "denied" for proposal in earlier):
            return AFTER_DENIAL
        always = [call.name for call in planned if call.changes and self.executor.registry.get(call.name).always_ask]
        changed = partial(changes.changed_in_conversation, context.tx, self.run.conversation_id)
        return why_ask(self.executor.policy, changed, always)

    def _write(self, context: ToolContext, step: Step, approved_by: str | None = None) -> Written:
        origin = RunOrigin(self.run.id, step.number, self.run.execution)
        written = write(context, self.executor.registry.get(step.name), step.input, origin, approved_by)
        written.call.step, written.call.id = step.number, step.tool_use_id
        return written

    def _rehearse(self, context: ToolContext, step: Step) -> PlannedCall:
        try:
            return self._write(context, step).call
        except Unavailable:
            raise
        except Exception:  # It will say why when its own turn comes.
            return PlannedCall(
                step=step.number, id=step.tool_use_id, name=step.name, input=step.input, error="It failed."
            )

    def _writes(self) -> list[Step]:
        registry = self.executor.registry
        return [step for step in self.turn if step.name in registry and registry.get(step.name).writes]

    def _later_writes(self) -> list[Step]:
        return [step for step in self._writes() if step.number > self.step.number and step.pending]

    def _turn_has_written(self) -> bool:
        return any(not step.pending and not step.is_error for step in self._writes())


def _first_to_take_out(proposal: Proposal) -> PlannedCall | None:
    """Before this call the impact is worked out again, since an alternative may have gone while the proposal waited."""
    return next((call for call in proposal.calls if any(change.takes_out for change in call.changes)), None)
