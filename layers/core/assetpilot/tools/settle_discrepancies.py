from typing import Annotated

from pydantic import BaseModel, Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import MAX_ID, WHOLE
from assetpilot.domain.where import SameWhere
from assetpilot.inventory import settling
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.saving import MAX_RECORDS
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import matching, write_context


class Verdict(ToolInput):
    winner: settling.Winner = Field(description="Whose value the record has afterwards.")
    ids: list[Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]] | None = Field(None, max_length=MAX_RECORDS)
    where: SameWhere | None = Field(None, description="In place of ids, as in find_records.")


class Settled(BaseModel):
    settled: int
    left: int = Field(description="All the discrepancies that are still open.")
    warnings: list[str]


@tool(title="Settle discrepancies", effect=Effect.DESTRUCTIVE, toolset="reports", timeout=25)
def settle_discrepancies(request: Verdict, context: ToolContext) -> Settled:
    """Settle some records of the kind `discrepancies`, all or none: keep the inventory's value, or take the source's.
    Each stays settled until its source says something else. Only the user knows who is right, so do not choose.
    """
    if bool(request.ids) == bool(request.where):
        raise invalid_fields([("ids", "Give either ids or where")])
    writing, ids, notes = write_context("discrepancies", context), request.ids, list[str]()
    if not ids:
        rows, notes = matching(writing, request.where or [], lambda search: search.rows(["id"], MAX_RECORDS))
        ids = [row["id"] for row in rows]
    warnings = settling.settle(writing, set(ids), request.winner)
    left = Lookup(context.tx, "discrepancies", context.clock).count()
    return Settled(settled=len(set(ids)), left=left, warnings=notes + warnings)
