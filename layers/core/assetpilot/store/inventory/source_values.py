"""What sources have said of records, and what people have changed since."""

import json
from collections.abc import Iterable, Mapping
from uuid import UUID

from assetpilot.store.inventory import bulk
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

_STANDING = "NOT EXISTS (SELECT FROM undone WHERE change_set_id = {}.change_set_id)"
_IDS = "unnest(CAST(:ids AS integer[])) AS wanted (id)"


def history(tx: Transaction, source: str, table: str, ids: Iterable[int]) -> list[Row]:
    """Each record's addition, and its changes by people and by imports of no known source, oldest first.

    `by` is `source`, `person` or `other`. What a rule changed counts as a person's, since no source said it.
    A record that has never changed comes without its `after`.
    """
    return tx.rows(
        f"""SELECT entity_id, by, actor, at, before, CASE WHEN versions > 1 THEN after END AS after FROM (
                SELECT l.*, s.actor, CAST(s.at AS text) AS at, count(*) OVER (PARTITION BY entity_id) AS versions,
                       CASE WHEN s.operation IN ('seed', 'migration') THEN 'other'
                            WHEN s.operation <> 'import' OR rule IS NOT NULL THEN 'person'
                            WHEN told IS NULL OR :source = ANY (told) THEN 'source' ELSE 'other' END AS by,
                       told IS NOT NULL AND rule IS NULL AS is_stated
                FROM {_IDS},
                    LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = (:table, wanted.id) OFFSET 0) l
                JOIN change_sets s ON s.id = l.change_set_id
                LEFT JOIN (SELECT change_set_id, array_agg(source) AS told FROM import_sources GROUP BY 1) i
                    USING (change_set_id)
                WHERE s.operation <> 'undo' AND l.after IS NOT NULL AND {_STANDING.format("l")}) versions
            WHERE before IS NULL OR (by <> 'other' AND NOT is_stated) ORDER BY id""",
        source=source,
        table=table,
        ids=integer_array(ids),
    )


def said(tx: Transaction, source: str | None, entity: str, ids: Iterable[int] | None) -> dict[tuple[str, int], Row]:
    """The latest word on each field, by source and record. None stands for all."""
    records = "statements t" if ids is None else f"{_IDS} JOIN statements t ON entity_id = wanted.id"
    rows = tx.rows(
        f"""SELECT source, entity_id, said FROM {records}
            WHERE entity = :entity AND source = coalesce(:source, source) AND {_STANDING.format("t")} ORDER BY t.id""",
        source=source,
        entity=entity,
        ids=integer_array(ids or ()),
    )
    latest: dict[tuple[str, int], Row] = {}
    for row in rows:
        latest.setdefault((row["source"], row["entity_id"]), {}).update(row["said"])
    return latest


def save(tx: Transaction, source: str, news: Mapping[tuple[str, int], Row], change_id: UUID | None) -> None:
    if change_id:
        sql = "INSERT INTO import_sources VALUES (:id, :source) ON CONFLICT DO NOTHING"
        tx.execute(sql, id=change_id, source=source)
    if news:
        rows = ((source, entity, id, values, change_id) for (entity, id), values in news.items())
        bulk.copy_rows(tx, "statements", ("source", "entity", "entity_id", "said", "change_set_id"), rows)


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
