"""Where the sources and the inventory disagree. Each function answers with `{total, items}`."""

from datetime import date

from assetpilot.domain.serials import MEANINGLESS
from assetpilot.store.inventory.sightings import DROPPED_HOLDER, LAST_SEEN
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Row, Transaction

_OUT_OF_USE = "a.status IN ('retired', 'lost')"
_ASSET = "a.id, a.tag, a.name, a.serial, a.status"
_SHOWN = f"""{_ASSET}, (SELECT name FROM people WHERE id = a.custodian_id) AS custodian, s.source,
             {LAST_SEEN} AS last_seen_on, s.missing_since"""
_OF_SOURCE = "(CAST(:source AS text) IS NULL OR source = :source)"
# A register goes on listing a device that has gone, so check-ins count for more than a listing.
_LAST_SEEN = f"""(SELECT DISTINCT ON (asset_id) * FROM sightings WHERE {_OF_SOURCE}
                  ORDER BY asset_id, has_check_ins DESC, {LAST_SEEN} DESC NULLS LAST, last_listed_at DESC, source) s
                 JOIN assets a ON a.id = s.asset_id"""


def sources(tx: Transaction) -> list[Row]:
    return tx.rows("""SELECT source AS name, count(*) AS assets, max(last_listed_at) AS last_imported_at
                      FROM sightings GROUP BY source ORDER BY source""")


def named(tx: Transaction) -> list[str]:
    """A source of people alone has no sightings, and may still disagree."""
    return tx.column("SELECT DISTINCT source FROM discrepancies WHERE person_id IS NOT NULL ORDER BY 1")


def without_source(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM assets a WHERE NOT EXISTS (SELECT FROM sightings WHERE asset_id = a.id)"))


def unregistered(tx: Transaction, source: str | None, limit: int, offset: int) -> Row:
    """Assets that came in through a source, and that no other register has listed since."""
    where = Conditions()
    where.add("s.source = :source", source=source)
    where.add("""EXISTS (SELECT FROM sightings WHERE asset_id = a.id AND added_asset
                                               AND (source = s.source OR NOT is_register))""")
    where.add("NOT EXISTS (SELECT FROM sightings WHERE asset_id = a.id AND is_register AND source <> s.source)")
    where.add("true" if source else "s.added_asset AND NOT s.is_register")
    return page_of(tx, _SHOWN, "sightings s JOIN assets a ON a.id = s.asset_id", where, "a.id", limit, offset)


def unseen(tx: Transaction, source: str | None, since: date, limit: int, offset: int) -> Row:
    where = _last_seen_by(source)
    latest = "CASE WHEN has_check_ins THEN s.last_seen_on ELSE CAST(last_listed_at AS date) END"
    where.add(f"NOT {_OUT_OF_USE} AND coalesce({latest} <= :since, true)", since=since)
    return page_of(tx, _SHOWN, _LAST_SEEN, where, f"{latest} NULLS FIRST, a.id", limit, offset)


def only_listed(tx: Transaction, source: str | None) -> int:
    sql = f"SELECT count(*) FROM {_LAST_SEEN} WHERE NOT has_check_ins AND NOT {_OUT_OF_USE}"
    return int(tx.value(sql, source=source))


def no_longer_listed(tx: Transaction, source: str | None, limit: int, offset: int) -> Row:
    return _sighted(tx, source, "s.missing_since IS NOT NULL", limit, offset)


def without_their_holder(tx: Transaction, source: str | None, limit: int, offset: int) -> Row:
    return _sighted(tx, source, f"s.supplied -> '{DROPPED_HOLDER}' = to_jsonb(a.custodian_id)", limit, offset)


def _sighted(tx: Transaction, source: str | None, condition: str, limit: int, offset: int) -> Row:
    where = Conditions()
    where.add("s.source = :source", source=source)
    where.add(f"{condition} AND NOT {_OUT_OF_USE}")
    return page_of(tx, _SHOWN, "sightings s JOIN assets a ON a.id = s.asset_id", where, "a.id, s.source", limit, offset)


def written_off_but_seen(tx: Transaction, source: str | None, since: date, limit: int, offset: int) -> Row:
    where = _last_seen_by(source)
    where.add(f"{_OUT_OF_USE} AND s.has_check_ins AND s.last_seen_on > :since", since=since)
    return page_of(tx, _SHOWN, _LAST_SEEN, where, "s.last_seen_on DESC, a.id", limit, offset)


def duplicates(tx: Transaction, source: str | None, limit: int, offset: int) -> Row:
    """Assets that share a serial, or a name where a source added one of them with no serial to match it by."""
    found: Row = tx.value(
        f"""WITH alike AS (
                SELECT 'serial' AS same, lower(serial) AS key, min(serial) AS value, array_agg(id ORDER BY id) AS ids
                FROM assets WHERE serial IS NOT NULL GROUP BY key
                HAVING count(*) > 1 AND min(lower(serial)) !~ :meaningless
                UNION ALL
                SELECT 'name', lower(name) AS key, min(name), array_agg(id ORDER BY id) FROM assets
                WHERE name IS DISTINCT FROM model AND lower(name) IN (
                    SELECT lower(name) FROM assets JOIN sightings ON asset_id = id
                    WHERE added_asset AND NOT is_register AND source_tag IS NULL
                        AND (serial IS NULL OR lower(serial) ~ :meaningless))
                GROUP BY key HAVING count(*) > 1
            ), groups AS (
                SELECT * FROM alike WHERE CAST(:source AS text) IS NULL
                    OR EXISTS (SELECT FROM sightings WHERE asset_id = ANY (ids) AND source = :source))
            SELECT json_build_object('total', (SELECT count(*) FROM groups), 'items', ARRAY(
                SELECT json_build_object('same', same, 'value', value, 'assets', json_build_object(
                    'total', cardinality(ids),
                    'items', ARRAY(SELECT to_json(shown) FROM (
                        SELECT {_ASSET} FROM assets a WHERE id = ANY (ids) ORDER BY id LIMIT {limit:d}) shown)))
                FROM groups ORDER BY same DESC, key LIMIT {limit:d} OFFSET {offset:d}))""",
        source=source,
        meaningless=MEANINGLESS,
    )
    return found


def _last_seen_by(source: str | None) -> Conditions:
    where = Conditions()
    where.params["source"] = source
    return where
