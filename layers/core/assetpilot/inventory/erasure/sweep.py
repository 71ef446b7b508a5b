"""Takes an eraser through every table of the database."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from assetpilot.domain.erasing import Closeness, Eraser
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_TABLE, kind_of
from assetpilot.domain.phrases import WORD
from assetpilot.domain.runs import Event, with_deltas_joined, without_thinking
from assetpilot.store import erasure
from assetpilot.store.erasure import StoredRow, Table
from assetpilot.store.transaction import Row, Transaction

RECORDS_NAMED = 20
# Past this many, PostgreSQL takes longer to look for each word than we take to read every row.
_MOST_WORDS = 60
# What an import compares its next file with. An ordinary word that is erased there would look like news.
_IMPORT_MEMORY = ("statements", "sightings", "earlier_sightings", "mappings", "custom_field_tally")


@dataclass
class Swept:
    erased: Counter[str] = field(default_factory=Counter)
    """By table, the rows that were rewritten."""
    left: Counter[str] = field(default_factory=Counter)
    """By table, the rows that still have something which may be the subject's."""
    records: list[str] = field(default_factory=list)
    """The first records of the inventory in whose text something was erased, as they were called before."""
    files: int = 0
    """How many attached files are to be destroyed."""


def sweep(tx: Transaction, eraser: Eraser, swept: Swept) -> None:
    tables, words = erasure.tables(tx), _words_to_find(eraser)
    run_ids = _runs_concerned(tx, eraser, tables, words)
    for run_id in run_ids:
        _join_deltas(tx, tables["run_events"], run_id)
    # The inventory comes first, since its triggers write to other tables.
    for table in sorted(tables.values(), key=lambda each: each.name not in BY_TABLE):
        for batch in erasure.read(tx, table, words, run_ids):
            changes = {}
            for row in batch:
                if row.run_id in run_ids or eraser.may_change("\n".join(filter(None, row.texts.values()))):
                    changes[row.place] = _changes(eraser, table, row, row.run_id in run_ids, swept)
            changes = {place: changed for place, changed in changes.items() if changed}
            erasure.write(tx, table, changes)
            swept.erased[table.name] += len(changes)
    # Memories and tokens may have been removed or renamed before the sweep.
    for name in {*+swept.erased, "memories", "tokens"}:
        erasure.resample(tx, name)


def _words_to_find(eraser: Eraser) -> set[str] | None:
    """A word of each phrase that counts by itself. The others count only in a row that has one of these."""
    texts = [*eraser.shapes]
    for phrase in eraser.phrases:
        if phrase.names_subject or phrase.is_reported or min(phrase.needs, phrase.needs_if_whole) <= Closeness.TEXT:
            texts.append(phrase.text)
    # A long value may have been cut short.
    words = {max(WORD.findall(text[:40]), key=len, default="") for text in texts}
    return words - {""} if len(words) <= _MOST_WORDS else None


def _runs_concerned(
    tx: Transaction, eraser: Eraser, tables: dict[str, Table], words: Collection[str] | None
) -> set[UUID]:
    """All those of each conversation in which the subject comes up."""
    found = {
        row.run_id
        for name in ("runs", "run_steps")
        for batch in erasure.read(tx, tables[name], words)
        for row in batch
        if row.run_id and eraser.is_concerned(list(tables[name].values_of(row).values()))
    }
    runs = erasure.conversations_of(tx, found)
    if busy := next((run for run in runs if run["status"] == "running"), None):
        message = (
            f"Nothing was erased: run {busy['id']} has read this and is still answering, so it could store it again. "
            "Wait for that run, or cancel it."
        )
        raise AssetPilotError("conflict", message, run_id=busy["id"])
    return {run["id"] for run in runs}


def _join_deltas(tx: Transaction, table: Table, run_id: UUID) -> None:
    """A streamed answer is stored in pieces, and a name may lie across two."""
    stored = erasure.events_of(tx, run_id)
    joined = with_deltas_joined([Event(row["name"], row["data"], row["id"]) for row in stored])
    pairs = zip(stored, joined, strict=True)
    erasure.write(tx, table, {row["place"]: {"data": event.data} for row, event in pairs if event.data != row["data"]})


def _changes(eraser: Eraser, table: Table, row: StoredRow, is_run_concerned: bool, swept: Swept) -> Row:
    """The columns that differ once the row has been erased in."""
    values, left_before = table.values_of(row), eraser.left
    erased = _erased(eraser, table.name, values, is_run_concerned)
    changed = {column: value for column, value in erased.items() if value != values[column]}
    if eraser.left > left_before:
        swept.left[table.name] += 1
    if changed and table.name in BY_TABLE and len(swept.records) < RECORDS_NAMED:
        kind = BY_TABLE[table.name]
        swept.records.append(f"{kind.noun} {values[kind.title]}" if kind.title else f"a {kind.noun}")
    return changed


def _erased(eraser: Eraser, table: str, values: Row, is_run_concerned: bool) -> Row:
    if table in BY_TABLE:
        return eraser.record(BY_TABLE[table], values)
    if table == "aliases":
        return {"value": eraser.text(values["value"], Closeness.LABEL)}
    if table == "audit_log":
        kind = kind_of(values["entity"])
        return {side: eraser.record(kind, values[side]) for side in ("before", "after") if values[side]}
    if table == "run_steps" and is_run_concerned and values["content"]:
        # A model's thinking comes with an encrypted copy, which cannot be searched.
        values = values | {"content": without_thinking(values["content"])}
    is_close = table not in _IMPORT_MEMORY and (is_run_concerned or eraser.is_concerned(list(values.values())))
    closeness = Closeness.CONVERSATION if is_close else Closeness.TEXT
    return {column: eraser.member(column, value, closeness) for column, value in values.items()}
