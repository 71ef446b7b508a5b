"""Routes that tell the audit trail in words."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from assetpilot.api.answers import READ_SECONDS, Data, Listing
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.api.queries import PageQuery, RecordQuery
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, invalid_fields, validated
from assetpilot.domain.fields import MAX_ID, Text
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import parts_of_each
from assetpilot.inventory.change_finding import Mention, find_changes, mentions_in
from assetpilot.inventory.narration import Narrator
from assetpilot.inventory.undo import FINAL
from assetpilot.store.audit import change_sets, history
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.inputs.kinds import KindName

RECORDS_SHOWN = 3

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


class ChangedRecord(BaseModel):
    summary: str
    kind: str | None
    record_id: int | None = Field(description="Null if this removed the record.")
    mentions: list[Mention] = Field(description="The records that the summary names, of those that still exist.")


class HistoryEntry(ChangedRecord):
    change: ChangeSet


class ListedChange(ChangeSet):
    records: list[ChangedRecord] = Field(description=f"Up to {RECORDS_SHOWN}, with those that match first.")


class ChangeQuery(PageQuery):
    operation: Text | None = None
    q: Text | None = Field(None, description="Words, such as a record's name or who made the change.")
    where: str | None = Field(None, description="Conditions in JSON, on the fields of the kind `changes`.")
    check: Text | None = Field(None, description="A check's name. Its conditions must hold too.")


class HistoryQuery(PageQuery):
    kind: KindName | None = None
    id: Annotated[int | None, Field(ge=1, le=MAX_ID)] = None
    change_id: UUID | None = Field(None, description="Instead of a record.")


@router.get("/changes")
def list_changes(
    installation: TheInstallation, caller: TheCaller, query: Annotated[ChangeQuery, Query()]
) -> Listing[ListedChange]:
    """Whole writes, the latest first. One matches if any of its rows in the kind `changes` does."""
    question = validated(RecordQuery, query.model_dump(include={"q", "where", "check"}, exclude_none=True)).question()
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        found = find_changes(tx, installation.clock, question, query.operation, query.per_page, query.offset)
        rows = change_sets.some_entries(tx, [each["id"] for each in found.changes], found.matches, RECORDS_SHOWN)
        told = list(zip(rows, _told(tx, installation.clock, rows), strict=True))
    listed = [
        ListedChange(
            **dict(_shown(change, caller)), records=[each for row, each in told if row["change_id"] == change["id"]]
        )
        for change in found.changes
    ]
    answer = query.answer(Bounded[ListedChange](total=found.total, items=listed))
    answer.meta.notes, answer.meta.note_parts = found.notes, parts_of_each(found.notes)
    return answer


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
        told = _told(tx, installation.clock, page["items"])
        sets = change_sets.by_id(tx, {row["change_id"] for row in page["items"]})
    entries = [
        HistoryEntry(**dict(record), change=_shown(sets[row["change_id"]], caller))
        for row, record in zip(page["items"], told, strict=True)
    ]
    return query.answer(Bounded[HistoryEntry](total=page["total"], items=entries))


def _told(tx: Transaction, clock: Clock, rows: list[Row]) -> list[ChangedRecord]:
    narrator = Narrator.of(tx, rows, clock)
    sentences = [narrator.tell(row["entity"], row["before"], row["after"]) for row in rows]
    return [
        ChangedRecord(
            summary=sentence,
            kind=BY_TABLE[row["entity"]].name if row["entity"] in BY_TABLE else None,
            record_id=row["entity_id"] if row["after"] else None,
            mentions=mentions,
        )
        for row, sentence, mentions in zip(rows, sentences, mentions_in(tx, rows, sentences), strict=True)
    ]


def _shown(row: Row, caller: Caller) -> ChangeSet:
    is_hidden = row["run_id"] and not caller.may_see(row["caller_id"])
    undoable = caller.may_write and not (is_hidden or row["undone_by"] or row["operation"] in FINAL)
    return ChangeSet(**row | {"run_id": None if is_hidden else row["run_id"]}, undoable=undoable)
