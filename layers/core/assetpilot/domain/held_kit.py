"""The policies by which what is planned for one person is kept from everybody else until its day."""

from assetpilot.domain.rules import After, Policy

_LINKED = "new IS NOT NULL"
_PLANNED = "plans plan JOIN people planned ON planned.id = plan.person_id WHERE plan.problem IS NULL"

HELD_FOR = f"(SELECT planned.name FROM {_PLANNED} AND plan.asset_id = {{t}}.id)"
SEATS_HELD = """(SELECT count(*) FROM plans plan WHERE plan.licence_id = {t}.id AND plan.problem IS NULL
    AND NOT EXISTS (SELECT FROM licence_seats seat
                    WHERE (seat.licence_id, seat.person_id) = (plan.licence_id, plan.person_id)))"""
STOCK_HELD = "(SELECT count(*) FROM plans plan WHERE plan.stock_id = {t}.id AND plan.problem IS NULL)"

_ASSET_IS_TAKEN = f"""(SELECT CASE WHEN {{t}}.custodian_id <> planned.id
    THEN format('%s is held for %s, who gets it on %s.', {{t}}.tag, planned.name, plan.planned_on)
    ELSE (SELECT format('%s cannot be both held for %s and reserved for %s from %s.',
                        {{t}}.tag, planned.name, other.name, r.starts_on)
          FROM reservations r JOIN people other ON other.id = r.person_id
          WHERE r.asset_id = {{t}}.id AND r.person_id <> planned.id AND r.ends_on >= {{today}}
              AND r.starts_on <= coalesce(plan.due_on, r.starts_on)
          ORDER BY r.starts_on LIMIT 1) END
    FROM {_PLANNED} AND plan.asset_id = {{t}}.id)"""

NOT_AVAILABLE = """(SELECT CASE status
    WHEN 'checked_out' THEN format('It is lent to %s.', (SELECT name FROM people WHERE id = custodian_id))
    WHEN 'maintenance' THEN 'It is in maintenance.' ELSE format('It is %s.', replace(status, '_', ' ')) END
    FROM assets WHERE id = {t}.asset_id AND status <> 'available')"""
"""Why the asset of `{t}` can be neither lent nor held."""
HELD_FOR_ANOTHER = f"""(SELECT format('It is held for %s, who gets it on %s.', planned.name, plan.planned_on)
    FROM {_PLANNED} AND plan.asset_id = {{t}}.asset_id AND planned.id IS DISTINCT FROM {{t}}.person_id)"""

ASSET_IS_KEPT = Policy(
    "held_asset_is_kept",
    (After("custodian_id", _LINKED), After("asset_id", _LINKED, "reservations"), After("asset_id", _LINKED, "plans")),
    _ASSET_IS_TAKEN,
    is_lasting=False,
)
STOCK_IS_KEPT = Policy(
    "held_stock_is_kept",
    (After("stock_id", _LINKED, "handouts"), After("stock_id", _LINKED, "plans")),
    f"""(SELECT format('There is too little of %s: %s left, and plans would hold %s.', {{t}}.name, {{t}}.quantity, held)
         FROM (SELECT {STOCK_HELD} AS held) counted WHERE held > {{t}}.quantity)""",
    is_lasting=False,
)


def seats_are_kept(seats_used: str) -> Policy:
    return Policy(
        "held_seats_are_kept",
        (After("licence_id", _LINKED, "licence_seats"), After("licence_id", _LINKED, "plans")),
        f"""(SELECT format('%s has too few seats: that would make %s in use and %s held by plans, of %s.',
                           {{t}}.name, used, held, {{t}}.seats)
             FROM (SELECT {seats_used} AS used, {SEATS_HELD} AS held) counted
             WHERE held > 0 AND used + held > {{t}}.seats)""",
        is_lasting=False,
    )
