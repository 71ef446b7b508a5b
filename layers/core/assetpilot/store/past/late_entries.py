"""What had happened by a day, according to today's records, but was entered only afterwards."""

from datetime import date, datetime

from assetpilot.store.past.tables import PastTable
from assetpilot.store.past.transaction import PastTransaction


def last_id(tx: PastTransaction, table: PastTable) -> int:
    """Of the records that had been entered by the day, or 0. Those that were entered later have higher ones."""
    earlier = f"entity = '{table.name}' AND NOT ({tx.boundary.later})"
    return int(tx.present.value(f"SELECT entity_id FROM audit_log WHERE {earlier} ORDER BY 1 DESC LIMIT 1") or 0)


def added_late(tx: PastTransaction, table: PastTable, after_id: int, column: str, limit: date | datetime) -> int:
    """How many records did not exist yet, though the column dates them before the limit."""
    sql = f"SELECT count(*) FROM {table.name} WHERE id > :id AND {column} < :limit"
    return int(tx.present.value(sql, id=after_id, limit=limit))


def dated_late(tx: PastTransaction, table: PastTable, column: str, limit: date | datetime) -> int:
    """How many records had the column blank, though it now has a date before the limit."""
    first_later = f"SELECT before FROM audit_log WHERE {table.later} AND entity_id = t.id ORDER BY id LIMIT 1"
    sql = f"""SELECT count(*) FROM {table.name} t, LATERAL ({first_later}) stood
              WHERE {column} < :limit AND t.id IN (SELECT entity_id FROM audit_log WHERE {table.later})
                  AND before IS NOT NULL AND before ->> '{column}' IS NULL"""
    return int(tx.present.value(sql, limit=limit))


def values_before(tx: PastTransaction, table: str, column: str, value: str) -> list[str]:
    """What else the column held on the day, in the first few records that have the value today."""
    ids = tx.present.column(f"SELECT id FROM {table} WHERE lower({column}) = lower(:value) LIMIT 3", value=value)
    sql = f"SELECT {column} FROM {table} WHERE id = ANY (:ids) AND lower({column}) <> lower(:value) ORDER BY id"
    return tx.column(sql, ids=ids, value=value) if ids else []


def first_later_change(tx: PastTransaction, table: PastTable) -> datetime:
    entry = f"SELECT change_set_id FROM audit_log WHERE {table.later} ORDER BY id LIMIT 1"
    at: datetime = tx.present.value(f"SELECT at FROM change_sets WHERE id = ({entry})")
    return at
