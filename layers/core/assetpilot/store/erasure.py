"""Reading and rewriting any table for an erasure. All of it works only within a write of the operation "erase"."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple
from uuid import UUID

from assetpilot.domain.kinds import TABLES
from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Contention, Row, Transaction

BATCH = 2000


class StoredRow(NamedTuple):
    place: str
    """Where it lies in its table, until it is next changed."""
    run_id: UUID | None
    texts: dict[str, str | None]
    """Its columns that can hold text."""


class Table(NamedTuple):
    name: str
    json_columns: list[str]

    def values_of(self, row: StoredRow) -> Row:
        """With the JSON parsed."""
        return row.texts | {column: json.loads(row.texts[column] or "null") for column in self.json_columns}


def tables(tx: Transaction) -> dict[str, Table]:
    """All that can hold text, by PostgreSQL's own catalogue."""
    rows = tx.rows(
        """SELECT CAST(table_name AS text) AS name,
                  coalesce(array_agg(column_name) FILTER (WHERE is_json), '{}') AS json_columns
           FROM text_columns GROUP BY 1 ORDER BY 1"""
    )
    return {row["name"]: Table(**row) for row in rows}


def read(
    tx: Transaction, table: Table, words: Collection[str] | None, run_ids: Collection[UUID] = ()
) -> Iterator[list[StoredRow]]:
    """In batches: the rows of those runs, and at least all that have one of the words. None stands for any word."""
    tx.execute(
        """DECLARE erasing NO SCROLL CURSOR FOR
           SELECT * FROM erasure_read(CAST(:table AS regclass), CAST(:words AS text[]), CAST(:runs AS uuid[]))""",
        table=table.name,
        words=None if words is None else list(words),
        runs=list(run_ids),
    )
    while batch := tx.rows(f"FETCH {BATCH} FROM erasing"):
        yield [StoredRow(row["place"], row["run"], row["texts"]) for row in batch]
    tx.execute("CLOSE erasing")


def write(tx: Transaction, table: Table, changes: Mapping[str, Row]) -> None:
    """`changes` has new values under each row's place. Nothing is audited."""
    if not changes:
        return
    as_texts = {
        place: {
            column: json.dumps(value) if column in table.json_columns and value is not None else value
            for column, value in values.items()
        }
        for place, values in changes.items()
    }
    sql = "SELECT erasure_write(CAST(:table AS regclass), :changes)"
    if tx.value(sql, table=table.name, changes=json.dumps(as_texts)) != len(changes):
        raise Contention(f"Rows of {table.name} changed during the erasure, so nothing was erased. Try again.")


def resample(tx: Transaction, table: str) -> None:
    tx.execute("SELECT erasure_resample(CAST(:table AS regclass))", table=table)


def in_use(tx: Transaction, texts: Collection[str]) -> set[str]:
    """Those of the texts that are, but for case, the whole value of some field of some record."""
    values = " UNION ALL ".join(f"SELECT lower(value) FROM {table} t, texts_of(to_jsonb(t))" for table in TABLES)
    sql = f"""WITH wanted AS (SELECT json_array_elements_text(:texts) AS text),
                   found AS MATERIALIZED (SELECT DISTINCT value FROM ({values}) stored (value)
                                          WHERE (value IN (SELECT lower(text) FROM wanted)) IS TRUE)
              SELECT text FROM wanted JOIN found ON value = lower(text)"""
    return set(tx.column(sql, texts=json.dumps(list(texts)))) if texts else set()


def conversations_of(tx: Transaction, run_ids: Collection[UUID]) -> list[Row]:
    """The `id` and `status` of these runs, and of all others in their conversations."""
    return tx.rows(
        """SELECT id, status FROM runs
           WHERE conversation_id IN (SELECT conversation_id FROM runs WHERE id = ANY (CAST(:ids AS uuid[])))""",
        ids=list(run_ids),
    )


def events_of(tx: Transaction, run_id: UUID) -> list[Row]:
    """The `place`, `name`, `data` and `id` of a run's events."""
    sql = "SELECT CAST(ctid AS text) AS place, name, data, id FROM run_events WHERE run_id = :run ORDER BY id"
    return tx.rows(sql, run=run_id)


def people_versions(tx: Transaction) -> list[Row]:
    """Every state of every person. Seeding reuses ids, so `life` tells apart the people who have had one."""
    return tx.rows(
        f"""SELECT CAST(l.ctid AS text) AS place, entity_id AS id, before, after,
                  position >= {LATEST_SEED} AS is_since_seed,
                  count(*) FILTER (WHERE before IS NULL AND operation <> 'undo')
                      OVER (PARTITION BY entity_id ORDER BY l.id) AS life
           FROM audit_log l JOIN change_sets s ON s.id = change_set_id WHERE entity = 'people' ORDER BY l.id"""
    )


