"""A case for each rule that a kind declares. Today is 2026-11-05."""

from dataclasses import dataclass

OFFICE = """
INSERT INTO locations (name) VALUES ('Oslo'), ('Lab');
INSERT INTO people (name, username) VALUES ('Ann', 'ann'), ('Bob', 'bob'), ('Cy', 'cy');
INSERT INTO assets (tag, name) VALUES ('A1', 'Laptop'), ('A2', 'Camera');
INSERT INTO services (name) VALUES ('Wiki');
INSERT INTO licences (name, seats) VALUES ('Sketch', 1), ('Figma', 1);
INSERT INTO stock (name, quantity) VALUES ('Cable', 10), ('Lead', 10);
"""


@dataclass(frozen=True)
class Change:
    """A new record, or with an `id` a change to one. Links are ids."""

    kind: str
    values: dict
    id: int | None = None
    tool: tuple[str, dict] | None = None
    """The tool that makes it, if the general ones and REST cannot."""
    row: dict | None = None
    """How a file says it, if not in the same fields."""
    row_kind: str | None = None
    sql: str | None = None
    """The statements that make it and take it back, if one would not do."""
    sql_back: str | None = None


@dataclass(frozen=True)
class Case:
    premise: str
    """SQL for the state in which the change meets the rule."""
    change: Change
    expected: str | tuple[str, object]
    """Of a policy, words from its refusal. Of a consequence, a query and what it gives afterwards."""
    merge: tuple[str, str, str] | None = None
    """SQL that makes the change on a twin, and the ids that then merge: kind, and `kept,dropped`."""
    premise_comes_later: bool = True
    """The change can be made and taken back before the premise holds, so that an undo can meet the rule."""


def insert(table, **values):
    return f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join(map(literal, values.values()))})"


def literal(value):
    return "NULL" if value is None else f"'{value}'"


ANN_LEFT = "UPDATE people SET retired_on = '2026-11-01' WHERE id = 1"
ANN_LEAVES = Change("people", {"retired_on": "2026-11-01"}, id=1)
A1_RETIRED = "UPDATE assets SET status = 'retired' WHERE id = 1"
A1_LOST = "UPDATE assets SET status = 'lost' WHERE id = 1"
A1_RETIRES = Change("assets", {"status": "retired"}, id=1)
DAYS = {"starts_on": "2026-11-10", "ends_on": "2026-11-12"}
TASK = {"asset_id": 1, "kind": "repair", "due_on": "2026-11-20"}
OUTAGE = {"title": "Wiki is down", "opened_at": "2026-11-01T09:00:00Z"}
BOOK = {"assets": ["A1"], "kind": "repair", "due_on": "2026-11-20"}
START = Change(
    "maintenance", {"status": "in_progress"}, id=1, tool=("update_maintenance", {"task": 1, "action": "start"})
)
STATUS = "SELECT status FROM assets WHERE id = 1"
SEATS, RESERVATIONS = "SELECT count(*) FROM licence_seats", "SELECT count(*) FROM reservations"


def lent(asset, person):
    loan = insert("checkouts", asset_id=asset, person_id=person, out_at="2026-11-01", due_on="2026-11-19")
    return f"{loan}; UPDATE assets SET status = 'checked_out', custodian_id = {person} WHERE id = {asset}"


def typed(category, held_as):
    return insert("category_types", category=category, held_as=held_as)


def seat(**holder):
    return insert("licence_seats", **{"licence_id": 1} | holder)


def reserved(asset, person):
    return insert("reservations", asset_id=asset, person_id=person, **DAYS)


def wish(person, **more):
    return insert("requests", person_id=person, type="equipment", item="Mouse", **more)


def planned(person=1, **step):
    return insert("plans", person_id=person, planned_on="2026-11-10", **step)


def dated(person, **days):
    settings = ", ".join(f"{name} = {literal(day)}" for name, day in days.items())
    return f"UPDATE people SET {settings} WHERE id = {person}"


def categorised(asset, category):
    return f"UPDATE assets SET category = '{category}' WHERE id = {asset}"


def held(asset):
    return f"UPDATE assets SET status = 'in_use', custodian_id = 1 WHERE id = {asset}"


