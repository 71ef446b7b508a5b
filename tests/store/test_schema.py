"""The invariants hold for plain SQL too, and so does the audit trail."""

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import CONTENT_TABLES, TABLES
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from assetpilot.store.transaction import ConstraintViolation
from tests.support.sql import execute, rows, value

RECORDS = """
INSERT INTO locations (name) VALUES ('Lab');
INSERT INTO people (name, email, username) VALUES ('Ann', 'ann@example.com', 'ann'), ('Bob', NULL, NULL);
INSERT INTO services (name) VALUES ('Mail');
INSERT INTO assets (tag, name, status, custodian_id) VALUES ('A', 'a', 'available', NULL), ('B', 'b', 'checked_out', 1);
INSERT INTO checkouts (asset_id, person_id, out_at) VALUES (2, 1, '2026-01-02');
INSERT INTO maintenance_tasks (asset_id, kind, due_on) VALUES (1, 'repair', '2026-12-01');
INSERT INTO dependencies (source_service_id, target_asset_id) VALUES (1, 1);
"""
CHECKOUT = "INSERT INTO checkouts (asset_id, person_id, out_at) VALUES"
BROKEN = {
    "UPDATE assets SET tag = 'A'": "assets_tag_key",
    "UPDATE assets SET name = ''": "label_check",
    "UPDATE assets SET name = repeat('x', 501)": "label_check",
    "UPDATE assets SET status = 'borrowed'": "assets_status_check",
    "UPDATE assets SET purchase_cost = -1": "assets_purchase_cost_check",
    "UPDATE assets SET purchase_cost = 'NaN'": "assets_purchase_cost_check",
    "UPDATE assets SET extra = '[]'": "assets_extra_check",
    "UPDATE assets SET location_id = 9": "assets_location_id_fkey",
    "UPDATE assets SET custodian_id = 1": "available_has_no_custodian",
    "INSERT INTO assets (id, tag, name) VALUES (-1, 'C', 'c')": "assets_id_check",
    "INSERT INTO services (id, name) VALUES (0, 'Zero')": "services_id_check",
    "INSERT INTO services (name) VALUES ('MAIL')": "services_name_key",
    "UPDATE services SET criticality = 'urgent'": "services_criticality_check",
    "INSERT INTO locations (name) VALUES ('LAB')": "locations_name_key",
    "UPDATE people SET email = 'ANN@example.com' WHERE id = 2": "people_email_key",
    "UPDATE people SET username = 'ANN' WHERE id = 2": "people_username_key",
    f"{CHECKOUT} (2, 1, now())": "one_open_checkout",
    f"{CHECKOUT} (1, 1, now())": "custody_agrees",
    "INSERT INTO assets (tag, name, status) VALUES ('C', 'c', 'checked_out')": "custody_agrees",
    "UPDATE assets SET status = 'checked_out'": "custody_agrees",
    "UPDATE assets SET status = 'retired'": "custody_agrees",
    "UPDATE assets SET custodian_id = 2 WHERE id = 2": "custody_agrees",
    "UPDATE checkouts SET in_at = out_at": "custody_agrees",
    "DELETE FROM checkouts": "custody_agrees",
    "UPDATE checkouts SET in_at = '2026-01-01'": "checkouts_check",
    "UPDATE maintenance_tasks SET kind = 'polish'": "maintenance_tasks_kind_check",
    "UPDATE maintenance_tasks SET status = 'late'": "maintenance_tasks_status_check",
    "UPDATE maintenance_tasks SET repeat_months = 0": "maintenance_tasks_repeat_months_check",
    "INSERT INTO maintenance_tasks (asset_id, kind, due_on) VALUES (1, 'repair', '2026-12-01')": "one_open_task",
    "INSERT INTO dependencies (source_service_id, target_asset_id) VALUES (1, 1)": "one_edge",
    "INSERT INTO dependencies (source_asset_id, target_asset_id) VALUES (1, 1)": "no_self_dependency",
    "UPDATE dependencies SET source_asset_id = 2": "one_source",
    "UPDATE dependencies SET target_service_id = 1": "one_target",
    "UPDATE dependencies SET kind = 'likes'": "dependencies_kind_check",
    "UPDATE dependencies SET min_up = 1": "min_up_needs_group",
    "UPDATE dependencies SET group_name = 'g', min_up = 0": "dependencies_min_up_check",
    "DELETE FROM services": "dependencies_source_service_id_fkey",
}


@pytest.fixture(scope="module")
def unchanging(server_url, empty_template):
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        execute(db, RECORDS)
        yield db


@pytest.mark.parametrize(("statement", "constraint"), BROKEN.items())
def test_invariants_are_constraints(unchanging, statement, constraint):
    with pytest.raises(ConstraintViolation) as caught, unchanging.transaction() as tx:
        tx.execute(statement)
        tx.execute("SET CONSTRAINTS ALL IMMEDIATE")
        pytest.fail("The statement was accepted.")
    assert caught.value.constraint == constraint


@pytest.mark.parametrize("table", ["audit_log", "change_sets"])
@pytest.mark.parametrize("statement", ["UPDATE {} SET id = DEFAULT", "DELETE FROM {}", "TRUNCATE {}"])
def test_the_audit_trail_is_append_only(unchanging, table, statement):
    with pytest.raises(AssetPilotError, match=f"{table} is append-only"):
        execute(unchanging, statement.format(table))
    assert value(unchanging, "SELECT count(*) FROM audit_trail") == 9


@pytest.mark.parametrize("table", TABLES)
def test_truncating_cannot_slip_past_the_audit_trail(unchanging, table):
    with pytest.raises(AssetPilotError, match="Use DELETE"), unchanging.transaction() as tx:
        tx.execute(f"TRUNCATE {table} CASCADE")
        pytest.fail("The table was emptied.")


def test_every_table_is_audited_and_plain_sql_is_put_down_to_its_role(unchanging):
    assert rows(unchanging, "SELECT DISTINCT entity, actor, face FROM audit_trail ORDER BY entity") == [
        {"entity": table, "actor": "assetpilot", "face": "sql"}
        for table in sorted(CONTENT_TABLES)
        if value(unchanging, f"SELECT count(*) FROM {table}")
    ]


def test_only_real_changes_are_recorded_and_an_author_ends_with_the_transaction(empty, clock):
    for statements in (
        "INSERT INTO locations (name) VALUES ('Lab'), ('Hall')",
        "UPDATE locations SET name = name",
        "UPDATE locations SET name = replace(name, 'Lab', 'Loft')",
    ):
        with empty.transaction() as tx:
            declare_change_set(tx, local_caller("cli", "Ann"), "edit", clock.now())
            tx.execute(statements)
    execute(empty, "DELETE FROM locations WHERE name = 'Hall'")

    trail = rows(empty, "SELECT actor, face, before->>'name' AS old, after->>'name' FROM audit_trail ORDER BY id")
    assert [tuple(entry.values()) for entry in trail] == [
        ("Ann", "cli", None, "Lab"),
        ("Ann", "cli", None, "Hall"),
        ("Ann", "cli", "Lab", "Loft"),
        ("assetpilot", "sql", "Hall", None),
    ]
    assert value(empty, "SELECT count(*) FROM change_sets") == 3
