"""Totals over the whole inventory, or over one location."""

from datetime import date

from assetpilot.store.maintenance import OPEN
from assetpilot.store.transaction import Row, Transaction

_AT_LOCATION = "(CAST(:location AS integer) IS NULL OR a.location_id = :location)"


def asset_groups(tx: Transaction, location_id: int | None, today: date, soon: date) -> list[Row]:
    """Counts and cost by status, category, location and warranty at once, from one pass over the assets."""
    groups = tx.value(
        f"""SELECT json_agg(g) FROM (
                SELECT status, category, (SELECT name FROM locations WHERE id = location_id) AS location,
                       CASE WHEN warranty_until < :today THEN 'expired' WHEN warranty_until <= :soon THEN 'expiring'
                            WHEN warranty_until IS NOT NULL THEN 'active' ELSE 'unknown' END AS warranty,
                       count(*) AS assets, coalesce(sum(purchase_cost) * 100, 0)::numeric(30) AS cents
                FROM assets a WHERE {_AT_LOCATION} GROUP BY status, category, location_id, warranty) g""",
        location=location_id,
        today=today,
        soon=soon,
    )
    return groups or []


def checkout_totals(tx: Transaction, location_id: int | None, today: date) -> Row:
    return tx.one(
        f"""SELECT count(*) AS open, count(*) FILTER (WHERE due_on < :today) AS overdue
            FROM checkouts LEFT JOIN assets a ON a.id = asset_id WHERE in_at IS NULL AND {_AT_LOCATION}""",
        location=location_id,
        today=today,
    )


def maintenance_totals(tx: Transaction, location_id: int | None, today: date) -> Row:
    return tx.one(
        f"""SELECT count(*) AS open, count(*) FILTER (WHERE due_on < :today) AS overdue
            FROM maintenance_tasks t LEFT JOIN assets a ON a.id = asset_id WHERE t.{OPEN} AND {_AT_LOCATION}""",
        location=location_id,
        today=today,
    )


def services_by_criticality(tx: Transaction) -> dict[str, int]:
    rows = tx.rows("SELECT criticality, count(*) AS services FROM services GROUP BY criticality")
    return {row["criticality"]: row["services"] for row in rows}
