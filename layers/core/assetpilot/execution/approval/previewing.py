"""A write that is made, described as an approver would see it, and rolled back."""

from assetpilot.domain.changes import summarise, worst_first
from assetpilot.domain.writes import SHOWN_CHANGES
from assetpilot.execution.approval.trial import on_trial
from assetpilot.execution.invoking import AdmittedCall
from assetpilot.execution.writing import write_admitted
from assetpilot.tools.contract import Envelope, ToolContext


def preview_write(context: ToolContext, admitted: AdmittedCall) -> Envelope:
    with on_trial(context.tx) as trial:
        written = write_admitted(context, admitted)
        rehearsal = trial.rehearsal([written.call])
    changes, impact = written.call.changes, rehearsal.impact(context.tx)
    return written.result | {
        "preview": True,
        "total_changes": len(changes),
        "summary": [group.model_dump(mode="json") for group in summarise(changes)],
        "impact": impact.model_dump(mode="json") if impact else None,
        "changes": [change.model_dump(mode="json") for change in worst_first(changes)[:SHOWN_CHANGES]],
    }
