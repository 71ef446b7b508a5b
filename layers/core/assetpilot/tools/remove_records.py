from pydantic import BaseModel, Field

from assetpilot.domain.records import Bounded
from assetpilot.inventory import saving
from assetpilot.store.inventory.references import refuse_merged_away
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import Chosen, Written, named, write_context


class Removed(BaseModel):
    deleted: Bounded[Written]
    retired: Bounded[Written] = Field(description="These have a history, and so stay.")
    warnings: list[str]


@tool(title="Remove records", effect=Effect.DESTRUCTIVE, toolset="editing", timeout=25)
def remove_records(request: Chosen, context: ToolContext) -> Removed:
    """Delete records of any kind, all or none. An asset or a person with a history is retired instead. To retire an
    asset in any case, update its status. Removing a handout puts back in stock what it took.
    """
    writing, limit = write_context(request.kind, context), context.list_limit
    saving.admit(writing, adding_or_removing=True)
    rows, notes = request.locked(writing)
    refuse_merged_away(writing.tx, writing.kind, request.records or ())
    before = named(writing, [row["id"] for row in rows], len(rows)).items
    retired, warnings = saving.remove(writing, rows)
    kept, gone = ([each for each in before if (each.id in retired) == stays] for stays in (True, False))
    return Removed(
        deleted=Bounded[Written](total=len(gone), items=gone[:limit]),
        retired=Bounded[Written](total=len(kept), items=kept[:limit]),
        warnings=notes + warnings,
    )