def versions_of(tx: Transaction, table: str, ids: Collection[int]) -> list[Row]:
    """The `place`, `before` and `after` of the records' rows in the audit trail."""
    sql = """SELECT CAST(ctid AS text) AS place, before, after FROM audit_log
             WHERE entity = :table AND entity_id = ANY (:ids)"""
    return tx.rows(sql, table=table, ids=integer_array(ids))


def records_of(tx: Transaction, table: str, person_ids: Collection[int]) -> list[Row]:
    """The `place` and `state` of each that has one of them as its person."""
    sql = f"SELECT CAST(ctid AS text) AS place, to_jsonb(t) AS state FROM {table} t WHERE person_id = ANY (:people)"
    return tx.rows(sql, people=integer_array(person_ids))


def versions_of_records_of(tx: Transaction, table: str, person_ids: Collection[int]) -> list[Row]:
    """As `versions_of`, for the rows in which the record was theirs and nobody else's. It may have been removed."""
    return tx.rows(
        f"""SELECT CAST(l.ctid AS text) AS place, before, after
            FROM audit_log l JOIN change_sets s ON s.id = change_set_id
            WHERE entity = :table AND position >= {LATEST_SEED}
                AND CAST(coalesce(before, after) ->> 'person_id' AS integer) = ANY (:people)
                AND CAST(coalesce(after, before) ->> 'person_id' AS integer) = ANY (:people)""",
        table=table,
        people=integer_array(person_ids),
    )


def people(tx: Transaction) -> list[Row]:
    return tx.rows(
        "SELECT CAST(ctid AS text) AS place, id, name, email, username, employee_number FROM people ORDER BY id"
    )


def merged_people(tx: Transaction) -> dict[int, int]:
    """For each person who was merged into another, that other."""
    rows = tx.rows("SELECT dropped_record, kept_record FROM merges WHERE entity = 'people'")
    return {row["dropped_record"]: row["kept_record"] for row in rows}


def statements_about(tx: Transaction, entity: str, ids: Collection[int]) -> list[Row]:
    """The `place` of each, and what was `said`."""
    sql = "SELECT CAST(ctid AS text) AS place, said FROM statements WHERE entity = :entity AND entity_id = ANY (:ids)"
    return tx.rows(sql, entity=entity, ids=integer_array(ids))


def end_access(tx: Transaction, names: Collection[str], person_ids: Collection[int], new_name: str) -> int:
    """Revokes the tokens of these names or people, and forgets what the agent remembered for them. Returns how many."""
    lowered = [name.lower() for name in names]
    tx.execute(
        """DELETE FROM memories WHERE caller_id <> 'local'
               AND caller_id IN (SELECT caller_id FROM runs WHERE lower(caller_name) = ANY (:names))""",
        names=lowered,
    )
    revoked = tx.execute(
        """UPDATE tokens SET revoked_at = clock_timestamp()
           WHERE (lower(name) = ANY (:names) OR person_id = ANY (:people)) AND revoked_at IS NULL""",
        names=lowered,
        people=integer_array(person_ids),
    )
    tx.execute("UPDATE tokens SET name = :name WHERE lower(name) = ANY (:names)", name=new_name, names=lowered)
    return revoked


def custom_keys(tx: Transaction, table: str) -> list[str]:
    """All that its records have ever had."""
    sql = "SELECT DISTINCT jsonb_object_keys(after -> 'extra') FROM audit_log WHERE entity = :table ORDER BY 1"
    return tx.column(sql, table=table)


def custom_values(tx: Transaction, table: str, keys: Collection[str]) -> list[str]:
    """All that its records have ever had under the keys, or that a source has said they should have."""
    found = tx.value(
        """SELECT json_agg(value) FROM (
               SELECT after -> 'extra' ->> key AS value FROM audit_log, unnest(CAST(:keys AS text[])) key
               WHERE entity = :table
               UNION SELECT said ->> ('extra.' || key) FROM statements, unnest(CAST(:keys AS text[])) key
               WHERE entity = :table) ever WHERE value <> ''""",
        table=table,
        keys=list(keys),
    )
    return found or []


def column_values(tx: Transaction, table: str, column: str) -> list[str]:
    """All that its records have ever had in a column, and that may have a secret's shape."""
    return tx.column(
        """SELECT value FROM (SELECT DISTINCT after ->> :column AS value FROM audit_log WHERE entity = :table) ever
           WHERE value ~ (SELECT pattern FROM secret_shapes)""",
        table=table,
        column=column,
    )


def forget_spotted(tx: Transaction, table: str, column: str) -> None:
    """So that the column is no longer redacted each time that it is read."""
    tx.execute("DELETE FROM secrets_spotted WHERE entity = :table AND field = :column", table=table, column=column)


def drop_custom_fields(tx: Transaction, table: str, keys: Collection[str]) -> Row:
    """How many `records` had them, and how many `entries` of the audit trail."""
    sql = "SELECT * FROM erase_custom_fields(CAST(:table AS regclass), :keys)"
    return tx.one(sql, table=table, keys=json.dumps(list(keys)))
