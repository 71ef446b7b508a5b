"""Counting what is in a location. An item that is expected starts as missing, and is found by being scanned."""

import json
from collections.abc import Collection, Mapping
from datetime import date

from assetpilot.domain.custody import held_as
from assetpilot.store.query import integer_array, within
from assetpilot.store.transaction import Row, Transaction

_HERE = within("a.location_id", ":location")
# Only installed equipment is sure to stay where it is while somebody holds it.
_WITH_ITS_HOLDER = f"(a.custodian_id IS NOT NULL AND {held_as('a')} <> 'installed')"
# What is on loan is with its borrower, and a component is inside something else.
_EXPECTED = f"""{_HERE} AND a.status IN ('available', 'in_use', 'maintenance') AND a.parent_id IS NULL
                AND NOT {_WITH_ITS_HOLDER}"""
_SCANNED = "result IN ('found', 'misplaced')"
_HISTORY = "audit_log WHERE (entity, entity_id) = ('{}', {})"
_WHEREABOUTS = "({0} -> 'status', {0} -> 'custodian_id', {0} -> 'location_id', {0} -> 'parent_id')"
_MOVED = f"{_WHEREABOUTS.format('before')} IS DISTINCT FROM {_WHEREABOUTS.format('after')}"


def label_mark(tx: Transaction) -> str:
    return str(tx.value("SELECT mark FROM label_mark"))


def label_addresses(tx: Transaction) -> list[str]:
    return tx.column("SELECT address FROM label_addresses")


def open_in(tx: Transaction, location_id: int) -> Row | None:
    return tx.row("SELECT * FROM stocktakes WHERE location_id = :id AND status = 'open' FOR UPDATE", id=location_id)


def open_ones(tx: Transaction) -> list[str]:
    return tx.column(
        "SELECT l.name FROM stocktakes JOIN locations l ON l.id = location_id WHERE status = 'open' ORDER BY 1"
    )


def start(tx: Transaction, location: Row, today: date) -> Row:
    stocktake = tx.one(
        "INSERT INTO stocktakes (name, location_id, started_on) VALUES (:name, :location, :today) RETURNING *",
        name=f"{location['name'][:480]} {today}",
        location=location["id"],
        today=today,
    )
    tx.execute(
        f"""INSERT INTO stocktake_items (stocktake_id, asset_id, result)
            SELECT :id, a.id, 'missing' FROM assets a WHERE {_EXPECTED} ORDER BY a.id""",
        **_of(stocktake),
    )
    return stocktake


def unknown_codes(tx: Transaction, stocktake: Row) -> list[str]:
    return tx.column(
        "SELECT code FROM stocktake_items WHERE stocktake_id = :id AND result = 'unknown'", id=stocktake["id"]
    )


def record_scans(tx: Transaction, stocktake: Row, assets: Collection[int], unknown: Collection[str]) -> None:
    """`unknown` has every code of the count that names no one asset. A component is where its parent is."""
    tx.execute(
        """DELETE FROM stocktake_items WHERE stocktake_id = :id AND result = 'unknown'
               AND code NOT IN (SELECT json_array_elements_text(:unknown))""",
        id=stocktake["id"],
        unknown=json.dumps(list(unknown)),
    )
    tx.execute(
        f"""INSERT INTO stocktake_items AS item (stocktake_id, asset_id, code, result)
            SELECT CAST(:id AS integer), a.id, NULL,
                   CASE WHEN ({_HERE} OR {within("parent.location_id", ":location")})
                       AND a.status NOT IN ('retired', 'lost') THEN 'found' ELSE 'misplaced' END
            FROM assets a LEFT JOIN assets parent ON parent.id = a.parent_id WHERE a.id = ANY (:assets)
            UNION ALL SELECT :id, NULL, json_array_elements_text(:unknown), 'unknown'
            ON CONFLICT ON CONSTRAINT one_item_each DO UPDATE SET result = excluded.result
                WHERE item.result <> excluded.result""",
        **_of(stocktake),
        assets=integer_array(assets),
        unknown=json.dumps(list(unknown)),
    )


def lock_doubtful(tx: Transaction, stocktake: Row) -> None:
    """Those that applying may change, so that none is lent or moved after it has been judged."""
    tx.execute(
        """SELECT FROM assets WHERE id IN (
               SELECT asset_id FROM stocktake_items WHERE stocktake_id = :id AND result IN ('missing', 'misplaced'))
           ORDER BY id FOR UPDATE""",
        id=stocktake["id"],
    )


