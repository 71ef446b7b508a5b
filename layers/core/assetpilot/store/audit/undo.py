"""Reversing change sets from their audit rows, a table at a time, so that even a large import can be undone."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from assetpilot.domain.kinds import TABLES, kind_of, links_to, optional_unique_keys
from assetpilot.store.transaction import Row, Transaction

_PARENTS = [table for table in TABLES if links_to(table)]
# Neither a change that has been undone, nor its undo, nor an upgrade stands in the way of undoing an earlier one.
_STANDING = """s.id <> ALL (:ids) AND s.operation NOT IN ('undo', 'migration')
               AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)"""
# An asset is in maintenance for as long as any of its tasks is in progress, so a change to either rests on the other.
_WORKED_ON = """CASE WHEN before -> 'status' IS NOT DISTINCT FROM after -> 'status' THEN NULL
    WHEN entity = 'assets' AND 'maintenance' IN (before ->> 'status', after ->> 'status') THEN entity_id
    WHEN entity = 'maintenance_tasks' AND 'in_progress' IN (before ->> 'status', after ->> 'status')
        THEN CAST(coalesce(after, before) ->> 'asset_id' AS integer) END"""


def change_sets_of_run(tx: Transaction, run_id: UUID) -> list[UUID]:
    return tx.column("SELECT id FROM change_sets WHERE run_id = :run", run=run_id)


def latest_by(tx: Transaction, caller_id: str, since: datetime) -> Row | None:
    """The caller's latest change that still stands."""
    return tx.row(
        f"""SELECT id, run_id FROM change_sets s WHERE caller_id = :caller AND at > :since AND {_STANDING}
            ORDER BY position DESC LIMIT 1""",
        caller=caller_id,
        since=since,
        ids=[],
    )


def find(tx: Transaction, change_sets: Sequence[UUID]) -> list[Row]:
    """The latest first."""
    return tx.rows(
        """SELECT id, operation, run_id, caller_id, EXISTS (SELECT FROM undone WHERE change_set_id = id) AS undone
           FROM change_sets WHERE id = ANY (:ids) ORDER BY position DESC""",
        ids=list(change_sets),
    )


def beyond_reach(tx: Transaction, ids: list[UUID]) -> list[str]:
    """The tables that these wrote to, and that keep no earlier states or no longer exist."""
    return tx.column(
        """SELECT DISTINCT coalesce(noted, entity) FROM (
               SELECT DISTINCT entity, CASE entity_id WHEN 0 THEN after ->> 'table' END AS noted
               FROM audit_log WHERE change_set_id = ANY (:ids)) written
           WHERE noted IS NOT NULL OR to_regclass(quote_ident(entity)) IS NULL ORDER BY 1""",
        ids=ids,
    )


def mark_undone(tx: Transaction, ids: list[UUID], undo_id: UUID) -> None:
    tx.execute("INSERT INTO undone SELECT unnest(CAST(:ids AS uuid[])), :undo", ids=ids, undo=undo_id)


