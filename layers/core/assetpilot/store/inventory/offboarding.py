"""Moving everything that one person holds and owns, a statement for each kind of record."""

from datetime import date, datetime

from assetpilot.domain.custody import held_as
from assetpilot.domain.records import GONE
from assetpilot.store.query import CRITICALITY_RANK, integer_array
from assetpilot.store.transaction import Row, Transaction


def lock_people(tx: Transaction, ids: list[int]) -> None:
    """Nobody else can then give them anything, or retire them."""
    tx.execute("SELECT FROM people WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE", ids=integer_array(ids))


def retire(tx: Transaction, person_id: int, today: date) -> date | None:
    """The day on which they were retired, which may be an earlier one. None if the person is gone."""
    sql = "UPDATE people SET retired_on = least(retired_on, :today) WHERE id = :id RETURNING retired_on"
    retired_on: date | None = tx.value(sql, id=person_id, today=today)
    return retired_on


def lock_holdings(tx: Transaction, person_id: int) -> list[Row]:
    """The assets in someone's custody, in tag order, as they are once other writers have finished."""
    ids = tx.column("SELECT id FROM assets WHERE custodian_id = :id ORDER BY id FOR NO KEY UPDATE", id=person_id)
    return tx.rows(
        f"""SELECT a.id, tag, name, status, c.id IS NOT NULL AS lent, due_on, {held_as("a")} AS held_as
           FROM assets a LEFT JOIN checkouts c ON c.asset_id = a.id AND in_at IS NULL
           WHERE a.id = ANY (:ids) ORDER BY tag""",
        ids=integer_array(ids),
    )


def lock_services(tx: Transaction, person_id: int) -> list[Row]:
    """Those that someone owns, the most critical first."""
    return tx.rows(
        f"""SELECT * FROM (SELECT id, name, criticality FROM services WHERE owner_id = :id
                           ORDER BY id FOR NO KEY UPDATE) s
            ORDER BY {CRITICALITY_RANK}, lower(name)""",
        id=person_id,
    )


def namesakes_with_holdings(tx: Transaction, person_id: int) -> list[Row]:
    """Those who have or had the person's name and hold something, where no key says that they are somebody else."""
    return tx.rows(
        f"""SELECT * FROM (
                SELECT o.id, o.name,
                    (SELECT count(*) FROM assets WHERE custodian_id = o.id AND status NOT IN {GONE}) AS assets,
                    (SELECT count(*) FROM services WHERE owner_id = o.id) AS services,
                    (SELECT count(*) FROM licence_seats WHERE person_id = o.id) AS seats
                FROM people p JOIN people o ON o.id <> p.id
                WHERE p.id = :id
                    AND coalesce(p.email || o.email, p.username || o.username,
                                 p.employee_number || o.employee_number) IS NULL
                    AND folded(o.name) = ANY (folded(p.name) || ARRAY(
                        SELECT folded(value) FROM aliases WHERE (entity, record_id, field) = ('people', :id, 'name')))
            ) namesakes WHERE assets + services + seats > 0 ORDER BY id""",
        id=person_id,
    )


def take_back(tx: Transaction, asset_ids: list[int], now: datetime) -> None:
    """An asset in for repair stays so."""
    ids = integer_array(asset_ids)
    tx.execute(
        "UPDATE checkouts SET in_at = greatest(out_at, :now) WHERE asset_id = ANY (:ids) AND in_at IS NULL",
        ids=ids,
        now=now,
    )
    tx.execute(
        """UPDATE assets SET custodian_id = NULL,
               status = CASE status WHEN 'maintenance' THEN status ELSE 'available' END
           WHERE id = ANY (:ids)""",
        ids=ids,
    )


def hand_over(tx: Transaction, asset_ids: list[int], service_ids: list[int], successor_id: int) -> None:
    for table, column, ids in (("assets", "custodian_id", asset_ids), ("services", "owner_id", service_ids)):
        tx.execute(f"UPDATE {table} SET {column} = :to WHERE id = ANY (:ids)", ids=integer_array(ids), to=successor_id)
