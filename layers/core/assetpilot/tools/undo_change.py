from datetime import timedelta
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.inventory import undo
from assetpilot.inventory.narration import changes_of
from assetpilot.store.audit import changes
from assetpilot.store.audit.undo import change_sets_of_run, latest_by
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool

RECENT = timedelta(days=1)


class Regret(ToolInput):
    change: UUID | None = Field(None, description="A change's or a run's id.")


class Reversed(BaseModel):
    undone: list[UUID]
    changes: Bounded[str] = Field(description="What the undo itself changed.")


@tool(title="Undo a change", effect=Effect.DESTRUCTIVE, toolset="editing", always_ask=True, timeout=25, undoes=True)
def undo_change(request: Regret, context: ToolContext) -> Reversed:
    """Put back what a change or a run did. With no id, it undoes the user's latest request of the past day that
    changed something. get_history has the ids of others.
    """
    tx, wanted = context.tx, request.change
    if wanted is None:
        if not (latest := latest_by(tx, context.caller.id, context.clock.now() - RECENT)):
            raise AssetPilotError(
                "nothing_to_undo", "You have changed nothing in the past day. get_history has older changes."
            )
        wanted = latest["run_id"] or latest["id"]
    change_sets = change_sets_of_run(tx, wanted) or [wanted]
    try:
        undone = undo.reverse(tx, change_sets, context.caller, context.clock)
    except AssetPilotError as error:
        if error.code != "timeout":
            raise
        elsewhere = f" Undo under Changes in the web UI may take longer, and so may `assetpilot undo {wanted}`."
        raise AssetPilotError("timeout", error.message + elsewhere) from None
    own = changes.declared_change_set(tx)
    told = [change.summary for change in changes_of(tx, own, context.clock, context.list_limit)]
    return Reversed(undone=undone, changes=Bounded[str](total=changes.count_changes(tx, own), items=told))