IMPLIED = f"{lent(1, 1)}; UPDATE checkouts SET implied = true, due_on = NULL"
LOANS = "SELECT status || ' ' || (SELECT count(*) FROM checkouts) FROM assets WHERE id = 1"
A2_IN_A1 = "UPDATE assets SET parent_id = 1, location_id = 1 WHERE id = 2"

MORE_ASSETS = "INSERT INTO assets (tag, name) VALUES ('A3', 'Server'), ('A4', 'Server')"


def members(*numbers, service=1, first=1):
    """The group "pool" of a service, with the assets from the first on. Each carries one of the numbers."""
    edges = ({"target_asset_id": asset, "min_up": number} for asset, number in enumerate(numbers, first))
    return "; ".join(insert("dependencies", source_service_id=service, group_name="pool", **edge) for edge in edges)


def joining(tag, asset, min_up=None):
    values = {"source": "Wiki", "target": tag, "group": "pool"} | ({"min_up": min_up} if min_up else {})
    return Change("dependencies", values, row=values, sql=members(min_up, first=asset))


CONSEQUENCES = {
    "member_takes_quorum": Case(
        f"{MORE_ASSETS}; {members(2, 2)}",
        joining("A3", 3),
        ("SELECT count(*) FROM dependencies WHERE min_up = 2", 3),
        merge=(
            f"{MORE_ASSETS}; {members(2, 2)}; {insert('services', name='Twin')}; {members(None, service=2, first=3)}",
            "services",
            "1,2",
        ),
        premise_comes_later=False,
    ),
    "quorum_outlasts_member": Case(
        f"{MORE_ASSETS}; {members(2, None, None)}",
        Change(
            "dependencies",
            {"group": None},
            id=1,
            sql="UPDATE dependencies SET group_name = NULL, min_up = NULL WHERE id = 1",
        ),
        ("SELECT count(*) FROM dependencies WHERE min_up = 2", 2),
        merge=(f"{MORE_ASSETS}; {members(None, None, 2)}", "assets", "2,3"),
        premise_comes_later=False,
    ),
    "held_device_is_lent": Case(
        categorised(1, "Laptop"),
        Change("assets", {"status": "in_use", "custodian_id": 1}, id=1),
        (LOANS, "checked_out 1"),
        merge=(f"{categorised(1, 'Laptop')}; {held(2)}", "assets", "1,2"),
        premise_comes_later=False,
    ),
    "new_category_lends": Case(
        held(1),
        Change("assets", {"category": "Laptop"}, id=1),
        (LOANS, "checked_out 1"),
        merge=(f"{held(1)}; {categorised(2, 'Laptop')}", "assets", "1,2"),
        premise_comes_later=False,
    ),
    "corrected_category_lends": Case(
        f"{held(1)}; {categorised(1, 'Cameras')}",
        Change("category_types", {"category": "Camera", "held_as": "personal"}),
        (LOANS, "checked_out 1"),
        premise_comes_later=False,
    ),
    "new_category_installs": Case(
        IMPLIED,
        Change("assets", {"category": "Server"}, id=1),
        (LOANS, "in_use 0"),
        merge=(f"{IMPLIED}; {categorised(2, 'Server')}", "assets", "1,2"),
        premise_comes_later=False,
    ),
    "corrected_category_installs": Case(
        f"{IMPLIED}; {categorised(1, 'Monitor')}",
        Change("category_types", {"category": "Monitors", "held_as": "installed"}),
        (LOANS, "in_use 0"),
        premise_comes_later=False,
    ),
    "component_moves_with_parent": Case(
        A2_IN_A1,
        Change("assets", {"location_id": 2}, id=1),
        ("SELECT location_id FROM assets WHERE id = 2", 2),
        merge=(f"{A2_IN_A1}; {insert('assets', tag='A3', name='Twin', location_id=2)}", "assets", "1,3"),
        premise_comes_later=False,
    ),
    "loan_ends_with_asset": Case(
        lent(1, 1),
        A1_RETIRES,
        ("SELECT count(*) FROM checkouts WHERE in_at IS NULL", 0),
        merge=(f"{A1_RETIRED}; {lent(2, 1)}", "assets", "1,2"),
    ),
    "seat_ends_with_person": Case(
        seat(person_id=1), ANN_LEAVES, (SEATS, 0), merge=(f"{ANN_LEFT}; {seat(person_id=2)}", "people", "1,2")
    ),
    "coming_retirement_is_a_last_day": Case(
        "SELECT",
        Change("people", {"retired_on": "2026-11-20"}, id=1),
        ("SELECT CAST(leaves_on AS text) FROM people WHERE id = 1 AND retired_on IS NULL", "2026-11-20"),
        merge=(dated(2, leaves_on="2026-11-20"), "people", "1,2"),
        premise_comes_later=False,
    ),
    "return_ends_leaving": Case(
        dated(1, retired_on="2026-11-01", leaves_on="2026-11-01"),
        Change("people", {"retired_on": None}, id=1),
        ("SELECT count(leaves_on) FROM people", 0),
        merge=(dated(2, retired_on="2026-11-01", leaves_on="2026-11-01"), "people", "1,2"),
        premise_comes_later=False,
    ),
    "plan_moves_with_its_day": Case(
        f"{dated(1, starts_on='2026-11-10')}; {planned(asset_id=1)}",
        Change("people", {"starts_on": "2026-11-20"}, id=1),
        ("SELECT CAST(planned_on AS text) FROM plans", "2026-11-20"),
        merge=(f"{dated(2, starts_on='2026-11-20')}; {planned(asset_id=1)}", "people", "1,2"),
        premise_comes_later=False,
    ),
    "plan_ends_with_its_day": Case(
        f"{dated(1, leaves_on='2026-11-10')}; {planned(successor_id=3)}",
        Change("people", {"leaves_on": None}, id=1),
        ("SELECT count(*) FROM plans", 0),
        merge=("SELECT", "people", "1,2"),
        premise_comes_later=False,
    ),
    "plan_ends_with_person": Case(
        planned(asset_id=1),
        ANN_LEAVES,
        ("SELECT count(*) FROM plans", 0),
        merge=(f"{ANN_LEFT}; {planned(2, asset_id=1)}", "people", "1,2"),
    ),
    "seat_ends_with_asset": Case(
        seat(asset_id=1),
        A1_RETIRES,
        (SEATS, 0),
        merge=(f"{A1_RETIRED}; UPDATE assets SET status = 'lost' WHERE id = 2; {seat(asset_id=2)}", "assets", "1,2"),
    ),
    "reservation_ends_with_person": Case(
        reserved(1, 1), ANN_LEAVES, (RESERVATIONS, 0), merge=(f"{ANN_LEFT}; {reserved(1, 2)}", "people", "1,2")
    ),
    "reservation_ends_with_asset": Case(
        reserved(1, 1),
        Change("assets", {"status": "lost"}, id=1),
        (RESERVATIONS, 0),
        merge=(f"{A1_LOST}; {reserved(2, 1)}", "assets", "1,2"),
    ),
    "task_ends_with_asset": Case(
        insert("maintenance_tasks", **TASK),
        A1_RETIRES,
        ("SELECT status FROM maintenance_tasks", "cancelled"),
        merge=(f"{A1_RETIRED}; {insert('maintenance_tasks', **TASK | {'asset_id': 2})}", "assets", "1,2"),
    ),
    "task_leaves_its_assignee": Case(
        insert("maintenance_tasks", **TASK, assignee_id=1),
        ANN_LEAVES,
        ("SELECT count(assignee_id) FROM maintenance_tasks", 0),
        merge=(f"{ANN_LEFT}; {insert('maintenance_tasks', **TASK, assignee_id=2)}", "people", "1,2"),
    ),
    "incident_leaves_its_assignee": Case(
        insert("incidents", **OUTAGE, assignee_id=1),
        ANN_LEAVES,
        ("SELECT count(assignee_id) FROM incidents", 0),
        merge=(f"{ANN_LEFT}; {insert('incidents', **OUTAGE, assignee_id=2)}", "people", "1,2"),
    ),
    "work_takes_asset_out": Case(
        insert("maintenance_tasks", **TASK),
        START,
        (STATUS, "maintenance"),
        merge=(
            "UPDATE assets SET status = CASE id WHEN 1 THEN 'in_use' ELSE 'maintenance' END; "
            + insert("maintenance_tasks", **TASK | {"asset_id": 2}, status="in_progress"),
            "assets",
            "1,2",
        ),
        premise_comes_later=False,
    ),
    "ended_work_restores_asset": Case(
        f"{insert('maintenance_tasks', **TASK, status='in_progress')}; UPDATE assets SET status = 'maintenance'",
        Change("maintenance", {"status": "done"}, id=1, tool=("update_maintenance", {"task": 1, "action": "finish"})),
        (STATUS, "available"),
        merge=(
            f"""{insert("maintenance_tasks", **TASK, status="in_progress", takes_down=False)};
                {insert("maintenance_tasks", **TASK | {"asset_id": 2}, status="in_progress")};
                UPDATE assets SET status = 'maintenance' WHERE id = 2""",
            "assets",
            "1,2",
        ),
        premise_comes_later=False,
    ),
    "request_ends_with_person": Case(
        wish(1),
        ANN_LEAVES,
        ("SELECT status FROM requests", "withdrawn"),
        merge=(f"{ANN_LEFT}; {wish(2)}", "people", "1,2"),
    ),
    "request_follows_manager": Case(
        wish(1),
        Change("people", {"manager_id": 3}, id=1),
        ("SELECT approver_id FROM requests", 3),
        merge=(f"UPDATE people SET manager_id = 3 WHERE id = 1; {wish(2)}", "people", "1,2"),
        premise_comes_later=False,
    ),
    "handout_moves_stock": Case(
        insert("handouts", stock_id=1, person_id=1, quantity=1, given_on="2026-11-01"),
        Change("handouts", {"quantity": 4}, id=1),
        ("SELECT quantity FROM stock WHERE id = 1", 7),
        merge=(
            "UPDATE stock SET quantity = CASE id WHEN 1 THEN 2 ELSE 5 END; "
            + insert("handouts", stock_id=2, person_id=1, quantity=4),
            "stock",
            "1,2",
        ),
        premise_comes_later=False,
    ),
}

