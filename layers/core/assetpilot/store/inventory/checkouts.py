"""Handing assets out and taking them back."""

from collections.abc import Iterable
from datetime import date, datetime
from uuid import UUID

from assetpilot.domain.custody import IS_ONLY_IMPLIED
from assetpilot.domain.records import Checkout
from assetpilot.store.query import integer_array, person_json
from assetpilot.store.transaction import Row, Transaction

_COLUMNS = f"id, {person_json('person_id')} AS person, out_at, due_on, in_at, notes, accepted_at, confirmed_at"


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


def held_as(tx: Transaction, category: str | None) -> str:
    """`personal`, `installed` or `unknown`."""
    return str(tx.value("SELECT held_as(:category)", category=category)) if category else "unknown"


def held_since(tx: Transaction, asset_ids: Iterable[int]) -> dict[int, datetime | None]:
    """When each was last recorded as passing to its custodian."""
    sql = "SELECT id, held_since(id, custodian_id) AS since FROM assets WHERE id = ANY (:ids)"
    return {row["id"]: row["since"] for row in tx.rows(sql, ids=integer_array(asset_ids))}


def imply_loan(tx: Transaction, asset_id: int, now: datetime) -> Checkout:
    """Takes an asset that has a custodian and no loan as lent to them."""
    tx.execute("UPDATE assets SET status = 'checked_out' WHERE id = :id AND status = 'in_use'", id=asset_id)
    row = tx.one(
        f"""INSERT INTO checkouts (asset_id, person_id, out_at, implied)
            SELECT id, custodian_id, least(held_since(id, custodian_id), :now), true FROM assets WHERE id = :id
            RETURNING {_COLUMNS}""",
        id=asset_id,
        now=now,
    )
    return Checkout(**row)


def clear_way_for_undo(tx: Transaction, change_set: UUID) -> None:
    """An upgrade or an undo may have implied a loan since that change. It goes if the asset had none before it.

    The rules then imply whatever loan the restored asset calls for.
    """
    tx.execute(
        f"""DELETE FROM checkouts loan USING (
                SELECT DISTINCT ON (entity_id) entity_id, before FROM audit_log
                WHERE change_set_id = :id AND entity = 'assets' ORDER BY entity_id, id) first
            WHERE loan.asset_id = entity_id AND {IS_ONLY_IMPLIED}
                AND (before ->> 'status' IN ('checked_out', 'maintenance', 'lost')
                     AND CAST(before ->> 'custodian_id' AS integer) = loan.person_id) IS NOT TRUE""",
        id=change_set,
    )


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
               AND NOT EXISTS (SELECT FROM plans WHERE asset_id = a.id AND problem IS NULL)
           ORDER BY place LIMIT 1 FOR NO KEY UPDATE OF a SKIP LOCKED""",
        ids=ids,
        person=person_id,
        today=today,
        due_on=due_on,
    )
    return found


def loans_of(tx: Transaction, asset_ids: Iterable[int]) -> list[Row]:
    return tx.rows("SELECT * FROM checkouts WHERE asset_id = ANY (:ids) ORDER BY id", ids=integer_array(asset_ids))


def started_by_import(tx: Transaction, loan_ids: Iterable[int]) -> set[int]:
    """Those that start when they were imported, since their file gave no day."""
    sql = """SELECT loan.id FROM checkouts loan,
                 LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = ('checkouts', loan.id) OFFSET 0) l
             JOIN change_sets s ON s.id = l.change_set_id
             WHERE loan.id = ANY (:ids) AND before IS NULL AND s.operation = 'import' AND loan.out_at >= s.at"""
    return set(tx.column(sql, ids=integer_array(loan_ids)))


def freed_at(tx: Transaction, asset_ids: Iterable[int]) -> dict[int, datetime]:
    """When each last became available by anything but a return, which its loan dates."""
    sql = """SELECT asset.id, max(s.at) AS at FROM unnest(CAST(:ids AS integer[])) asset (id),
                 LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = ('assets', asset.id) OFFSET 0) l
             JOIN change_sets s ON s.id = l.change_set_id
             WHERE after ->> 'status' = 'available' AND before ->> 'status' IN ('in_use', 'lost', 'retired')
                 AND s.operation <> 'undo' AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
             GROUP BY asset.id"""
    return {row["id"]: row["at"] for row in tx.rows(sql, ids=integer_array(asset_ids))}
