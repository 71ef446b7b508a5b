"""A broken device is swapped in one step."""

import pytest

from assetpilot.inventory.undo import undo_changes
from tests.support.asking import inventory
from tests.support.sql import execute, rows
from tests.tools.calls import OPERATOR, Tools
from tests.tools.conftest import OFFICE

SEATS = """INSERT INTO licences (name, seats) VALUES ('Editor', 5), ('Backup', 5);
           INSERT INTO licence_seats (licence_id, asset_id) VALUES (1, 3), (2, 3), (2, 1)"""
SWAP = {"asset": "L3", "action": "swap", "replacement": "L1"}
REPAIRS = "SELECT id, status, notes FROM maintenance_tasks WHERE asset_id = 3"


@pytest.fixture
def tools(empty, clock):
    execute(empty, OFFICE + SEATS)
    return Tools(empty, clock)


def test_the_replacement_takes_over_the_loan_and_the_seats(tools):
    done = tools.data("update_checkout", **SWAP, notes="Cracked screen")
    assert (done["asset"]["status"], done["asset"]["custodian"]) == ("maintenance", None)
    assert (done["replacement"]["custodian"]["name"], done["checkout"]["due_on"]) == ("Ada Moss", "2026-11-05")
    assert rows(tools.db, REPAIRS) == [{"id": done["task_id"], "status": "in_progress", "notes": "Cracked screen"}]
    assert rows(tools.db, "SELECT asset_id FROM licence_seats") == [{"asset_id": 1}] * 2
    assert (done["seats_moved"], done["warnings"][0][:18]) == (1, "1 seat of L3 ended")
    mended = tools.data("update_maintenance", task=done["task_id"], action="finish")
    assert mended["task"]["asset"]["status"] == "available"


def test_a_repair_that_is_booked_already_is_started(tools):
    tools.data("schedule_maintenance", assets=["L3"], kind="repair", due_on="2026-11-09", notes="Hinge")
    tools.data("update_checkout", **SWAP, notes="Fan")
    assert [(task["status"], task["notes"]) for task in rows(tools.db, REPAIRS)] == [("in_progress", "Hinge\nFan")]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"replacement": "L2"}, "already_checked_out"),
        ({"replacement": "R1"}, "not_available"),
        ({"replacement": "L3"}, "invalid_input"),
        ({"replacement": None}, "invalid_input"),
        ({"action": "note", "notes": "x"}, "invalid_input"),
        ({"permanent": True}, "invalid_input"),
        ({"asset": "P3"}, "conflict"),
        ({"asset": "S1"}, "not_checked_out"),
        ({"holder": "Cy Young"}, "conflict"),
    ],
)
def test_a_swap_that_cannot_be_made_changes_nothing(tools, given, code):
    before = inventory(tools.db)
    assert tools.error("update_checkout", **SWAP | given)["code"] == code
    assert inventory(tools.db) == before


def test_a_swap_can_be_undone(tools, clock):
    before = inventory(tools.db)
    change_id = tools.call("update_checkout", SWAP)["data"]["change_id"]
    undo_changes(tools.db, [change_id], OPERATOR, clock)
    assert inventory(tools.db) == before
