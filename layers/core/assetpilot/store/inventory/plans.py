"""Whose day has come, what is planned for them, and who asked for it."""

from datetime import date

from assetpilot.store.transaction import Row, Transaction

_WAITING = """SELECT id AS person_id, leaves_on AS day FROM people WHERE retired_on IS NULL AND leaves_on IS NOT NULL
    UNION ALL SELECT person_id, planned_on FROM plans WHERE problem IS NULL"""
_ASKER = """SELECT s.actor, s.approved_by FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
    WHERE (entity, entity_id) = (:entity, :id) AND s.operation NOT IN ('undo', 'migration', 'merge_records')
        AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)"""


def next_day(tx: Transaction, today: date) -> date | None:
    """The first day after today on which somebody leaves or a plan is due."""
    day: date | None = tx.value(f"SELECT min(day) FROM ({_WAITING}) waiting WHERE day > :today", today=today)
    return day


def people_due(tx: Transaction, today: date) -> list[Row]:
    """Each has an `id`, a `name`, the latest `day` that is due, and a `version` that changes with them or a plan."""
    return tx.rows(
        f"""SELECT p.id, p.name, day, greatest(
                (SELECT max(id) FROM audit_log WHERE (entity, entity_id) = ('people', p.id)),
                (SELECT max(l.id) FROM plans JOIN audit_log l ON (entity, entity_id) = ('plans', plans.id)
                 WHERE person_id = p.id)) AS version
            FROM (SELECT person_id, max(day) AS day FROM ({_WAITING}) waiting WHERE day <= :today GROUP BY 1) due
            JOIN people p ON p.id = person_id ORDER BY day, p.id""",
        today=today,
    )


def retired_too_soon(tx: Transaction, today: date) -> list[int]:
    return tx.column("SELECT id FROM people WHERE retired_on > :today", today=today)


def waiting_for(tx: Transaction, person_id: int) -> list[Row]:
    """Each plan with the `item` that it gives. It `was_carried_out` if an undo has brought it back since."""
    return tx.rows(
        """SELECT plan.*, coalesce(a.tag, licences.name, stock.name) AS item, EXISTS (
               SELECT FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
               WHERE (entity, entity_id) = ('plans', plan.id) AND after IS NULL AND s.face = 'schedule'
                   AND EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
                   AND CAST(before ->> 'planned_on' AS date) = plan.planned_on) AS was_carried_out
           FROM plans plan LEFT JOIN assets a ON a.id = asset_id LEFT JOIN licences ON licences.id = licence_id
               LEFT JOIN stock ON stock.id = stock_id
           WHERE person_id = :id AND problem IS NULL ORDER BY plan.id""",
        id=person_id,
    )


def handover_of(tx: Transaction, person_id: int) -> Row | None:
    return next((plan for plan in waiting_for(tx, person_id) if plan["successor_id"]), None)


def asker_of_plan(tx: Transaction, plan_id: int) -> Row | None:
    """The `actor` and `approved_by` of whoever last made or changed it."""
    return tx.row(f"{_ASKER} AND rule IS NULL ORDER BY l.id DESC LIMIT 1", entity="plans", id=plan_id)


def asker_of_leaving(tx: Transaction, person_id: int, day: date) -> Row | None:
    """The same of whoever set that last day."""
    return tx.row(
        f"""{_ASKER} AND :day IN (after ->> 'leaves_on', after ->> 'retired_on')
                AND (:day IN (before ->> 'leaves_on', before ->> 'retired_on')) IS NOT TRUE
            ORDER BY l.id DESC LIMIT 1""",
        entity="people",
        id=person_id,
        day=day.isoformat(),
    )


def devices_of(tx: Transaction, person_id: int) -> list[Row]:
    """The `tag`, `category` and `model` of what they have on loan or held for them, without its components."""
    return tx.rows(
        """SELECT tag, category, model FROM assets
           WHERE status NOT IN ('retired', 'lost') AND parent_id IS NULL AND id = ANY (ARRAY(
               SELECT asset_id FROM checkouts WHERE person_id = :id AND in_at IS NULL
               UNION SELECT asset_id FROM plans WHERE person_id = :id AND problem IS NULL
               UNION SELECT id FROM assets WHERE custodian_id = :id AND held_as(category) IS DISTINCT FROM 'installed'))
           ORDER BY tag""",
        id=person_id,
    )


def licences_of(tx: Transaction, person_id: int) -> list[int]:
    """Those of which they have a seat, or one is held for them."""
    return tx.column(
        """SELECT licence_id FROM licence_seats WHERE person_id = :id
           UNION SELECT licence_id FROM plans WHERE person_id = :id AND problem IS NULL AND licence_id IS NOT NULL
           ORDER BY 1""",
        id=person_id,
    )


def has_seat(tx: Transaction, person_id: int, licence_id: int) -> bool:
    sql = "SELECT true FROM licence_seats WHERE (person_id, licence_id) = (:person, :licence)"
    return bool(tx.value(sql, person=person_id, licence=licence_id))
