"""Moving everything that one person holds and owns, a statement for each kind of record."""

from datetime import date

from assetpilot.domain.custody import held_as
from assetpilot.domain.records import GONE
from assetpilot.store.inventory.editing import lock_rows
from assetpilot.store.query import CRITICALITY_RANK, integer_array
from assetpilot.store.transaction import Row, Transaction


def lock_people(tx: Transaction, ids: list[int]) -> dict[int, Row]:
    """Nobody else can then give them anything, or retire them."""
    return {row["id"]: row for row in lock_rows(tx, "people", ids, linkable=True)}


def is_there(tx: Transaction, person_id: int, today: date) -> bool:
    sql = "SELECT (least(retired_on, leaves_on) <= :today) IS NOT TRUE FROM people WHERE id = :id"
    return bool(tx.value(sql, id=person_id, today=today))


def retire(tx: Transaction, person_id: int, last_day: date) -> None:
    sql = "UPDATE people SET retired_on = :day, leaves_on = :day WHERE id = :id AND retired_on IS DISTINCT FROM :day"
    tx.execute(sql, id=person_id, day=last_day)


def call_in(tx: Transaction, asset_ids: list[int], day: date) -> int:
    """Makes their loans due on that day at the latest. Returns how many changed."""
    sql = """UPDATE checkouts SET due_on = :day
             WHERE asset_id = ANY (:ids) AND in_at IS NULL AND (due_on IS NULL OR due_on > :day)"""
    return tx.execute(sql, ids=integer_array(asset_ids), day=day)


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


def hand_over(tx: Transaction, asset_ids: list[int], service_ids: list[int], successor_id: int) -> None:
    for table, column, ids in (("assets", "custodian_id", asset_ids), ("services", "owner_id", service_ids)):
        tx.execute(f"UPDATE {table} SET {column} = :to WHERE id = ANY (:ids)", ids=integer_array(ids), to=successor_id)
