"""Each kind of record in its native columns, oldest first."""

from collections.abc import Iterator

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

_QUERIES = {
    "locations": "SELECT name, city, extra FROM locations ORDER BY id",
    "people": "SELECT name, email, username, department, retired_on::text, extra FROM people ORDER BY id",
    "services": f"""{_MENTIONS}
        SELECT s.name, s.criticality, m.mention AS owner, s.extra
        FROM services s LEFT JOIN mentions m ON m.id = s.owner_id ORDER BY s.id""",
    "assets": f"""{_MENTIONS}
        SELECT a.tag, a.name, a.category, a.status, a.serial, a.manufacturer, a.model, l.name AS location,
               m.mention AS custodian, c.due_on::text, a.purchased_on::text, a.purchase_cost::text,
               a.warranty_until::text, a.notes, a.extra
        FROM assets a
        LEFT JOIN locations l ON l.id = a.location_id
        LEFT JOIN mentions m ON m.id = a.custodian_id
        LEFT JOIN checkouts c ON c.asset_id = a.id AND c.in_at IS NULL
        ORDER BY a.id""",
    "dependencies": """
        SELECT coalesce(sa.tag, ss.name) AS source, coalesce(ta.tag, ts.name) AS target,
               CASE WHEN d.source > 0 THEN 'asset' ELSE 'service' END AS source_type,
               CASE WHEN d.target > 0 THEN 'asset' ELSE 'service' END AS target_type,
               d.kind, d.group_name AS "group",
               max(d.min_up) OVER (PARTITION BY d.source, d.group_name) AS min_up
        FROM dependencies d
        LEFT JOIN assets sa ON sa.id = d.source_asset_id
        LEFT JOIN services ss ON ss.id = d.source_service_id
        LEFT JOIN assets ta ON ta.id = d.target_asset_id
        LEFT JOIN services ts ON ts.id = d.target_service_id
        ORDER BY d.id""",
    "maintenance": """
        SELECT a.tag AS asset, t.kind, t.due_on::text, t.status, t.repeat_months
        FROM maintenance_tasks t JOIN assets a ON a.id = t.asset_id ORDER BY t.id""",
}


def extra_keys(tx: Transaction, table: str) -> list[str]:
    return sorted(tx.column(f"SELECT DISTINCT jsonb_object_keys(extra) FROM {table}"))


def batches(tx: Transaction, kind: str) -> Iterator[list[Row]]:
    tx.execute(f"DECLARE exported NO SCROLL CURSOR FOR {_QUERIES[kind]}")
    while batch := tx.rows(f"FETCH {BATCH} FROM exported"):
        yield batch
    tx.execute("CLOSE exported")
