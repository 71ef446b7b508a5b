"""What sources have said of records, and what people have changed since."""

import json
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import chain
from typing import NamedTuple
from uuid import UUID

from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.inventory import bulk
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

_STANDING = "NOT EXISTS (SELECT FROM undone WHERE change_set_id = {}.change_set_id)"
_IDS = "unnest(CAST(:ids AS integer[])) AS wanted (id)"


class Objection(NamedTuple):
    """A source's dispute of one field begins, or is `over`."""

    source: str
    table: str
    record_id: int
    field: str
    said: str | None
    state: str


def history(tx: Transaction, source: str, table: str, ids: Iterable[int], of_every_import: bool) -> list[Row]:
    """Each record's addition, and its changes by people and by imports of no known source, oldest first.

    `by` is `source`, `person`, `merge` or `other`. What a rule changed counts as a person's, since no source said it.
    An addition comes without its `after` if the record has never changed, or if another source made it.
    """
    return tx.json_rows(
        f"""SELECT id, entity_id, by, actor, at, before,
                   CASE WHEN versions > 1 AND (before IS NOT NULL OR by <> 'other') THEN after END AS after FROM (
                SELECT l.*, s.actor, CAST(s.at AS text) AS at, count(*) OVER (PARTITION BY entity_id) AS versions,
                       CASE WHEN s.operation IN ('seed', 'migration') THEN 'other'
                            WHEN s.operation = 'merge_records' THEN 'merge'
                            WHEN s.operation <> 'import' OR rule IS NOT NULL THEN 'person'
                            WHEN told IS NULL OR :source = ANY (told) THEN 'source' ELSE 'other' END AS by,
                       told IS NOT NULL AND rule IS NULL AS is_stated
                FROM {_IDS},
                    LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = (:table, wanted.id) OFFSET 0) l
                JOIN change_sets s ON s.id = l.change_set_id
                LEFT JOIN (SELECT change_set_id, array_agg(source) AS told FROM import_sources GROUP BY 1) i
                    USING (change_set_id)
                WHERE s.operation <> 'undo' AND {_STANDING.format("l")}) versions
            WHERE versions.after IS NOT NULL
                AND (before IS NULL OR CASE WHEN is_stated THEN :every ELSE by <> 'other' END)
            ORDER BY id""",
        source=source,
        table=table,
        ids=integer_array(ids),
        every=of_every_import,
    )


def first_listings(tx: Transaction, table: str, ids: Iterable[int], but_for: str) -> list[Row]:
    """The `source` and the `after` of each record that another source added, by listing it and not by a mention."""
    return tx.json_rows(
        f"""SELECT entity_id, i.source, after FROM {_IDS}, LATERAL (
                SELECT * FROM audit_log WHERE (entity, entity_id) = (:table, wanted.id) AND before IS NULL
                ORDER BY id DESC LIMIT 1) added
            JOIN import_sources i USING (change_set_id)
            WHERE i.source <> :but_for AND (:table = 'assets' OR change_set_id IN (
                SELECT change_set_id FROM imported_tables WHERE entity = :table))""",
        table=table,
        ids=integer_array(ids),
        but_for=but_for,
    )


def statements(
    tx: Transaction, entity: str, ids: Iterable[int] | None, source: str | None = None, but_for: str = ""
) -> list[Row]:
    """What was `said` of these records, oldest first. None stands for all."""
    # OFFSET keeps this a lookup for each record, where the planner would read the whole table for a few hundred.
    of_each = "LATERAL (SELECT * FROM statements WHERE (entity, entity_id) = (:entity, wanted.id) OFFSET 0) t"
    records = "statements t" if ids is None else f"{_IDS}, {of_each}"
    return tx.json_rows(
        f"""SELECT source, entity_id, said, coalesce(after_entry, 0) AS after_entry FROM {records}
            WHERE entity = :entity AND source = coalesce(:source, source) AND source <> :but_for AND dispute IS NULL
                AND {_STANDING.format("t")} ORDER BY t.id""",
        source=source,
        but_for=but_for,
        entity=entity,
        ids=integer_array(ids or ()),
    )


def said(tx: Transaction, source: str | None, entity: str, ids: Iterable[int] | None) -> dict[tuple[str, int], Row]:
    """The latest word on each field, by source and record."""
    latest: dict[tuple[str, int], Row] = {}
    for row in statements(tx, entity, ids, source):
        latest.setdefault((row["source"], row["entity_id"]), {}).update(row["said"])
    return latest


def disputes(tx: Transaction, table: str, ids: Iterable[int]) -> list[Row]:
    """Every source's, whether or not they are settled."""
    return tx.json_rows(
        f"""SELECT source, entity_id, name, said, dispute, winner FROM disputes
            WHERE entity = :table AND entity_id IN (SELECT id FROM {_IDS})""",
        table=table,
        ids=integer_array(ids),
    )


