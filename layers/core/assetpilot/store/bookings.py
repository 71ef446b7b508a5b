"""Open maintenance tasks, by the day on which they take an asset down."""

from datetime import date

from assetpilot.domain.propagation import Node
from assetpilot.store.maintenance import OPEN
from assetpilot.store.transaction import Row, Transaction

# A retired asset's leftover task will not be carried out.
_BOOKED = f"""(SELECT * FROM maintenance_tasks WHERE {OPEN}) t
              JOIN assets a ON a.id = t.asset_id AND a.status <> 'retired'"""


def needed_assets_by_day(tx: Transaction, earliest: date, latest: date) -> dict[date, set[Node]]:
    """Only those that something depends on: no other booking can take anything down."""
    rows = tx.rows(
        f"""SELECT due_on, json_agg(a.id) AS assets FROM {_BOOKED}
            WHERE due_on BETWEEN :earliest AND :latest AND EXISTS (SELECT FROM dependencies WHERE target = a.id)
            GROUP BY due_on""",
        earliest=earliest,
        latest=latest,
    )
    return {row["due_on"]: set(row["assets"]) for row in rows}


def booked_on(tx: Transaction, day: date) -> list[Row]:
    tasks = tx.value(
        f"""SELECT json_agg(json_build_object(
                'task_id', t.id, 'kind', kind, 'asset', json_build_object('id', a.id, 'tag', tag, 'name', name)
            ) ORDER BY t.id) FROM {_BOOKED} WHERE due_on = :day""",
        day=day,
    )
    return tasks or []
