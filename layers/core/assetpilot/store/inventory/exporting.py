"""Each kind of record in its native columns, oldest first."""

from collections.abc import Iterator
from typing import Any

from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.query import full_title_of
from assetpilot.store.secrecy import secrecy_of, shown
from assetpilot.store.transaction import Row, Transaction

BATCH = 5000

# A person is written as the plainest reference that finds nobody else.
_MENTIONS = """
    WITH mentions AS (
        SELECT id, CASE
            WHEN count(*) OVER (PARTITION BY lower(name)) = 1
                AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.email) = lower(p.name))
                AND NOT EXISTS (SELECT FROM people o WHERE o.id <> p.id AND lower(o.username) = lower(p.name))
            THEN name
            ELSE coalesce(email, username, name || ' (namesake ' || row_number() OVER (
                PARTITION BY lower(name), coalesce(email, username) ORDER BY id) || ')')
            END AS mention
        FROM people p)"""

# The fields that are not stored, by table and name.
_COMPUTED = {("assets", "due_on"): "(SELECT due_on FROM checkouts WHERE asset_id = t.id AND in_at IS NULL)"}
_OWN_QUERIES = {
    "dependencies": """
        SELECT coalesce(sa.tag, ss.name) AS source, coalesce(ta.tag, ts.name) AS target,
               CASE WHEN t.source > 0 THEN 'asset' ELSE 'service' END AS source_type,
               CASE WHEN t.target > 0 THEN 'asset' ELSE 'service' END AS target_type,
               t.kind, t.group_name AS "group", t.least_up AS min_up
        FROM (SELECT *, max(min_up) OVER (PARTITION BY source, group_name) AS least_up FROM dependencies) t
        LEFT JOIN assets sa ON sa.id = t.source_asset_id
        LEFT JOIN services ss ON ss.id = t.source_service_id
        LEFT JOIN assets ta ON ta.id = t.target_asset_id
        LEFT JOIN services ts ON ts.id = t.target_service_id""",
}


def extra_keys(tx: Transaction, table: str) -> list[str]:
    secrecy, keys = secrecy_of(tx), tx.column(f"SELECT DISTINCT jsonb_object_keys(extra) FROM {table}")
    return sorted(key for key in keys if not secrecy.is_secret(BY_TABLE[table], key))


def batches(tx: Transaction, kind: str, chosen: str | None = None, **params: Any) -> Iterator[list[Row]]:
    """`chosen` selects the `id` and the `place` of each record, if not all are wanted."""
    order = f"JOIN ({chosen}) chosen ON chosen.id = t.id ORDER BY place" if chosen else "ORDER BY t.id"
    query = _OWN_QUERIES.get(kind) or _query(BY_NAME[kind])
    tx.execute(f"DECLARE exported NO SCROLL CURSOR FOR {query} {order}", **params)
    while batch := tx.rows(f"FETCH {BATCH} FROM exported"):
        yield shown(tx, BY_NAME[kind].table, batch)
    tx.execute("CLOSE exported")


def _query(kind: Kind) -> str:
    columns, joins = [], []
    for field in kind.public_fields:
        value = _COMPUTED.get((kind.table, field.column), f"t.{field.column}")
        if field.to:
            names = (
                "mentions"
                if field.to == "people"
                else f"(SELECT id, {full_title_of(field.to)} AS mention FROM {field.to} t)"
            )
            joins.append(f"LEFT JOIN {names} of_{field.column} ON of_{field.column}.id = {value}")
            value = f"of_{field.column}.mention"
        elif field.type == "moment":
            value = f"""to_char({value} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"""
        columns.append(f'{value}{"" if field.type == "whole" else "::text"} AS "{field.name}"')
    columns += ["t.extra"] * kind.has_extra
    return f"{_MENTIONS} SELECT {', '.join(columns)} FROM {kind.table} t {' '.join(joins)}"
