from pydantic import BaseModel, Field

from assetpilot.domain.records import Bounded
from assetpilot.inventory import record_input, saving
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import Chosen, Values, Written, named, write_context


class Update(Chosen):
    values: Values


class Updated(BaseModel):
    matched: int
    updated: Bounded[Written] = Field(description="Those that did not have these values already.")
    warnings: list[str]


@tool(title="Update records", effect=Effect.DESTRUCTIVE, toolset="editing", timeout=25)
def update_records(request: Update, context: ToolContext) -> Updated:
    """Give the same values to some records of any kind, all or none. Other fields stay, null empties one, and
    {"add": n} changes a number. Pass on the `warnings`.
    """
    writing = write_context(request.kind, context)
    saving.admit(writing)
    rows, notes = request.locked(writing)
    edits, warnings = record_input.update(writing, rows, request.values)
    changed = [edit.id for edit in edits if any(map(edit.changes, edit.columns))]
    return Updated(matched=len(rows), updated=named(writing, changed, context.list_limit), warnings=notes + warnings)
