"""Approval for a run. One question covers a whole model turn, and is asked before any of the turn is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from assetpilot.domain.errors import Unavailable
from assetpilot.domain.runs import Run, Step
from assetpilot.domain.writes import DATA_MOVED, MORE_GOES_DOWN, ApprovalPolicy, PlannedCall, Proposal
from assetpilot.execution.approval.trial import Rehearsal, on_trial, why_ask
from assetpilot.execution.invoking import AdmittedCall
from assetpilot.execution.registry import Registry
from assetpilot.execution.writing import write, write_admitted
from assetpilot.store.audit import changes, proposals
from assetpilot.store.audit.trail import RunOrigin
from assetpilot.tools.contract import Envelope, ToolContext

AFTER_DENIAL = "An earlier change of this run was denied."


@dataclass(frozen=True)
class _Question:
    why: str
    rehearsal: Rehearsal


@dataclass(frozen=True)
class RunApproval:
    """Oversees the write of one step."""

    registry: Registry
    policy: ApprovalPolicy
    run: Run
    step: Step
    turn: Sequence[Step]
    """All the calls of the same model turn."""

    def write(self, context: ToolContext, admitted: AdmittedCall) -> Envelope | None:
        """None if the call waits for approval. The caller holds the run's lock."""
        earlier = proposals.of_run(context.tx, self.run.id, context.clock.now())
        latest = earlier[0] if earlier else None
        if latest and latest.status in ("pending", "expired"):
            return None
        approved = self._approved_call(latest) if latest else None
        approver = latest.decided_by if latest and approved else None
        with on_trial(context.tx) as trial:
            written = write_admitted(context, admitted, self._origin(self.step), approver)
            made = _as_step(written.call, self.step)
            if latest and approved:
                question = self._question_again(context, made, approved, latest)
            else:
                question = self._first_question(context, made, earlier)
            if question is None:
                trial.keep()
                return written.result
        question.rehearsal.propose(context, self.policy, question.why, self.run.id)
        return None

    def _first_question(self, context: ToolContext, made: PlannedCall, earlier: list[Proposal]) -> _Question | None:
        """For a call that nobody has approved."""
        if not made.changes or not context.caller.may_write:  # Self-service changes only the caller's own affairs.
            return None
        # The turn's first write has already rehearsed the whole turn, and found nothing to ask.
        if self._turn_has_written() and self._why_ask(context, [made], earlier) is None:
            return None
        with on_trial(context.tx) as trial:
            calls = [made, *self._make_later_writes(context)]
            why = self._why_ask(context, calls, earlier)
            return _Question(why, trial.rehearsal(calls)) if why else None

    def _question_again(
        self, context: ToolContext, made: PlannedCall, approved: PlannedCall, approval: Proposal
    ) -> _Question | None:
        """For an approved call, which may not do more than its approver was shown."""
        with on_trial(context.tx) as trial:
            has_moved = bool(made.changes) and not trial.matches([approved], [made])
            # An alternative may have gone while the proposal waited, so the impact is worked out once more.
            if not has_moved and approved is not _first_to_take_out(approval):
                return None
            rehearsal = trial.rehearsal([made, *self._make_later_writes(context)])
        if has_moved:
            return _Question(DATA_MOVED, rehearsal)
        return _Question(MORE_GOES_DOWN, rehearsal) if rehearsal.takes_down_more_than(approval.impact) else None

    def _approved_call(self, proposal: Proposal) -> PlannedCall | None:
        if proposal.status != "approved":
            return None
        return next((call for call in proposal.calls if call.step == self.step.number), None)

    def _why_ask(self, context: ToolContext, calls: list[PlannedCall], earlier: list[Proposal]) -> str | None:
        # Otherwise a model could make a denied change in pieces that are each under the threshold.
        if any(proposal.status == "denied" for proposal in earlier):
            return AFTER_DENIAL
        changed = partial(changes.changed_in_conversation, context.tx, self.run.conversation_id)
        return why_ask(self.policy, self.registry, calls, changed)

    def _make_later_writes(self, context: ToolContext) -> list[PlannedCall]:
        later = [step for step in self._writing_steps() if step.number > self.step.number and step.pending]
        return [_as_step(self._make(context, step), step) for step in later]

    def _make(self, context: ToolContext, step: Step) -> PlannedCall:
        try:
            return write(context, self.registry.get(step.name), step.input, self._origin(step)).call
        except Unavailable:
            raise
        except Exception:  # The call will report its fault when its own step is run.
            return PlannedCall(name=step.name, input=step.input, error="It failed.")

    def _origin(self, step: Step) -> RunOrigin:
        return RunOrigin(self.run.id, step.number, self.run.execution)

    def _writing_steps(self) -> list[Step]:
        return [step for step in self.turn if step.name in self.registry and self.registry.get(step.name).writes]

    def _turn_has_written(self) -> bool:
        return any(not step.pending and not step.is_error for step in self._writing_steps())


def _as_step(call: PlannedCall, step: Step) -> PlannedCall:
    return call.model_copy(update={"step": step.number, "id": step.tool_use_id})


def _first_to_take_out(proposal: Proposal) -> PlannedCall | None:
    return next((call for call in proposal.calls if any(change.takes_out for change in call.changes)), None)