NO_LEAVER = "Ann is retired from the inventory, and can be given nothing."
POLICIES = {
    "quorum_fits_group": Case(
        members(None),
        joining("A2", 2, min_up=3),
        'The group "pool" of Wiki has too few members: 3 must be up, of 2.',
        merge=(members(2, 2), "assets", "1,2"),
        premise_comes_later=False,
    ),
    "leaver_holds_nothing": Case(
        lent(1, 1), ANN_LEAVES, "Ann still holds A1", merge=(f"{ANN_LEFT}; {lent(1, 2)}", "people", "1,2")
    ),
    "custodian_is_no_leaver": Case(
        ANN_LEFT,
        Change("assets", {"status": "in_use", "custodian_id": 1}, id=1),
        NO_LEAVER,
        merge=(
            f"{ANN_LEFT}; UPDATE assets SET status = 'in_use', custodian_id = 1 WHERE id = 2",
            "assets",
            "1,2",
        ),
    ),
    "owner_is_no_leaver": Case(
        ANN_LEFT,
        Change("services", {"owner_id": 1}, id=1),
        NO_LEAVER,
        merge=(f"{ANN_LEFT}; UPDATE services SET owner_id = 2", "people", "1,2"),
    ),
    "enough_seats": Case(
        seat(person_id=2),
        Change("licence_seats", {"licence_id": 1, "person_id": 1}),
        "Sketch has too few seats: 2 needed, of 1.",
        merge=(f"{seat(person_id=2)}; {seat(licence_id=2, person_id=1)}", "licences", "1,2"),
    ),
    "seat_is_for_no_leaver": Case(
        ANN_LEFT,
        Change("licence_seats", {"licence_id": 1, "person_id": 1}),
        NO_LEAVER,
        merge=(f"{ANN_LEFT}; {seat(person_id=2)}", "people", "1,2"),
    ),
    "seat_is_for_a_live_asset": Case(
        A1_RETIRED,
        Change("licence_seats", {"licence_id": 1, "asset_id": 1}),
        "A1 is retired.",
        merge=(f"{A1_RETIRED}; {seat(asset_id=2)}", "assets", "1,2"),
    ),
    "reservation_is_for_no_leaver": Case(
        ANN_LEFT,
        Change("reservations", {"asset_id": 1, "person_id": 1, **DAYS}),
        NO_LEAVER,
        merge=(f"{ANN_LEFT}; {reserved(1, 2)}", "people", "1,2"),
    ),
    "reservation_is_of_a_live_asset": Case(
        A1_RETIRED,
        Change("reservations", {"asset_id": 1, "person_id": 1, **DAYS}),
        "A1 is retired.",
        merge=(f"{A1_RETIRED}; {reserved(2, 1)}", "assets", "1,2"),
    ),
    "days_are_free": Case(
        insert("reservations", asset_id=1, person_id=2, starts_on="2026-11-12", ends_on="2026-11-13"),
        Change("reservations", {"asset_id": 1, "person_id": 1, **DAYS}),
        "A1 is reserved for Bob from 2026-11-12 to 2026-11-13.",
        merge=(f"{reserved(1, 2)}; {reserved(2, 1)}", "assets", "1,2"),
    ),
    "loan_leaves_reserved_days": Case(
        reserved(1, 2),
        Change(
            "checkouts",
            {},
            tool=("checkout_asset", {"asset": "A1", "person": "Ann", "due_on": "2026-11-19"}),
            row={"tag": "A1", "custodian": "Ann", "due_on": "2026-11-19"},
            row_kind="assets",
            sql=lent(1, 1),
            sql_back="DELETE FROM checkouts; UPDATE assets SET status = 'available', custodian_id = NULL",
        ),
        "A1 is reserved for Bob from 2026-11-10 to 2026-11-12, so a loan to anyone else must end before that.",
        merge=(f"{reserved(1, 2)}; {lent(2, 1)}", "assets", "1,2"),
    ),
    "task_is_of_an_unretired_asset": Case(
        A1_RETIRED,
        # schedule_maintenance skips a retired asset, and says so.
        Change("maintenance", TASK),
        "A1 is retired.",
        merge=(f"{A1_RETIRED}; {insert('maintenance_tasks', **TASK | {'asset_id': 2})}", "assets", "1,2"),
    ),
    "work_is_on_a_live_asset": Case(
        f"{insert('maintenance_tasks', **TASK)}; {A1_LOST}",
        START,
        "A1 is lost, so no work on it can start.",
        merge=(
            f"{A1_LOST}; {insert('maintenance_tasks', **TASK | {'asset_id': 2}, status='in_progress')}",
            "assets",
            "1,2",
        ),
        premise_comes_later=False,
    ),
    "assignee_is_no_leaver": Case(
        ANN_LEFT,
        Change("maintenance", TASK | {"assignee_id": 1}, tool=("schedule_maintenance", BOOK | {"assignee": "Ann"})),
        NO_LEAVER,
        merge=(f"{ANN_LEFT}; {insert('maintenance_tasks', **TASK, assignee_id=2)}", "people", "1,2"),
    ),
    "incidents_assignee_is_open": Case(ANN_LEFT, Change("incidents", OUTAGE | {"assignee_id": 1}), NO_LEAVER),
    "reservation_lies_ahead": Case(
        "SELECT",
        Change("reservations", {"asset_id": 1, "person_id": 1, "starts_on": "2026-10-01", "ends_on": "2026-10-02"}),
        "ends_on: 2026-10-02 is past.",
        premise_comes_later=False,
    ),
    "disposal_has_happened": Case(
        A1_RETIRED,
        Change("assets", {"disposed_on": "2026-11-06"}, id=1),
        "2026-11-06 is still to come.",
        premise_comes_later=False,
    ),
    "held_asset_is_kept": Case(
        planned(2, asset_id=1),
        Change("assets", {"status": "in_use", "custodian_id": 1}, id=1),
        "A1 is held for Bob, who gets it on 2026-11-10.",
    ),
    "held_seats_are_kept": Case(
        planned(2, licence_id=1),
        Change("licence_seats", {"licence_id": 1, "person_id": 1}),
        "Sketch has too few seats: that would make 1 in use and 1 held by plans, of 1.",
    ),
    "held_stock_is_kept": Case(
        planned(2, stock_id=1),
        Change("handouts", {"stock_id": 1, "person_id": 1, "quantity": 10, "given_on": "2026-11-05"}),
        "There is too little of Cable: 0 left, and plans would hold 1.",
        premise_comes_later=False,
    ),
    "plans_person_is_open": Case(
        ANN_LEFT, Change("plans", {"person_id": 1, "planned_on": "2026-11-10", "asset_id": 1}), NO_LEAVER
    ),
    "plans_successor_is_open": Case(
        f"{ANN_LEFT}; {dated(2, leaves_on='2026-11-10')}",
        Change("plans", {"person_id": 2, "planned_on": "2026-11-10", "successor_id": 1}),
        NO_LEAVER,
    ),
    "people_manager_is_open": Case(ANN_LEFT, Change("people", {"manager_id": 1}, id=2), NO_LEAVER),
    "handouts_person_is_open": Case(
        ANN_LEFT, Change("handouts", {"stock_id": 1, "person_id": 1, "given_on": "2026-10-01"}), NO_LEAVER
    ),
    "requests_person_is_open": Case(
        ANN_LEFT,
        Change(
            "requests",
            {"person_id": 1, "type": "equipment", "item": "Mouse", "status": "denied"},
            tool=("create_request", {"person": "Ann", "type": "equipment", "item": "Mouse"}),
        ),
        NO_LEAVER,
    ),
    "checkouts_person_is_open": Case(
        ANN_LEFT,
        Change(
            "checkouts",
            {"asset_id": 1, "person_id": 1, "out_at": "2026-10-01", "in_at": "2026-10-02"},
            tool=("checkout_asset", {"asset": "A1", "person": "Ann", "permanent": True}),
        ),
        NO_LEAVER,
    ),
}

