"""A write that is made, described as an approver would see it, and rolled back."""

from typing import Any

from assetpilot.domain.changes import summarise, worst_first
from assetpilot.domain.writes import SHOWN_CHANGES
from assetpilot.execution.approval.takedown import afterwards, takedown
from assetpilot.execution.writing import write
from assetpilot.tools.contract import Envelope, Tool, ToolContext


def preview_write(context: ToolContext, tool: Tool, arguments: Any) -> Envelope:
    with context.tx.savepoint() as roll_back:
        written = write(context, tool, arguments)
        outcome = afterwards(context.tx, [written.call])
        roll_back()
    changes, impact = written.call.changes, takedown(context.tx, [written.call], outcome)
    return written.result | {
        "preview": True,
        "total_changes": len(changes),
        "summary": [group.model_dump(mode="json") for group in summarise(changes)],
        "impact": impact.model_dump(mode="json") if impact else None,
        "changes": [change.model_dump(mode="json") for change in worst_first(changes)[:SHOWN_CHANGES]],
    }
