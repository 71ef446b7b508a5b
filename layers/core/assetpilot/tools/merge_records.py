from typing import Any

from pydantic import BaseModel, Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.inventory import merging, saving
from assetpilot.store.inventory.references import resolve_ids
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import KindName, Written, named, write_context


class Twins(ToolInput):
    kind: KindName
    keep: Text
    drop: Text


class Merged(BaseModel):
    kept: Written
    moved: dict[str, int] = Field(description="By kind, the records that now belong to the kept one.")
    repeats_removed: dict[str, int] = Field(description="Those that the kept one had already.")
    filled: list[str]
    discarded: dict[str, Any] = Field(description="The other's values that differed. Tell the user of them.")


@tool(title="Merge two records", effect=Effect.DESTRUCTIVE, toolset="editing", timeout=25)
def merge_records(request: Twins, context: ToolContext) -> Merged:
    """Make one record of two that are the same thing. `keep` gets all that links to `drop`, its history, and its
    values for blank fields. `drop` is deleted.
    """
    writing = write_context(request.kind, context)
    if not writing.kind.title:
        raise invalid_fields(
            [("kind", f"{request.kind} have no names, so there is nothing to merge. Remove one of the two")]
        )
    if writing.kind.added_with:
        raise invalid_fields([("kind", f"{request.kind} cannot be merged. Remove one of the two")])
    saving.admit(writing, adding_or_removing=True)
    keep, drop = resolve_ids(context.tx, writing.kind, [request.keep, request.drop])
    moved, repeats, filled, discarded = merging.merge(writing, keep, drop)
    return Merged(
        kept=named(writing, [keep], 1).items[0],
        moved=moved,
        repeats_removed=repeats,
        filled=filled,
        discarded=discarded,
    )
