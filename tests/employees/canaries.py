"""Marks everything that one employee must not see. What she may see is written here, apart from the declarations."""

from assetpilot.domain.kinds import BY_TABLE, TABLES
from tests.support.sql import execute, rows

CANARY = "zqcanary"
_HER_ASSETS = "SELECT id FROM assets WHERE custodian_id = :her"
_HER_REQUESTS = "person_id = :her OR person_id IN (SELECT id FROM people WHERE manager_id = :her)"
# For each table: which rows are hers, and the texts that she sees of those.
HERS = {
    "people": ("id = :her", {"name", "email", "username", "employee_number", "department"}),
    "assets": (
        "custodian_id = :her",
        {"tag", "name", "serial", "manufacturer", "model", "category", "os", "os_version"},
    ),
    "licences": (
        f"id IN (SELECT licence_id FROM licence_seats WHERE person_id = :her OR asset_id IN ({_HER_ASSETS}))",
        {"name"},
    ),
    "services": ("owner_id = :her", {"name"}),
    "checkouts": ("person_id = :her", {"accepted_terms"}),
}
# The rows that hers link to, whose names she sees.
NAMED = {
    "people": ("id = (SELECT manager_id FROM people WHERE id = :her)", {"name"}),
    "assets": (
        "id IN (SELECT asset_id FROM checkouts WHERE person_id = :her"
        " UNION SELECT asset_id FROM reservations WHERE person_id = :her)",
        {"tag", "name"},
    ),
    "locations": ("id IN (SELECT location_id FROM assets WHERE custodian_id = :her)", {"name"}),
    "stock": ("id IN (SELECT stock_id FROM handouts WHERE person_id = :her)", {"name"}),
}
# The program reads these, so they cannot take just any text.
_NOT_FREE = {("checks", "of_kind"), ("checks", "sort"), ("dependencies", "group_name"), ("attachments", "file")}


def mark_all_else(db, her):
    """Returns how many values it changed."""
    marked = 0
    for kind in map(BY_TABLE.get, TABLES):
        for field in kind.fields:
            is_free_text = field.type in ("text", "prose") and field.stored and not field.is_currency
            if is_free_text and (kind.table, field.column) not in _NOT_FREE:
                marked += _mark(db, her, kind.table, field.column)
        if kind.has_extra:
            marked += execute(db, f"""UPDATE {kind.table} SET extra = extra || '{{"{CANARY}": "{CANARY}"}}'""")
        for column in kind.amounts:
            marked += execute(db, f"UPDATE {kind.table} SET {column} = {column} + 1")
    return marked


def _mark(db, her, table, column):
    seen = [sql for sql, columns in filter(None, (HERS.get(table), NAMED.get(table))) if column in columns]
    hidden = f"({' OR '.join(seen) or 'false'}) IS NOT TRUE"
    return execute(db, f"UPDATE {table} SET {column} = concat('{CANARY}', id, {column}) WHERE {hidden}", her=her)


def add_to_all_else(db, her):
    """So that any count of what is not hers changes."""
    execute(
        db, f"INSERT INTO people (name, manager_id) VALUES ('{CANARY} Nadia', NULL), ('{CANARY} Karim', :her)", her=her
    )
    execute(db, f"INSERT INTO assets (tag, name, category) VALUES ('{CANARY}-1', 'Monitor-{CANARY}', 'Monitor')")
    execute(db, f"INSERT INTO locations (name) VALUES ('{CANARY} quarters')")
    execute(db, f"INSERT INTO services (name) VALUES ('{CANARY} service')")
    execute(db, f"INSERT INTO stock (name, quantity) VALUES ('{CANARY} stock', 3)")
    execute(db, f"INSERT INTO terms (name, category, text) VALUES ('{CANARY} terms', 'Server', '{CANARY} text')")
    execute(
        db,
        f"""WITH round AS (INSERT INTO confirmation_rounds (name, scope, asked_at)
                           VALUES ('{CANARY} round', '{CANARY} scope', now()) RETURNING id)
            INSERT INTO confirmations (round_id, person_id, asset_id, person_name, tag, asset_name, answer, notes)
            SELECT round.id, person_id, asset_id, '{CANARY} holder', 'tag', 'name', 'dispute', '{CANARY} notes'
            FROM round, checkouts WHERE person_id <> :her""",
        her=her,
    )
    execute(db, "UPDATE licences SET seats = seats + 7, unlisted_seats = unlisted_seats + 1")
    execute(db, "UPDATE stock SET quantity = quantity + 5")
    execute(db, "UPDATE checkouts SET due_on = due_on + 1 WHERE person_id <> :her AND in_at IS NULL", her=her)


def ids_of(db, table):
    return [row["id"] for row in rows(db, f"SELECT id FROM {table} ORDER BY id LIMIT 3")]
