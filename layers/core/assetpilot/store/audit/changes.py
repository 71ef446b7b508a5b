"""A change set's rows, and how many records a caller has changed."""

from datetime import datetime
from typing import Any
from uuid import UUID

from assetpilot.domain.changes import UNAUDITED
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.store.secrecy import shown_states
from assetpilot.store.transaction import Row, Transaction

# A checkout or a task counts as its asset.
_PARTS = [(kind.table, kind[kind.part_of]) for kind in BY_TABLE.values() if kind.part_of]
_COUNTS_AS = "SELECT CASE entity {} ELSE entity END AS whole, CASE entity {} ELSE entity_id END AS whole_id".format(
    " ".join(f"WHEN '{table}' THEN '{link.to}'" for table, link in _PARTS),
    " ".join(f"WHEN '{table}' THEN (coalesce(after, before) ->> '{link.column}')::integer" for table, link in _PARTS),
)


def rows_of(tx: Transaction, change_set: UUID, limit: int | None = None) -> list[Row]:
    rows = tx.rows(
        f"""{_COUNTS_AS}, entity, entity_id, before, after FROM audit_log
            WHERE change_set_id = :id ORDER BY id LIMIT :limit""",
        id=change_set,
        limit=limit,
    )
    return shown_states(tx, rows)


def count_changes(tx: Transaction, change_set: UUID) -> int:
    return int(tx.value("SELECT count(*) FROM audit_log WHERE change_set_id = :id", id=change_set))


def count_by_table(tx: Transaction, change_set: UUID) -> dict[str, int]:
    rows = tx.rows(
        "SELECT entity, count(DISTINCT entity_id) FROM audit_log WHERE change_set_id = :id GROUP BY entity",
        id=change_set,
    )
    return {row["entity"]: row["count"] for row in rows}


def declared_change_set(tx: Transaction) -> UUID:
    """That of the write which is under way."""
    return UUID(tx.value("SELECT CAST(current_setting('assetpilot.change_set') AS jsonb) ->> 'id'"))


def is_stored(tx: Transaction, change_set: UUID) -> bool:
    """A change set is stored with its first change."""
    return bool(tx.value("SELECT true FROM change_sets WHERE id = :id", id=change_set))


def unaudited_writes(tx: Transaction) -> dict[str, int]:
    """For each table outside the audit trail, a count of written rows that only grows within a transaction."""
    rows = tx.rows(
        """SELECT CAST(CAST(oid AS regclass) AS text) AS name, pg_stat_get_xact_tuples_inserted(oid)
                  + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid) AS written
           FROM pg_class WHERE relkind = 'r' AND relpersistence <> 't' AND relnamespace <> 'pg_catalog'::regnamespace
               AND relname NOT IN ('audit_log', 'change_sets', 'sightings', 'earlier_sightings', 'custom_field_tally')
               AND relname NOT IN ('queue', 'secret_shapes', 'secrets_spotted', 'aliases', 'changed_fields')
               AND oid NOT IN (SELECT tgrelid FROM pg_trigger WHERE tgfoid = 'audit_changes'::regproc)"""
    )
    return {row["name"]: row["written"] for row in rows}


def note_unaudited(tx: Transaction, table: str, rows: int, words: str | None = None) -> None:
    tx.execute(
        """INSERT INTO audit_log (change_set_id, entity, entity_id, after)
           VALUES (current_change_set(), :entity, 0, :note)""",
        entity=UNAUDITED,
        note={"table": table, "rows": rows} | ({"words": words} if words else {}),
    )


def changed_in_conversation(tx: Transaction, conversation_id: UUID, only: str | None = None) -> int:
    """Records since the last approval. `only` is a table."""
    return _since_approval(tx, "run_id IN (SELECT id FROM runs WHERE conversation_id = :id)", only, id=conversation_id)


def changed_by(tx: Transaction, caller_id: str, face: str, since: datetime, only: str | None = None) -> int:
    where = "caller_id = :caller AND face = :face AND at > :since"
    return _since_approval(tx, where, only, caller=caller_id, face=face, since=since)


def lock_caller(tx: Transaction, caller_id: str) -> None:
    """Or calls made at the same time would not count each other."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtextextended(:id, 1))", id=caller_id)


def _since_approval(tx: Transaction, where: str, only: str | None, **params: Any) -> int:
    return int(
        tx.value(
            f"""WITH own AS (SELECT id, position, approved_by FROM change_sets WHERE {where})
                SELECT count(DISTINCT (whole, whole_id)) FILTER (WHERE whole <> '{UNAUDITED}')
                       + coalesce(sum(CAST(after ->> 'rows' AS bigint)) FILTER (WHERE whole = '{UNAUDITED}'), 0)
                FROM ({_COUNTS_AS}, after FROM own JOIN audit_log ON change_set_id = own.id
                      WHERE position > (SELECT coalesce(max(position), 0) FROM own WHERE approved_by IS NOT NULL)
                ) changed
                WHERE whole = coalesce(:only, whole)""",
            only=only,
            **params,
        )
    )