def later_change(tx: Transaction, ids: list[UUID]) -> Row | None:
    """The latest standing change to one of the same records, to work on the same asset, or to what links to them."""
    shown = """s.id AS change_id, s.at, s.actor, s.operation, s.run_id, l.entity, l.entity_id,
               coalesce(l.after, l.before) AS state"""
    # OFFSET keeps this a lookup for each record. After a large change, stale statistics made it compare all with all.
    same_record = f"""
        SELECT {shown} FROM audit_log own, LATERAL (
            SELECT * FROM audit_log WHERE (entity, entity_id) = (own.entity, own.entity_id) AND id > own.id OFFSET 0) l
        JOIN change_sets s ON s.id = l.change_set_id
        WHERE own.change_set_id = ANY (:ids) AND {_STANDING} ORDER BY l.id DESC LIMIT 1"""
    since = "s.position > (SELECT min(position) FROM change_sets WHERE id = ANY (:ids))"
    # Likewise, IS TRUE makes each IN a hashed set rather than a join.
    later_rows = f"""(SELECT * FROM change_sets s WHERE {since} AND {_STANDING} OFFSET 0) s,
                     LATERAL (SELECT * FROM audit_log WHERE change_set_id = s.id OFFSET 0) l"""
    same_work = f"""
        SELECT {shown} FROM {later_rows}
        WHERE ({_WORKED_ON} IN (SELECT {_WORKED_ON} FROM audit_log WHERE change_set_id = ANY (:ids))) IS TRUE
        ORDER BY l.id DESC LIMIT 1"""
    referring = f"""
        SELECT {shown} FROM {later_rows}
        CROSS JOIN jsonb_each_text(l.after) field JOIN pg_constraint link
            ON link.contype = 'f' AND link.conrelid = to_regclass(quote_ident(l.entity))
        JOIN pg_attribute a ON (a.attrelid, a.attnum, a.attname) = (link.conrelid, link.conkey[1], field.key)
        WHERE ((CAST(CAST(link.confrelid AS regclass) AS text), field.value) IN (
            SELECT entity, CAST(entity_id AS text) FROM audit_log
            WHERE change_set_id = ANY (:ids) AND before IS NULL)) IS TRUE
        ORDER BY l.id DESC LIMIT 1"""
    adds_parents = (
        "SELECT true FROM audit_log WHERE change_set_id = ANY (:ids) AND before IS NULL AND entity = ANY (:t) LIMIT 1"
    )
    if later := tx.row(same_record, ids=ids) or tx.row(same_work, ids=ids):
        return later
    return tx.row(referring, ids=ids) if tx.value(adds_parents, ids=ids, t=_PARENTS) else None


def reverse(tx: Transaction, change_set: UUID) -> None:
    sql = "SELECT entity FROM audit_log WHERE change_set_id = :id GROUP BY entity ORDER BY min(id)"
    touched = tx.column(sql, id=change_set)
    # A plugin's own tables may link to ours, and never ours to them.
    tables = [*TABLES, *(table for table in touched if table not in TABLES)]
    # New rows go before old ones return, as the two may share a unique key. Parents go last.
    order = [
        *(("delete", table) for table in reversed(tables) if table not in _PARENTS),
        *((action, table) for table in tables for action in ("update", "insert")),
        *(("delete", table) for table in reversed(_PARENTS)),
    ]
    for table in touched:
        _release_keys(tx, change_set, table)
    for action, table in order:
        if table in touched:
            # For the columns that have been added since the change.
            defaults: Row = {field.column: field.default for field in kind_of(table).fields}
            defaults["extra"] = {}
            tx.execute(_statement(tx, action, table), id=change_set, table=table, defaults=defaults)


def _release_keys(tx: Transaction, change_set: UUID, table: str) -> None:
    """A key that passed from one record to another must be free before it returns."""
    for key in optional_unique_keys(kind_of(table)):
        tx.execute(
            f"""WITH rows AS MATERIALIZED (
                    SELECT entity_id, lower(before ->> '{key}') AS had, lower(after ->> '{key}') AS got FROM audit_log
                    WHERE change_set_id = :id AND entity = :table
                        AND lower(before ->> '{key}') IS DISTINCT FROM lower(after ->> '{key}'))
                UPDATE {table} SET {key} = NULL
                WHERE id = ANY (ARRAY(SELECT entity_id FROM rows WHERE (got IN (SELECT had FROM rows)) IS TRUE))""",
            id=change_set,
            table=table,
        )


def _statement(tx: Transaction, action: str, name: str) -> str:
    table = '"{}"'.format(name.replace('"', '""'))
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
    return f"""{first_states} INSERT INTO {table} (id, {columns}) OVERRIDING SYSTEM VALUE
               SELECT id, {columns}
               FROM first, jsonb_populate_record(CAST(NULL AS {table}), CAST(:defaults AS jsonb) || before)
               WHERE before IS NOT NULL AND NOT EXISTS (SELECT FROM {table} t WHERE t.id = entity_id)"""
