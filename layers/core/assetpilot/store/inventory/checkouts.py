"""Handing assets out and taking them back."""

from datetime import date, datetime

from assetpilot.domain.records import Checkout
from assetpilot.store.query import person_json
from assetpilot.store.transaction import Transaction

_COLUMNS = f"id, {person_json('person_id')} AS person, out_at, due_on, in_at, notes"


def open_checkout(tx: Transaction, asset_id: int) -> Checkout | None:
    row = tx.row(f"SELECT {_COLUMNS} FROM checkouts WHERE asset_id = :id AND in_at IS NULL", id=asset_id)
    return Checkout(**row) if row else None


def check_out(
    tx: Transaction, asset_id: int, person_id: int, due_on: date | None, now: datetime, notes: str | None = None
) -> Checkout | None:
    """The new checkout, or None if the asset is not available."""
    taken = tx.execute(
        "UPDATE assets SET status = 'checked_out', custodian_id = :person WHERE id = :id AND status = 'available'",
        id=asset_id,
        person=person_id,
    )
    if not taken:
        return None
    row = tx.one(
        f"""INSERT INTO checkouts (asset_id, person_id, out_at, due_on, notes)
            VALUES (:id, :person, :now, :due_on, :notes) RETURNING {_COLUMNS}""",
        id=asset_id,
        person=person_id,
        now=now,
        due_on=due_on,
        notes=notes,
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


def add_note(tx: Transaction, checkout_id: int, note: str) -> None:
    tx.execute(
        "UPDATE checkouts SET notes = concat_ws(E'\\n', notes, CAST(:note AS text)) WHERE id = :id",
        id=checkout_id,
        note=note,
    )


def get_checkout(tx: Transaction, checkout_id: int) -> Checkout:
    return Checkout(**tx.one(f"SELECT {_COLUMNS} FROM checkouts WHERE id = :id", id=checkout_id))


def first_free(tx: Transaction, ids: list[int], person_id: int, today: date, due_on: date | None) -> int | None:
    """Of these assets, the first that can be lent for so long and that nobody else is taking just now."""
    found: int | None = tx.value(
        """SELECT a.id FROM unnest(CAST(:ids AS integer[])) WITH ORDINALITY wanted (id, place) JOIN assets a USING (id)
           WHERE status = 'available' AND NOT EXISTS (
               SELECT FROM reservations WHERE asset_id = a.id AND person_id <> :person AND ends_on >= :today
                   AND starts_on <= coalesce(:due_on, starts_on))
           ORDER BY place LIMIT 1 FOR NO KEY UPDATE OF a SKIP LOCKED""",
        ids=ids,
        person=person_id,
        today=today,
        due_on=due_on,
    )
    return found
