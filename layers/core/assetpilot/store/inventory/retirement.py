"""What no rule settles when an asset or a person is retired: who takes over, and what still needs it."""

from collections.abc import Iterable

from assetpilot.store.query import OPEN, integer_array
from assetpilot.store.transaction import Transaction


def hand_over_reports(tx: Transaction, manager_id: int, successor_id: int) -> int:
    sql = """UPDATE people SET manager_id = nullif(CAST(:successor AS integer), id)
             WHERE manager_id = :manager AND retired_on IS NULL AND id <> :manager"""
    return tx.execute(sql, manager=manager_id, successor=successor_id)


def hand_over_tasks(tx: Transaction, person_id: int, successor_id: int) -> int:
    sql = f"UPDATE maintenance_tasks SET assignee_id = :successor WHERE assignee_id = :person AND {OPEN}"
    return tx.execute(sql, person=person_id, successor=successor_id)


def still_needing(tx: Transaction, assets: Iterable[int]) -> list[str]:
    """The names of the live nodes that depend on any of the assets."""
    return tx.column(
        """SELECT coalesce(s.name, a.name) FROM (SELECT DISTINCT source FROM dependencies WHERE target = ANY (:ids)) d
           LEFT JOIN assets a ON a.id = source LEFT JOIN services s ON s.id = -source
           WHERE source < 0 OR a.status NOT IN ('retired', 'lost') ORDER BY source""",
        ids=integer_array(assets),
    )


def components_of(tx: Transaction, assets: Iterable[int]) -> list[str]:
    sql = "SELECT tag FROM assets WHERE parent_id = ANY (:ids) AND status NOT IN ('retired', 'lost') ORDER BY tag"
    return tx.column(sql, ids=integer_array(assets))
