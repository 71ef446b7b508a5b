"""The statements by which a replacement takes over from a broken asset."""

from datetime import date

from assetpilot.store.query import OPEN
from assetpilot.store.transaction import Transaction


def lock_holder(tx: Transaction, asset_id: int) -> None:
    tx.execute("SELECT FROM people WHERE id = (SELECT custodian_id FROM assets WHERE id = :id) FOR SHARE", id=asset_id)


def start_repair(tx: Transaction, asset_id: int, today: date, notes: str | None) -> int:
    """A repair that is open already is the same one, unless it is a later turn of a series."""
    started = tx.value(
        f"""UPDATE maintenance_tasks
            SET status = 'in_progress', takes_down = true,
                notes = nullif(concat_ws(E'\\n', notes, nullif(CAST(:notes AS text), notes)), '')
            WHERE id = (SELECT id FROM maintenance_tasks WHERE asset_id = :asset AND kind = 'repair' AND {OPEN}
                            AND (status = 'in_progress' OR due_on <= :today OR repeat_months IS NULL)
                        ORDER BY status = 'in_progress' DESC, due_on LIMIT 1)
            RETURNING id""",
        asset=asset_id,
        today=today,
        notes=notes,
    )
    booking = """INSERT INTO maintenance_tasks (asset_id, kind, due_on, status, notes)
                 VALUES (:asset, 'repair', :today, 'in_progress', :notes) RETURNING id"""
    return int(started or tx.value(booking, asset=asset_id, today=today, notes=notes))


def move_seats(tx: Transaction, asset_id: int, replacement_id: int) -> tuple[int, int]:
    """How many moved, and how many were released because the replacement has a seat of their licence."""
    released = tx.execute(
        """DELETE FROM licence_seats WHERE asset_id = :asset
               AND licence_id IN (SELECT licence_id FROM licence_seats WHERE asset_id = :replacement)""",
        asset=asset_id,
        replacement=replacement_id,
    )
    sql = "UPDATE licence_seats SET asset_id = :replacement WHERE asset_id = :asset"
    return tx.execute(sql, asset=asset_id, replacement=replacement_id), released
