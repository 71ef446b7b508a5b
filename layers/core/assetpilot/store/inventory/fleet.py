"""Totals over the whole inventory, or over one location."""

from datetime import date

from assetpilot.store.inventory.maintenance import OPEN
from assetpilot.store.query import within
from assetpilot.store.transaction import Row, Transaction

_AT_LOCATION = f"(CAST(:location AS integer) IS NULL OR {within('a.location_id', ':location')})"


def asset_groups(tx: Transaction, location_id: int | None, today: date, soon: date) -> list[Row]:
    """Counts and cost by status, category, location and warranty at once, from one pass over the assets."""
    groups = tx.value(
        # Grouping by a number is faster than by its word.
        f"""SELECT json_agg(g) FROM (
                SELECT status, category, l.name AS location, assets, coalesce(cost * 100, 0)::numeric(30) AS cents,
                       (ARRAY['expired', 'expiring', 'active', 'unknown'])[warranty] AS warranty
                FROM (SELECT status, category, location_id, count(*) AS assets, sum(purchase_cost) AS cost,
                             CASE WHEN warranty_until < :today THEN 1 WHEN warranty_until <= :soon THEN 2
                                  WHEN warranty_until IS NOT NULL THEN 3 ELSE 4 END AS warranty
                      FROM assets a WHERE {_AT_LOCATION} GROUP BY status, category, location_id, warranty) counted
                LEFT JOIN locations l ON l.id = location_id) g""",
        location=location_id,
        today=today,
        soon=soon,
    )
    return groups or []


def checkout_totals(tx: Transaction, location_id: int | None, today: date) -> Row:
    return tx.one(
        f"""SELECT count(*) AS open, count(*) FILTER (WHERE due_on < :today) AS overdue,
                   count(*) FILTER (WHERE due_on IS NULL) AS without_due_date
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
