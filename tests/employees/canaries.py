"""Marks everything that one employee must not see. What she may see is written here, apart from the declarations."""

from assetpilot.domain.kinds import BY_TABLE, TABLES
from tests.support.sql import execute

CANARY = "zqcanary"
RAW = {"Content-Type": "application/octet-stream"}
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
    "requests": (_HER_REQUESTS, {"item", "reason", "requested_by", "answered_by", "answer", "closed_by", "outcome"}),
    "confirmations": ("person_id = :her", {"tag", "asset_name", "serial", "notes", "resolution"}),
    "confirmation_rounds": ("id IN (SELECT round_id FROM confirmations WHERE person_id = :her)", {"name"}),
    "terms": ("category IS NULL", {"name", "category", "text"}),
    "attachments": (
        f"""shared AND (entity = 'assets' AND record_id IN ({_HER_ASSETS})
                        OR entity = 'requests' AND record_id IN (SELECT id FROM requests WHERE {_HER_REQUESTS}))""",
        {"name"},
    ),
}
# The rows that hers link to, whose names she sees.
NAMED = {
    "people": (
        "id = (SELECT manager_id FROM people WHERE id = :her)"
        " OR manager_id = :her AND id IN (SELECT person_id FROM requests)",
        {"name"},
    ),
    "assets": (
        "id IN (SELECT asset_id FROM checkouts WHERE person_id = :her"
        " UNION SELECT asset_id FROM reservations WHERE person_id = :her)",
        {"tag", "name"},
    ),
    "locations": ("id IN (SELECT location_id FROM assets WHERE custodian_id = :her)", {"name"}),
    "stock": ("id IN (SELECT stock_id FROM handouts WHERE person_id = :her)", {"name"}),
}
# The program reads these, so they cannot take just any text.
_NOT_FREE = {
    ("checks", "of_kind"),
    ("checks", "sort"),
    ("dependencies", "group_name"),
    *(("attachments", column) for column in ("entity", "file", "sha256")),
}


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


def give_her_one_of_each(client, it, db):
    """`client` is hers. Beside each thing of hers is one that is not."""
    execute(
        db,
        "UPDATE people SET manager_id = (SELECT id FROM people WHERE name = 'Nadia Karim') WHERE name = 'Colin Shaw'",
    )
    _call(client, None, "create_request", type="equipment", item="Headset")
    for person in ("Colin Shaw", "Henrik Dahl"):
        _call(client, it, "create_request", type="licence", item="Figma", reason="To draw", person=person)
    terms = [{"name": "General", "text": "Take care."}, {"name": "Vans", "category": "Van", "text": "Lock it."}]
    _call(client, it, "create_records", kind="terms", records=terms)
    _call(client, it, "ask_holders", action="ask", round="Finance", department="Finance")
    for kind, record, is_shared in (
        ("assets", "AP-00001", True),
        ("assets", "AP-00001", False),
        ("assets", "DB-Server", True),
        ("requests", "3", True),
    ):
        _attach(client, it, kind, record, is_shared)


def _call(client, headers, tool, **given):
    answer = client.post(f"/api/tools/{tool}", json=given, headers=headers)
    assert answer.is_success, answer.text


def _attach(client, it, kind, record, is_shared):
    place = {"kind": kind, "record": record, "name": f"{is_shared}.pdf", "shared": is_shared}
    answer = client.post("/api/attachments", params=place, content=f"{record} {is_shared}", headers=it | RAW)
    assert answer.is_success, answer.text


def add_to_all_else(client, it, db, her):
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
    for number in range(6):
        _call(client, it, "create_request", type="equipment", item=f"{CANARY} {number}", person="id:9")
        _attach(client, it, "people", f"id:{number + 1}", True)
    _call(client, it, "ask_holders", action="ask", round=f"{CANARY} second round", people=["id:9"])
    execute(db, "UPDATE people SET leaves_on = '2027-01-29' WHERE id = :her", her=her)
    execute(db, "UPDATE stock SET quantity = quantity + 5")
    execute(db, "UPDATE checkouts SET due_on = due_on + 1 WHERE person_id <> :her AND in_at IS NULL", her=her)
