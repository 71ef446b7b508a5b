"""Which sources have listed an asset, and when."""

import json
from collections.abc import Collection, Iterable

from assetpilot.domain.records import Sighting
from assetpilot.store import bulk
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

COLUMNS = (
    *("asset_id", "source", "source_id", "source_tag", "is_register", "added_asset"),
    *("first_listed_at", "last_listed_at", "has_check_ins", "last_seen_on", "supplied"),
)


def of_asset(tx: Transaction, asset_id: int) -> list[Sighting]:
    rows = tx.rows(
        """SELECT source, source_id, first_listed_at, last_listed_at, last_seen_on FROM sightings
           WHERE asset_id = :id ORDER BY last_seen_on DESC NULLS LAST, source""",
        id=asset_id,
    )
    return [Sighting(**row) for row in rows]


def of_assets(tx: Transaction, assets: Iterable[int]) -> list[Row]:
    # Times stay text: an import only writes them back, and the driver is slow to parse them.
    columns = ", ".join(f"CAST({each} AS text) AS {each}" if each.endswith("_at") else each for each in COLUMNS)
    return tx.rows(
        f"SELECT {columns} FROM sightings WHERE asset_id IN (SELECT unnest(CAST(:assets AS integer[])))",
        assets=integer_array(assets),
    )


def assets_known_as(tx: Transaction, source: str, source_ids: Collection[str]) -> list[int]:
    if not source_ids:
        return []
    return tx.column(
        """SELECT asset_id FROM sightings
           WHERE source = :source AND source_id = ANY (ARRAY(SELECT json_array_elements_text(:ids)))""",
        source=source,
        ids=json.dumps(list(source_ids)),
    )


def save(tx: Transaction, new: Collection[Row], changed: Collection[Row]) -> None:
    if changed:
        tx.execute("CREATE TEMPORARY TABLE staged_sightings (LIKE sightings) ON COMMIT DROP")
        _copy(tx, "staged_sightings", changed)
        tx.execute("ANALYZE staged_sightings (asset_id, source)")
        assignments = ", ".join(f"{column} = s.{column}" for column in COLUMNS[2:])
        tx.execute(f"""UPDATE sightings t SET {assignments} FROM staged_sightings s
                       WHERE (s.asset_id, s.source) = (t.asset_id, t.source)""")
    if new:
        _copy(tx, "sightings", new)


def refresh_statistics(tx: Transaction) -> None:
    tx.execute("ANALYZE sightings")


def _copy(tx: Transaction, table: str, rows: Iterable[Row]) -> None:
    bulk.copy_rows(tx, table, COLUMNS, ([row[column] for column in COLUMNS] for row in rows))