def items(tx: Transaction, stocktake: Row) -> list[Row]:
    """`excuse` says why one that is missing or misplaced is to be left as it is."""
    started = tx.value(f"SELECT coalesce(min(id), 0) FROM {_HISTORY.format('stocktakes', ':id')}", id=stocktake["id"])
    history = _HISTORY.format("assets", "a.id")
    rows = tx.value(
        f"""WITH RECURSIVE seen_elsewhere AS MATERIALIZED (
                SELECT asset_id AS id FROM stocktake_items WHERE {_SCANNED} AND stocktake_id = ANY (ARRAY(
                    SELECT id FROM stocktakes other WHERE id <> :id AND (status = 'open' OR EXISTS (
                        SELECT FROM {_HISTORY.format("stocktakes", "other.id")} AND id > :started
                            AND before ->> 'status' = 'open'))))
            ), around_seen (id) AS (
                SELECT parent_id FROM assets WHERE parent_id IS NOT NULL AND id IN (
                    SELECT asset_id FROM stocktake_items WHERE stocktake_id = :id AND {_SCANNED}
                    UNION ALL TABLE seen_elsewhere)
                UNION SELECT parent_id FROM around_seen JOIN assets USING (id) WHERE parent_id IS NOT NULL
            ), merged AS MATERIALIZED (
                SELECT kept_record AS id FROM merges m WHERE entity = 'assets' AND EXISTS (
                    SELECT FROM {_HISTORY.format("merges", "m.id")} AND id > :started))
            SELECT json_agg(item ORDER BY tag, code) FROM (
                SELECT i.id AS item_id, result, code, a.id, tag, serial, a.name, a.status, a.custodian_id, a.parent_id,
                       (SELECT name FROM locations WHERE id = a.location_id) AS location,
                       (SELECT name FROM people WHERE id = a.custodian_id) AS custodian,
                       {_HERE} AS is_here,
                       CASE result WHEN 'missing' THEN CASE
                           WHEN ({_EXPECTED}) IS NOT TRUE THEN 'It has been moved, lent or retired since the start.'
                           WHEN a.status = 'maintenance' THEN 'It is in maintenance.'
                           WHEN a.id IN (TABLE seen_elsewhere) THEN 'It was scanned in another count at the same time.'
                           WHEN a.id IN (TABLE around_seen) THEN 'One of its components was scanned.'
                           WHEN EXISTS (SELECT FROM sightings WHERE asset_id = a.id AND last_seen_on >= :started_on)
                               THEN 'It has reported to a source since the count began.'
                           WHEN EXISTS (SELECT FROM {history} AND id > :started AND {_MOVED})
                               THEN 'It was returned or moved during the count.'
                           WHEN a.id IN (TABLE merged) OR EXISTS (
                               SELECT FROM {history} AND id > :started AND before -> 'tag' <> after -> 'tag')
                               THEN 'It was merged or given another tag during the count.'
                           WHEN EXISTS (SELECT FROM dependencies WHERE source = a.id OR target = a.id)
                               THEN 'It has dependencies, so it may be virtual or hard to reach.' END
                       WHEN 'misplaced' THEN CASE
                           WHEN a.status = 'retired' THEN 'It is retired.'
                           WHEN a.disposed_on IS NOT NULL THEN 'It has been written off.'
                           WHEN EXISTS (SELECT FROM {history} AND {_MOVED}
                               AND id > (SELECT max(id) FROM {_HISTORY.format("stocktake_items", "i.id")}))
                               THEN 'It has been moved, lent or lost since it was scanned.'
                           WHEN a.status = 'lost' AND EXISTS (
                               SELECT FROM people WHERE id = a.custodian_id AND retired_on IS NOT NULL)
                               THEN 'Its holder has left, so somebody must take it back.'
                           WHEN a.status <> 'lost' AND a.parent_id IS NOT NULL
                               THEN 'It is recorded as a component, and goes where its parent goes.' END
                       END AS excuse
                FROM stocktake_items i LEFT JOIN assets a ON a.id = asset_id WHERE stocktake_id = :id) item""",
        **_of(stocktake),
        started=started,
        started_on=stocktake["started_on"],
    )
    return list(rows or ())


def statuses_when_found(tx: Transaction, lost: Collection[int]) -> dict[int, str]:
    """Each keeps its holder. One that was installed is so again."""
    rows = tx.rows(
        f"""SELECT id, CASE
                WHEN EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL) THEN 'checked_out'
                WHEN custodian_id IS NOT NULL OR parent_id IS NOT NULL OR 'in_use' = (
                    SELECT before ->> 'status' FROM {_HISTORY.format("assets", "a.id")}
                        AND before ->> 'status' <> 'lost' AND before ->> 'custodian_id' IS NULL
                        AND after ->> 'status' = 'lost' ORDER BY id DESC LIMIT 1) THEN 'in_use'
                ELSE 'available' END AS status
            FROM assets a WHERE id = ANY (:ids)""",
        ids=integer_array(lost),
    )
    return {row["id"]: row["status"] for row in rows}


def record_excuses(tx: Transaction, excuses: Mapping[int, str]) -> None:
    """By the items' ids."""
    tx.execute(
        "UPDATE stocktake_items SET excuse = value FROM json_each_text(:excuses) WHERE id = CAST(key AS integer)",
        excuses=json.dumps(excuses),
    )


def with_their_holders(tx: Transaction, stocktake: Row) -> Row:
    """How many are recorded there but not counted, since they are `lent`, or `held` without a loan."""
    return tx.one(
        f"""SELECT count(*) FILTER (WHERE status = 'checked_out') AS lent,
                   count(*) FILTER (WHERE status IN ('in_use', 'maintenance') AND {_WITH_ITS_HOLDER}) AS held
            FROM assets a WHERE {_HERE} AND custodian_id IS NOT NULL
                AND NOT EXISTS (SELECT FROM stocktake_items WHERE stocktake_id = :id AND asset_id = a.id)""",
        **_of(stocktake),
    )


def _of(stocktake: Row) -> Row:
    return {"id": stocktake["id"], "location": stocktake["location_id"]}
