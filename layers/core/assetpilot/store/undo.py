"""Reversing change sets from their audit rows, a table at a time, so that even a large import can be undone."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.writes import SHOWN_CHANGES, Undone
from assetpilot.store.audit import declare_change_set
from assetpilot.store.bulk import TABLES, lock_inventory
from assetpilot.store.changes import changes_of, count_changes
from assetpilot.store.transaction import ConstraintViolation, Row, Transaction

_PARENTS, _CHILDREN = TABLES[:4], TABLES[4:]
# Undoing a seed would bring back a real inventory that still counted as the demo.
_FINAL = {"seed": "Seeding cannot be undone.", "undo": "An undo cannot be undone. Make the change again."}
# Neither a change that has been undone, nor its undo, stands in the way of undoing an earlier one.
_STANDING = (
    "s.id <> ALL (:ids) AND s.operation <> 'undo' AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)"
)


def change_sets_of_run(tx: Transaction, run_id: UUID) -> list[UUID]:
    return tx.column("SELECT id FROM change_sets WHERE run_id = :run", run=run_id)


def undo(tx: Transaction, change_sets: Sequence[UUID], caller: Caller, now: datetime) -> Undone:
    """Those that are already undone are passed over."""
    lock_inventory(tx)
    found = tx.rows(
        """SELECT id, operation, EXISTS (SELECT FROM undone WHERE change_set_id = id) AS undone
           FROM change_sets WHERE id = ANY (:ids) ORDER BY position DESC""",
        ids=list(change_sets),
    )
    if not found:
        raise AssetPilotError("not_found", "There is no such run or change.")
    if final := next((_FINAL[row["operation"]] for row in found if row["operation"] in _FINAL), None):
        raise AssetPilotError("conflict", final)
    if not (ids := [row["id"] for row in found if not row["undone"]]):
        raise AssetPilotError("already_undone", "This has already been undone.")
    if later := _later_change(tx, ids):
        raise _conflict(later)

    undo_id = declare_change_set(tx, caller, "undo", now)
    try:
        for change_set in ids:
            _reverse(tx, change_set)
        tx.execute("SET CONSTRAINTS ALL IMMEDIATE")
    except ConstraintViolation as error:
        raise AssetPilotError("undo_conflict", f"Nothing was undone, as it clashes with later data: {error}") from None
    tx.execute("INSERT INTO undone SELECT unnest(CAST(:ids AS uuid[])), :undo", ids=ids, undo=undo_id)
    changes = changes_of(tx, undo_id, SHOWN_CHANGES)
    return Undone(change_id=undo_id, undone=ids, total_changes=count_changes(tx, undo_id), changes=changes)


def _later_change(tx: Transaction, ids: list[UUID]) -> Row | None:
    """The latest standing change to one of the same records, or else one that refers to a record that would go."""
    shown = """s.id AS change_id, s.at, s.actor, s.operation, s.run_id, l.entity, l.entity_id,
               coalesce(l.after, l.before) AS state"""
    same_record = f"""
        SELECT {shown} FROM audit_log own JOIN audit_log l USING (entity, entity_id)
        JOIN change_sets s ON s.id = l.change_set_id
        WHERE own.change_set_id = ANY (:ids) AND l.id > own.id AND {_STANDING} ORDER BY l.id DESC LIMIT 1"""
    referring = f"""
        SELECT {shown} FROM change_sets s JOIN audit_log l ON l.change_set_id = s.id
        CROSS JOIN jsonb_each_text(l.after) field JOIN pg_constraint link
            ON link.contype = 'f' AND link.conrelid = CAST(l.entity AS regclass)
        JOIN pg_attribute a ON (a.attrelid, a.attnum, a.attname) = (link.conrelid, link.conkey[1], field.key)
        WHERE s.position > (SELECT min(position) FROM change_sets WHERE id = ANY (:ids)) AND {_STANDING}
            AND (CAST(CAST(link.confrelid AS regclass) AS text), field.value) IN (
                SELECT entity, CAST(entity_id AS text) FROM audit_log
                WHERE change_set_id = ANY (:ids) AND before IS NULL)
        ORDER BY l.id DESC LIMIT 1"""
    adds_parents = (
        "SELECT true FROM audit_log WHERE change_set_id = ANY (:ids) AND before IS NULL AND entity = ANY (:t) LIMIT 1"
    )
    if later := tx.row(same_record, ids=ids):
        return later
    return tx.row(referring, ids=ids) if tx.value(adds_parents, ids=ids, t=list(_PARENTS)) else None


def _conflict(later: Row) -> AssetPilotError:
    state = later.pop("state")
    record = state.get("tag") or state.get("name") or f"{later['entity'].replace('_', ' ')} {later['entity_id']}"
    message = (
        f"Nothing was undone: {record} was changed later, by {later['actor']} with {later['operation']} "
        f"at {later['at']:%Y-%m-%d %H:%M %Z} (change {later['change_id']}). Undo that first."
    )
    return AssetPilotError("undo_conflict", message, **later)


def _reverse(tx: Transaction, change_set: UUID) -> None:
    touched = tx.column("SELECT DISTINCT entity FROM audit_log WHERE change_set_id = :id", id=change_set)
    # New rows go before old ones return, as the two may share a unique key. Parents go last.
    order = [
        *(("delete", table) for table in _CHILDREN),
        *((action, table) for table in TABLES for action in ("update", "insert")),
        *(("delete", table) for table in reversed(_PARENTS)),
    ]
    for action, table in order:
        if table in touched:
            tx.execute(_statement(tx, action, table), id=change_set, table=table)


def _statement(tx: Transaction, action: str, table: str) -> str:
    first_states = """WITH first AS (
        SELECT DISTINCT ON (entity_id) entity_id, before FROM audit_log
        WHERE change_set_id = :id AND entity = :table ORDER BY entity_id, id)"""
    if action == "delete":
        return f"{first_states} DELETE FROM {table} t USING first WHERE t.id = entity_id AND before IS NULL"
    columns = tx.value(
        """SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
           WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
               AND attname <> 'id'""",
        table=table,
    )
    if action == "update":
        return f"""{first_states} UPDATE {table} t
                   SET ({columns}) = (SELECT {columns} FROM jsonb_populate_record(t, before))
                   FROM first WHERE t.id = entity_id AND before IS NOT NULL"""
    return f"""{first_states} INSERT INTO {table} (id, {columns})
               SELECT id, {columns} FROM first, jsonb_populate_record(CAST(NULL AS {table}), before)
               WHERE before IS NOT NULL AND NOT EXISTS (SELECT FROM {table} t WHERE t.id = entity_id)"""
