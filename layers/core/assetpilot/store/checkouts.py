"""Handing assets out and taking them back."""

from datetime import date, datetime

from assetpilot.domain.records import Checkout
from assetpilot.store.query import person_json
from assetpilot.store.transaction import Row, Transaction

_COLUMNS = f"id, {person_json('person_id')} AS person, out_at, due_on, in_at"


def open_checkout(tx: Transaction, asset_id: int) -> Checkout | None:
    row = tx.row(f"SELECT {_COLUMNS} FROM checkouts WHERE asset_id = :id AND in_at IS NULL", id=asset_id)
    return Checkout(**row) if row else None


def check_out(tx: Transaction, asset_id: int, person_id: int, due_on: date, now: datetime) -> Checkout | None:
    """The new checkout, or None if the asset is not available."""
    taken = tx.execute(
        "UPDATE assets SET status = 'checked_out', custodian_id = :person WHERE id = :id AND status = 'available'",
        id=asset_id,
        person=person_id,
    )
    if not taken:
        return None
    row = tx.one(
        f"""INSERT INTO checkouts (asset_id, person_id, out_at, due_on)
            VALUES (:id, :person, :now, :due_on) RETURNING {_COLUMNS}""",
        id=asset_id,
        person=person_id,
        now=now,
        due_on=due_on,
    )
    return Checkout(**row)


def check_in(tx: Transaction, asset_id: int, now: datetime) -> Checkout | None:
    """The closed checkout, or None if there was no open one. An asset in for repair stays so."""
    row = tx.row(
        f"""UPDATE checkouts SET in_at = greatest(out_at, :now)
            WHERE asset_id = :id AND in_at IS NULL RETURNING {_COLUMNS}""",
        id=asset_id,
        now=now,
    )
    if row is None:
        return None
    tx.execute(
        """UPDATE assets SET custodian_id = NULL,
               status = CASE status WHEN 'maintenance' THEN status ELSE 'available' END
           WHERE id = :id""",
        id=asset_id,
    )
    return Checkout(**row)


def loans_of(tx: Transaction, person_id: int, today: date) -> Row:
    return tx.one(
        """SELECT count(*) AS checked_out, count(*) FILTER (WHERE due_on < :today) AS overdue
           FROM checkouts WHERE person_id = :id AND in_at IS NULL""",
        id=person_id,
        today=today,
    )
