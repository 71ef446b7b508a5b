"""Whole changes, found by what they did to records, and told with the records that they name."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds import BY_TABLE, changes
from assetpilot.domain.questions import Question
from assetpilot.inventory.finding import Search
from assetpilot.inventory.narration import mentioned
from assetpilot.store.audit import change_sets, history
from assetpilot.store.transaction import Row, Transaction


class Mention(BaseModel):
    text: str = Field(description="How the sentence names it.")
    kind: str
    id: int


class FoundChanges(NamedTuple):
    total: int
    changes: list[Row]
    matches: dict[UUID, list[int]]
    """By change, the ids of some of its rows that match, in the kind `changes`."""
    notes: list[str]


def find_changes(
    tx: Transaction, clock: Clock, question: Question, operation: str | None, limit: int, offset: int
) -> FoundChanges:
    """The latest first. A change matches if one of the things that it did does."""
    if not (question.query or question.where or question.check):
        page = change_sets.listed(tx, operation, limit, offset)
        return FoundChanges(page["total"], page["items"], {}, [])
    search = Search(tx, changes.KIND, clock, question)
    total, matches = change_sets.matching(
        search.columns.tx, search.selection.sql, search.columns.params, operation, limit, offset
    )
    found = change_sets.by_id(tx, matches)
    return FoundChanges(total, [found[each] for each in matches], matches, search.columns.notes)


def mentions_in(tx: Transaction, rows: Sequence[Row], sentences: Sequence[str]) -> list[list[Mention]]:
    """For each audit row, the records that its sentence names and that can still be opened."""
    about = [_records_of(row) for row in rows]
    names = history.names(tx, {record for records in about for record in records}, merged=False)
    found = []
    for row, sentence, records in zip(rows, sentences, about, strict=True):
        texts = {record: names[record] for record in records if record in names}
        if (own := (row["entity"], row["entity_id"])) in texts:
            texts[own] = _name_at_the_time(row)
        found.append(
            [
                Mention(text=text, kind=BY_TABLE[table].name, id=record_id)
                for (table, record_id), text in texts.items()
                if text and text in sentence
            ]
        )
    return found


def _records_of(row: Row) -> list[tuple[str, int]]:
    if row["entity"] not in BY_TABLE:
        return []
    linked = [record for side in ("after", "before") for record in mentioned(row[side], row["entity"])]
    return [(row["entity"], row["entity_id"]), *linked]


def _name_at_the_time(row: Row) -> str:
    kind, state = BY_TABLE[row["entity"]], row["after"] or row["before"]
    title = state.get(kind.title) or ""
    return f"{state.get(kind.also_called)} ({title})" if kind.also_called else str(title)
