"""A personal device is on loan to its holder, installed equipment is not, and what is not known is not guessed."""

from datetime import UTC, datetime

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.importing.files import load
from tests.inventory.ways_in import Ways
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

REGISTER = """tag,category,status,custodian
L1,Laptop,In Use,Ann Lee
L2,Laptop,In Repair,Ann Lee
S1,Server,In Use,Ann Lee
S2,Server,Active,Ann Lee
S3,Server,,Ann Lee
S4,Server,On Loan,Ann Lee
X1,Gizmo,In Use,Ann Lee
X2,,In Use,Ann Lee
"""
ANN_HAS = ("checked_out", "Ann Lee", True)
ANN_OWNS = ("in_use", "Ann Lee", False)


@pytest.fixture
def ways(empty, clock):
    load(empty, REGISTER)
    execute(empty, "INSERT INTO people (name) VALUES ('Bob Ray')")
    return Ways(empty, clock, None)


def custody(db):
    """By tag: the status, the holder, and whether a loan is open."""
    found = rows(
        db,
        """SELECT tag, status, p.name, EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL) AS lent
           FROM assets a LEFT JOIN people p ON p.id = custodian_id""",
    )
    return {row["tag"]: (row["status"], row["name"], row["lent"]) for row in found}


def correct(ways, category, held_as):
    return ways.call(
        "create_records", {"kind": "category_types", "records": [{"category": category, "held_as": held_as}]}
    )


def edit(ways, tag, **values):
    return ways.call("update_records", {"kind": "assets", "records": [tag], "values": values})


def tags(listed):
    return [each["tag"] for each in listed["items"]]


def test_an_import_lends_by_category_and_says_what_it_does_not_know(empty):
    report = load(empty, REGISTER)

    assert custody(empty) == {
        "L1": ANN_HAS,
        "L2": ("maintenance", "Ann Lee", True),
        **dict.fromkeys(("S1", "S2", "S3", "X1", "X2"), ANN_OWNS),
        "S4": ANN_HAS,
    }
    assert report.related["checkouts"].created == 3
    doubts = [(each.row, "category_types" in each.message) for each in report.warnings.items]
    assert doubts == [(8, True), (9, True)]

    swapped = REGISTER.replace("In Use", "Checked Out").replace("On Loan", "In Use")
    without_holders = "tag,status\nL1,In Use\nS1,In Use\nX1,In Use\n"
    assert [load(empty, file).updated for file in (REGISTER, swapped, without_holders)] == [0, 0, 0]


def test_a_held_device_is_checked_in_or_lost_and_a_server_is_not(ways):
    tools = Tools(ways.db, ways.clock)
    assert tools.data("get_person", person="Ann Lee")["checked_out"] == 3
    assert tools.error("checkin_asset", asset="S1")["code"] == "not_checked_out"
    assert edit(ways, "L1", status="in_use", custodian="Ann Lee").get("change_id") is None

    lost = tools.data("update_checkout", asset="L1", action="lost")
    back = tools.data("checkin_asset", asset="X1")
    unsure = tools.data("update_checkout", asset="X2", action="lost")

    assert lost["warnings"] == []
    assert "not known whether X1 is a personal device" in back["warnings"][0]
    assert "not known whether X2 is a personal device" in unsure["warnings"][0]
    now = custody(ways.db)
    assert now["L1"] == now["X2"] == ("lost", "Ann Lee", False)
    assert now["X1"] == ("available", None, False)


def test_offboarding_hands_over_only_what_is_known_to_be_installed(ways):
    leaving = {"person": "Ann Lee", "successor": "Bob Ray"}

    done = ways.call("offboard_person", leaving)

    assert tags(done["to_collect"]) == ["L1", "L2", "S4"]
    assert tags(done["assets_handed_over"]) == ["S1", "S2", "S3"]
    assert tags(done["undecided"]) == ["X1", "X2"]
    assert "category_types" in done["warnings"][0]
    assert (custody(ways.db)["X1"], done["retired_on"]) == (ANN_OWNS, "2026-11-05")

    correct(ways, "Gizmos", "installed")
    edit(ways, "X2", category="Phone")
    again = ways.call("offboard_person", leaving)
    assert (tags(again["assets_handed_over"]), tags(again["to_collect"])) == (["X1"], ["L1", "L2", "S4", "X2"])