def discrepancies_among_latest(tx: Transaction, objections: int) -> int:
    """How many of the objections that were saved last a search would now show."""
    first = tx.value("SELECT id FROM statements ORDER BY id DESC LIMIT 1 OFFSET :rest", rest=objections - 1)
    return int(tx.value("SELECT count(*) FROM unsettled_disputes WHERE id >= :first", first=first))


def heirs(tx: Transaction) -> dict[str, dict[int, int]]:
    """By table, the record that each merged one has become."""
    found: dict[str, dict[int, int]] = {}
    for row in tx.rows("SELECT entity, dropped_record, kept_record FROM merges"):
        found.setdefault(row["entity"], {})[row["dropped_record"]] = row["kept_record"]
    return found


def has_other_sources(tx: Transaction, source: str) -> bool:
    sql = """SELECT EXISTS (SELECT FROM import_sources WHERE source <> :source)
                 OR EXISTS (SELECT FROM imported_tables WHERE source <> :source)"""
    return bool(tx.value(sql, source=source))


def removed(tx: Transaction, table: str, by_imports_too: bool) -> list[Row]:
    """The last state of each record that a person or a rule has removed."""
    return tx.column(
        f"""SELECT before FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
            WHERE entity = :table AND after IS NULL AND {_STANDING.format("l")}
                AND s.operation NOT IN ('undo', 'seed', 'migration')
                AND (s.operation <> 'import' OR rule IS NOT NULL OR :by_imports_too)
                AND s.position > {LATEST_SEED}""",
        table=table,
        by_imports_too=by_imports_too,
    )


def save(
    tx: Transaction,
    source: str,
    news: Mapping[tuple[str, int], Row],
    objections: Collection[Objection],
    change_id: UUID | None,
    now: datetime,
) -> None:
    if change_id:
        sql = "INSERT INTO import_sources VALUES (:id, :source) ON CONFLICT DO NOTHING"
        tx.execute(sql, id=change_id, source=source)
    if not (news or objections):
        return
    when = (change_id and str(change_id), now.isoformat(), tx.value("SELECT coalesce(max(id), 0) FROM audit_log"))
    rows = chain(
        ((source, entity, id, values, None, *when) for (entity, id), values in news.items()),
        ((each.source, each.table, each.record_id, {each.field: each.said}, each.state, *when) for each in objections),
    )
    columns = ("source", "entity", "entity_id", "said", "dispute", "change_set_id", "at", "after_entry")
    bulk.copy_rows(tx, "statements", columns, rows)


def earlier_import(tx: Transaction, source: str, table: str, fingerprint: bytes) -> Row | None:
    """When a file was last imported `at`, and whether it `is_superseded` by another of the source's."""
    return tx.row(
        f"""WITH given AS (SELECT * FROM imported_tables t
                           WHERE (source, entity) = (:source, :table) AND {_STANDING.format("t")})
            SELECT at, id < (SELECT max(id) FROM given) AS is_superseded FROM given
            WHERE fingerprint = :fingerprint ORDER BY id DESC LIMIT 1""",
        source=source,
        table=table,
        fingerprint=fingerprint,
    )


def note_import(
    tx: Transaction, source: str, table: str, fingerprint: bytes | None, change_id: UUID | None, now: datetime
) -> None:
    tx.execute(
        """INSERT INTO imported_tables (source, entity, fingerprint, change_set_id, at)
           VALUES (:source, :table, :fingerprint, :change_id, :now)""",
        source=source,
        table=table,
        fingerprint=fingerprint,
        change_id=change_id,
        now=now,
    )


def added_by_imports(tx: Transaction, table: str, ids: Iterable[int]) -> set[int]:
    return set(
        tx.column(
            """SELECT entity_id FROM audit_trail WHERE entity = :table AND entity_id = ANY (:ids)
                   AND before IS NULL AND operation = 'import'""",
            table=table,
            ids=integer_array(ids),
        )
    )


def mappings(tx: Transaction) -> list[Row]:
    return tx.rows("SELECT * FROM mappings ORDER BY saved_at DESC LIMIT 1000")


def save_mapping(tx: Transaction, source: str, layout: str, kind: str, **parts: object) -> None:
    tx.execute(
        """INSERT INTO mappings VALUES (:source, :layout, :kind, :headers, :columns, :labels)
           ON CONFLICT (source, layout) DO UPDATE SET kind = excluded.kind, columns = excluded.columns,
               labels = excluded.labels, saved_at = excluded.saved_at""",
        source=source,
        layout=layout,
        kind=kind,
        **{name: json.dumps(part) for name, part in parts.items()},
    )


def forget_mappings(tx: Transaction, source: str) -> None:
    tx.execute("DELETE FROM mappings WHERE source = :source", source=source)
