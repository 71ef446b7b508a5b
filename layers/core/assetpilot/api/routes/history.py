"""Routes that tell the audit trail in words."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from assetpilot.api.answers import READ_SECONDS, Data, Listing
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.api.queries import PageQuery
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import MAX_ID, Text
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.records import Bounded
from assetpilot.inventory.narration import Narrator
from assetpilot.inventory.undo import FINAL
from assetpilot.store.audit import change_sets, history
from assetpilot.store.transaction import Row
from assetpilot.tools.inputs.kinds import KindName

router = APIRouter(tags=["oversight"])


class ChangeSet(BaseModel):
    id: UUID
    at: datetime
    actor: str
    face: str
    operation: str
    run_id: UUID | None = Field(description="Null unless you may read that run.")
    approved_by: str | None
    undone_by: UUID | None
    size: int = Field(description="How many records it added, changed or removed.")
    undoable: bool = Field(description="You may try to undo it. A later change can still be in the way.")


class HistoryEntry(BaseModel):
    summary: str
    kind: str | None
    record_id: int | None = Field(description="Null if this removed the record.")
    change: ChangeSet


class ChangeQuery(PageQuery):
    operation: Text | None = None


class HistoryQuery(PageQuery):
    kind: KindName | None = None
    id: Annotated[int | None, Field(ge=1, le=MAX_ID)] = None
    change_id: UUID | None = Field(None, description="Instead of a record.")


@router.get("/changes")
def list_changes(
    installation: TheInstallation, caller: TheCaller, query: Annotated[ChangeQuery, Query()]
) -> Listing[ChangeSet]:
    """The latest first."""
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        page = change_sets.listed(tx, query.operation, query.per_page, query.offset)
    return query.answer(Bounded[ChangeSet](total=page["total"], items=[_shown(row, caller) for row in page["items"]]))


@router.get("/changes/{id}")
def get_change(installation: TheInstallation, caller: TheCaller, id: UUID) -> Data[ChangeSet]:
    """With its size, and whether it has been undone."""
    with installation.db.snapshot() as tx:
        if row := change_sets.by_id(tx, [id]).get(id):
            return Data(data=_shown(row, caller))
    raise AssetPilotError("not_found", "There is no such change.")


@router.get("/history")
def list_history(
    installation: TheInstallation, caller: TheCaller, query: Annotated[HistoryQuery, Query()]
) -> Listing[HistoryEntry]:
    """Of one record and what links to it, or of one change. The latest first."""
    if query.kind and query.id and not query.change_id:
        about = history.about_record(BY_NAME[query.kind].table, query.id)
    elif query.change_id and not (query.kind or query.id):
        about = history.within_change(query.change_id)
    else:
        raise invalid_fields([("kind", "Give a kind and an id, or else a change_id")])
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        page = history.changes_during(tx, history.Period(None, None), about, query.per_page, query.offset)
        narrator = Narrator.of(tx, page["items"], installation.clock)
        sets = change_sets.by_id(tx, {r["change_id"] for r in page["items"]})
    entries = [
        HistoryEntry(
            summary=narrator.tell(row["entity"], row["before"], row["after"]),
            kind=BY_TABLE[row["entity"]].name if row["entity"] in BY_TABLE else None,
            record_id=row["entity_id"] if row["after"] else None,
            change=_shown(sets[row["change_id"]], caller),
        )
        for row in page["items"]
    ]
    return query.answer(Bounded[HistoryEntry](total=page["total"], items=entries))


def _shown(row: Row, caller: Caller) -> ChangeSet:
    is_hidden = row["run_id"] and not caller.may_see(row["caller_id"])
    undoable = caller.may_write and not (is_hidden or row["undone_by"] or row["operation"] in FINAL)
    return ChangeSet(**row | {"run_id": None if is_hidden else row["run_id"]}, undoable=undoable)