EDGE = {"source_service_id": 1, "target_asset_id": 1}
STOCKTAKE = insert("stocktakes", name="Count", location_id=1, started_on="2026-11-05")
ITEM = insert("stocktake_items", stocktake_id=1, asset_id=1, result="found")
ROUND = insert("confirmation_rounds", name="Sales", status="closed", scope="Sales", asked_at="2026-11-05")
ASKED = insert("confirmations", round_id=1, person_id=1, asset_id=1, person_name="Ann", tag="A1", asset_name="Laptop")
# The database holds these, whatever the way in. Each has the statements that would break it.
INVARIANTS = {
    "attachment_has_its_file": """INSERT INTO attachments
        VALUES (1, 'assets', 1, 'a.pdf', 1, '', false, 'Ann', now(), gen_random_uuid())""",
    "locations_name_key": insert("locations", name="oslo"),
    "not_within_itself": "UPDATE locations SET parent_id = 3 - id",
    "people_email_key": "UPDATE people SET email = 'all@example.com'",
    "people_employee_number_key": "UPDATE people SET employee_number = 'E1'",
    "people_username_key": "UPDATE people SET username = 'all'",
    "freeze_ends_after_it_starts": insert("freezes", name="Peak", starts_on="2026-12-02", ends_on="2026-12-01"),
    "incident_ends_after_it_opens": insert(
        "incidents", title="Down", status="resolved", opened_at="2026-11-02", resolved_at="2026-11-01"
    ),
    "resolved_incident_has_a_time": insert("incidents", title="Down", status="resolved", opened_at="2026-11-02"),
    "licences_name_key": insert("licences", name="sketch", seats=1),
    "stock_name_key": insert("stock", name="cable", quantity=1),
    "enough_in_stock": insert("handouts", stock_id=1, person_id=1, quantity=11),
    "one_open_stocktake": f"{STOCKTAKE}; {STOCKTAKE}",
    "label_addresses_key": "INSERT INTO label_addresses (address) VALUES ('it.example'), ('IT.example')",
    "one_item_each": f"{STOCKTAKE}; {ITEM}; {ITEM}",
    "terms_category_key": "INSERT INTO terms (name, text) VALUES ('Care', 'Take care.'), ('Use', 'For work.')",
    "terms_fit_a_message": insert("terms", name="Care", text="x" * 4001),
    "confirmation_rounds_name_key": f"{ROUND}; {ROUND}",
    "closed_round_is_final": f"{ROUND}; {ASKED}; UPDATE confirmations SET answer = 'have'",
    "settled_once": "; ".join([insert("settlements", field="name", source="hr", winner="source", discrepancy=1)] * 2),
    "assets_tag_key": insert("assets", tag="A1", name="Twin"),
    "available_has_no_custodian": "UPDATE assets SET custodian_id = 1",
    "category_types_key": f"{typed('Battery', 'personal')}; {typed('batteries', 'installed')}",
    "checks_name_key": insert("checks", name="LOST assets", of_kind="assets", conditions="[]"),
    "exchange_rates_key": "; ".join([insert("exchange_rates", currency="EUR", rate=1, starts_on="2026-01-01")] * 2),
    "rate_is_between_two_currencies": insert(
        "exchange_rates", currency="EUR", in_currency="EUR", rate=2, starts_on="2026-01-01"
    ),
    "disposed_asset_is_gone": "UPDATE assets SET disposed_on = '2026-01-01'",
    "disposal_follows_purchase": (
        "UPDATE assets SET status = 'retired', purchased_on = '2026-02-01', disposed_on = '2026-01-01'"
    ),
    "services_name_key": insert("services", name="wiki"),
    "one_open_checkout": f"{lent(1, 1)}; {lent(1, 2)}",
    "custody_agrees": "UPDATE assets SET status = 'checked_out', custodian_id = 1",
    "seat_has_one_holder": seat(person_id=1, asset_id=1),
    "one_seat_each": f"{seat(person_id=1)}; {seat(person_id=1)}",
    "one_open_task": f"{insert('maintenance_tasks', **TASK)}; {insert('maintenance_tasks', **TASK)}",
    "window_is_whole": insert("maintenance_tasks", **TASK, starts_at="2026-11-20T10:00Z"),
    "only_done_is_completed": insert("maintenance_tasks", **TASK, completed_on="2026-10-20"),
    "reservation_ends_after_it_starts": insert(
        "reservations", asset_id=1, person_id=1, starts_on="2026-11-12", ends_on="2026-11-10"
    ),
    "request_says_what": insert("requests", person_id=1, type="repair", item="Mouse"),
    "plan_is_one_step": planned(asset_id=1, stock_id=1),
    "successor_is_another": planned(successor_id=1),
    "asset_is_held_once": f"{planned(asset_id=1)}; {planned(2, asset_id=1)}",
    "one_planned_seat": f"{planned(licence_id=1)}; {planned(licence_id=1)}",
    "one_successor": f"{planned(successor_id=2)}; {planned(successor_id=3)}",
    "one_edge": f"{insert('dependencies', **EDGE)}; {insert('dependencies', **EDGE)}",
    "one_source": insert("dependencies", **EDGE, source_asset_id=2),
    "one_target": insert("dependencies", source_asset_id=2, target_asset_id=1, target_service_id=1),
    "no_self_dependency": insert("dependencies", source_asset_id=1, target_asset_id=1),
    "min_up_needs_group": insert("dependencies", **EDGE, min_up=2),
}
# For the invariants that one record decides: a file whose first row is good, and whose second is not.
BAD_ROWS = {
    "freeze_ends_after_it_starts": (
        "freezes",
        "name,starts_on,ends_on\nSale,2026-12-01,2026-12-01\nPeak,2026-12-02,2026-12-01\n",
    ),
    "rate_is_between_two_currencies": (
        "exchange_rates",
        "currency,rate,starts_on,in_currency\nUSD,0.9,2026-01-01,EUR\nEUR,2,2026-01-01,EUR\n",
    ),
    "disposal_follows_purchase": (
        "assets",
        "tag,purchased_on,disposed_on\nB1,2025-01-01,2026-01-01\nB2,2026-02-01,2026-01-01\n",
    ),
    "seat_has_one_holder": ("licence_seats", "licence,person,asset\nSketch,Ann,\nFigma,Ann,A1\n"),
    "window_is_whole": (
        "maintenance",
        "asset,kind,due_on,starts_at\nA1,repair,2026-11-20,\nA2,repair,2026-11-20,2026-11-20T10:00Z\n",
    ),
    "reservation_ends_after_it_starts": (
        "reservations",
        "asset,person,starts_on,ends_on\nA1,Ann,2026-11-10,2026-11-10\nA2,Ann,2026-11-12,2026-11-10\n",
    ),
}
