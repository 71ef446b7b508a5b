"""Which sources have listed an asset, and when."""

import json
from collections.abc import Collection, Iterable
from datetime import date
from operator import itemgetter
from uuid import UUID

from assetpilot.domain.records import Sighting
from assetpilot.store.inventory import bulk
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

COLUMNS = (
    *("asset_id", "source", "source_id", "source_tag", "is_register", "added_asset"),
    *("first_listed_at", "last_listed_at", "has_check_ins", "last_seen_on", "supplied", "missing_since"),
)
# Each import replaces the sighting of every asset in its file, so the earlier ones cannot be kept for ever.
UNDO_DAYS = 30
DROPPED_HOLDER = "dropped holder"
"""A key of `supplied`."""
# Earlier releases stored the day of the import where there were no check-ins.
LAST_SEEN = "CASE WHEN has_check_ins THEN last_seen_on END"
_STORED = (*COLUMNS, "change_set_id", "is_first")
_TAKE_OVER = ", ".join(f"{column} = s.{column}" for column in _STORED[2:])
_SAME = "(s.asset_id, s.source) = (t.asset_id, t.source)"


def of_asset(tx: Transaction, asset_id: int) -> list[Sighting]:
    rows = tx.rows(
        f"""SELECT source, source_id, first_listed_at, last_listed_at, {LAST_SEEN} AS last_seen_on, missing_since
            FROM sightings WHERE asset_id = :id ORDER BY last_seen_on DESC NULLS LAST, source""",
        id=asset_id,
    )
    return [Sighting(**row) for row in rows]


def of_assets(tx: Transaction, assets: Iterable[int]) -> list[Row]:
    """Their times stay text, since an import only writes them back."""
    found = tx.json_rows(
        f"SELECT {', '.join(COLUMNS)} FROM sightings WHERE asset_id IN (SELECT unnest(CAST(:assets AS integer[])))",
        assets=integer_array(assets),
    )
    for sighting in found:
        if sighting["last_seen_on"]:
            sighting["last_seen_on"] = date.fromisoformat(sighting["last_seen_on"])
    return found


def assets_known_as(tx: Transaction, source: str, source_ids: Collection[str]) -> list[int]:
    if not source_ids:
        return []
    return tx.column(
        """SELECT asset_id FROM sightings
           WHERE source = :source AND source_id = ANY (ARRAY(SELECT json_array_elements_text(:ids)))""",
        source=source,
        ids=json.dumps(list(source_ids)),
    )


def by_source_id(tx: Transaction, source: str) -> dict[str, int]:
    sql = "SELECT source_id, asset_id FROM sightings WHERE source = :source AND source_id IS NOT NULL"
    return {row["source_id"]: row["asset_id"] for row in tx.rows(f"{sql} ORDER BY last_listed_at", source=source)}


def still_listed(tx: Transaction, source: str, type: str | None) -> list[int]:
    """Of one type of object, which is what an id has before its colon; or with None, of all."""
    return tx.column(
        """SELECT asset_id FROM sightings WHERE source = :source AND missing_since IS NULL
               AND (CAST(:type AS text) IS NULL OR :type = coalesce(substring(source_id FROM '^([a-z]+):'), ''))""",
        source=source,
        type=type,
    )


def save(tx: Transaction, new: Collection[Row], changed: Collection[Row], change_id: UUID | None = None) -> None:
    """`change_id` is the import's, if it has one to be undone by."""
    if changed:
        tx.execute("CREATE TEMPORARY TABLE staged_sightings (LIKE sightings) ON COMMIT DROP")
        _copy(tx, "staged_sightings", changed, change_id, False)
        tx.execute("ANALYZE staged_sightings (asset_id, source)")
        if change_id:
            tx.execute(f"DELETE FROM earlier_sightings WHERE replaced_at < now() - interval '{UNDO_DAYS} days'")
            tx.execute(
                f"""INSERT INTO earlier_sightings ({", ".join(_STORED)}, replaced_by)
                    SELECT {", ".join(_STORED)}, CAST(:id AS uuid) FROM sightings
                    WHERE (asset_id, source) IN (SELECT asset_id, source FROM staged_sightings)""",
                id=change_id,
            )
        tx.execute(f"UPDATE sightings t SET {_TAKE_OVER} FROM staged_sightings s WHERE {_SAME}")
        tx.execute("DROP TABLE staged_sightings")
    if new:
        _copy(tx, "sightings", new, change_id, True)


def set_aside(tx: Transaction, assets: Iterable[int], heir: int | None = None) -> None:
    """Keep the sightings of assets that are about to be deleted, for an undo. An heir gets those that it lacks."""
    columns, ids = ", ".join(_STORED), integer_array(assets)
    tx.execute(
        f"""WITH gone AS (DELETE FROM sightings WHERE asset_id = ANY (:ids) RETURNING *), inherited AS (
                INSERT INTO sightings ({columns})
                SELECT CAST(:heir AS integer), {", ".join(COLUMNS[1:])}, current_change_set(), true FROM gone
                WHERE CAST(:heir AS integer) IS NOT NULL ON CONFLICT DO NOTHING)
            INSERT INTO earlier_sightings ({columns}, replaced_by) SELECT {columns}, current_change_set() FROM gone""",
        ids=ids,
        heir=heir,
    )


def take_back_undone(tx: Transaction) -> None:
    """Restore what undone imports replaced, through as many of them as follow each other."""
    undone = "t.change_set_id IN (SELECT change_set_id FROM undone)"
    while tx.execute(
        f"""UPDATE sightings t SET {_TAKE_OVER} FROM earlier_sightings s
            WHERE {_SAME} AND s.replaced_by = t.change_set_id AND {undone}"""
    ):
        pass
    tx.execute(f"DELETE FROM sightings t WHERE is_first AND {undone}")
    tx.execute(
        f"""INSERT INTO sightings ({", ".join(_STORED)}) SELECT {", ".join(_STORED)} FROM earlier_sightings
            WHERE replaced_by IN (SELECT change_set_id FROM undone WHERE undo_id = current_change_set())
                AND asset_id IN (SELECT entity_id FROM audit_log WHERE change_set_id = current_change_set()
                                 AND entity = 'assets' AND before IS NULL)
            ON CONFLICT DO NOTHING"""
    )


def refresh_statistics(tx: Transaction) -> None:
    tx.execute("ANALYZE sightings")


def _copy(tx: Transaction, table: str, rows: Iterable[Row], change_id: UUID | None, is_first: bool) -> None:
    origin = (change_id and str(change_id), is_first)
    bulk.copy_rows(tx, table, _STORED, (values + origin for values in map(itemgetter(*COLUMNS), rows)))