def test_a_correction_spares_real_loans_and_is_not_held_up_by_a_reservation(ways):
    ways.call("update_checkout", {"asset": "L2", "action": "extend", "due_on": "2026-12-01"})
    days = {"starts_on": "2026-11-10", "ends_on": "2026-11-12"}
    ways.call("create_records", {"kind": "reservations", "records": [{"asset": "X1", "person": "Bob Ray", **days}]})

    told = [correct(ways, *each)["warnings"] for each in (("laptops", "installed"), ("Gizmo", "personal"))]

    assert told == [
        ["As a result: 1 checkout removed from installed equipment."],
        ["As a result: 1 checkout opened for whoever holds a personal device."],
    ]
    now = custody(ways.db)
    assert (now["L1"], now["L2"][2], now["X1"]) == (ANN_OWNS, True, ANN_HAS)
    assert correct(ways, "Labtop", "personal")["warnings"] == ['No asset has the category "Labtop" yet.']


def test_one_file_may_lend_by_its_rows_and_by_a_new_category(ways):
    load(ways.db, "tag,category,custodian\nN1,Laptop,Bob Ray\nX2,Phone,\n")
    assert (custody(ways.db)["N1"], custody(ways.db)["X2"]) == (("checked_out", "Bob Ray", True), ANN_HAS)


def test_undoing_a_correction_also_settles_what_came_after_it(ways):
    correction = correct(ways, "Monitor", "installed")["change_id"]
    later = load(ways.db, "tag,category,status,custodian\nM1,Monitor,In Use,Ann Lee\n").change_id
    assert custody(ways.db)["M1"] == ANN_OWNS

    ways.undo(correction)
    assert custody(ways.db)["M1"] == ANN_HAS

    ways.undo(later)
    assert "M1" not in custody(ways.db)


def test_an_upgrade_lends_from_the_day_that_the_trail_gives_and_earlier_changes_can_be_undone(
    server_url, clock, monkeypatch
):
    earlier = migrations()[: [each.name[5:] for each in migrations()].index("implied_loans")]
    history = [
        """INSERT INTO people (name) VALUES ('Ann Lee'), ('Bob Ray');
           INSERT INTO assets (tag, name, category, status, custodian_id) VALUES
               ('L1', 'L', 'Laptops', 'in_use', 2), ('L2', 'L', 'Phone', 'maintenance', 1),
               ('L3', 'L', 'Laptop', 'lost', 1), ('L4', 'L', 'Laptop', 'in_use', 1),
               ('S1', 'S', 'Server', 'in_use', 1), ('X1', 'X', NULL, 'in_use', 1)""",
        "UPDATE assets SET custodian_id = 1 WHERE tag = 'L1'",
        "UPDATE assets SET notes = 'Scratched' WHERE tag = 'L1'",
        "UPDATE assets SET status = 'available', custodian_id = NULL WHERE tag = 'L4'",
    ]
    starts = "SELECT json_object_agg(tag, extract(month FROM out_at)) FROM checkouts JOIN assets a ON a.id = asset_id"
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: earlier)
            migrate(db)
        changes = []
        for month, statements in enumerate(history, 1):
            with db.transaction() as tx:
                changes.append(
                    declare_change_set(tx, local_caller("cli"), "edit", datetime(2026, month, 9, tzinfo=UTC))
                )
                tx.execute(statements)

        migrate(db)

        assert custody(db) == {
            "L1": ANN_HAS,
            "L2": ("maintenance", "Ann Lee", True),
            "L3": ("lost", "Ann Lee", False),
            "L4": ("available", None, False),
            "S1": ANN_OWNS,
            "X1": ANN_OWNS,
        }
        assert value(db, starts) == {"L1": 2, "L2": 1}
        ways = Ways(db, clock, None)
        past = ways.call("get_history", {"node": "L1"})
        assert [each["person"]["name"] for each in past["checkouts"]["items"]] == ["Ann Lee"]
        assert [each["person"]["name"] for each in past["custodians"]["items"]] == ["Bob Ray"]

        for change in reversed(changes[1:]):
            ways.undo(change)
        assert (custody(db)["L1"], custody(db)["L4"]) == (("checked_out", "Bob Ray", True), ANN_HAS)
        assert value(db, starts) == {"L1": 1, "L2": 1, "L4": 1}
        ways.undo(changes[0])
        assert custody(db) == {}
