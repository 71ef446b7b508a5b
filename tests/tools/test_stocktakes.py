"""A stocktake loses nothing by accident."""

import io
import re

import pytest
from typer.testing import CliRunner

from assetpilot.cli import stocktake
from assetpilot.domain.questions import Question
from assetpilot.domain.slips import Slips
from assetpilot.importing.exporter import write_export
from tests.importing.files import load
from tests.support.sql import execute, rows
from tests.tools.calls import Tools

SHELF = ("ALPHA", "BRAVO", "CHARLIE", "DELTA", "ECHO", "FOXTROT", "GOLF", "HOTEL")


class Store(Tools):
    def take(self, action, *scanned, location="Store", **more):
        return self.data("take_stock", location=location, action=action, scanned=list(scanned), **more)

    def add(self, tag, **values):
        self.data("create_records", kind="assets", records=[{"tag": tag, "location": "Store", **values}])

    def edit(self, tag, /, **values):
        self.data("update_records", kind="assets", records=[tag], values=values)

    def lost_after_applying(self):
        self.take("apply", mark_lost=True)
        return self.tags(status="lost")

    def state(self, tag):
        asset = self.data("get_asset", asset=tag)
        return asset["status"], (asset["custodian"] or {}).get("name"), (asset["location"] or {}).get("name")


@pytest.fixture
def store(empty, clock):
    execute(
        empty,
        """INSERT INTO locations (name, parent_id) VALUES ('Store', NULL), ('Shelf', 1), ('Office', NULL);
           INSERT INTO people (name) VALUES ('Ann')""",
    )
    sql = """INSERT INTO assets (tag, name, serial, location_id)
             SELECT t, t, 'SN' || t || t, 1 FROM unnest(CAST(:tags AS text[])) t"""
    execute(empty, sql, tags=list(SHELF))
    return Store(empty, clock)


def test_one_mistyped_scan_loses_nothing_and_the_rest_are_recorded_as_missed(store):
    assert store.take("start", "ALPAH")["would_be_lost"] == len(SHELF) - 1
    refusal = store.error("take_stock", location="Store", action="apply", mark_lost=True)
    assert "everything would be lost" in refusal["message"]

    assert "missed in this count, and not as lost: 8 assets" in store.take("apply")["notes"][1]
    assert store.tags(status="lost") == []
    where = [{"field": "result", "value": "missed"}, {"field": "stocktake.status", "value": "applied"}]
    missed = store.data("find_records", kind="stocktake_items", where=where, fields=["asset", "excuse"], sort="asset")
    assert tuple(each["asset"] for each in missed["records"]) == SHELF
    assert missed["records"][0]["excuse"] == "One of the unknown scans may be of it."


def test_no_more_are_lost_than_were_shown(store):
    shown = store.take("start", "ALPHA", "BRAVO")["would_be_lost"]
    refusal = store.error("take_stock", location="Store", action="apply", mark_lost=True, expect_lost=shown - 1)
    assert (refusal["code"], store.tags(status="lost")) == ("conflict", [])
    store.take("apply", mark_lost=True, expect_lost=shown)
    assert store.tags(status="lost") == list(SHELF[2:])


def test_what_was_seen_returned_moved_or_added_meanwhile_is_not_lost(store):
    store.take("start", "HOTEL", location="Office")
    store.take("cancel", location="Office")
    store.take("start", "ALPHA", "INDIA")
    store.take("start", "BRAVO", location="Office")
    store.take("cancel", location="Office")
    load(store.db, "Device name,Serial number,Last check-in\nc,SNCHARLIECHARLIE,2026-11-05\ng,SNGOLFGOLF,2026-11-04\n")
    store.data("checkout_asset", asset="DELTA", person="Ann", permanent=True)
    store.data("checkin_asset", asset="DELTA")
    store.edit("ECHO", location="Shelf")
    store.edit("FOXTROT", notes="A note shows nothing.")
    store.add("INDIA")
    store.add("JULIET")

    counted = store.take("report")
    assert (counted["found"], counted["unknown"]["total"]) == (2, 0)
    assert store.lost_after_applying() == ["FOXTROT", "GOLF", "HOTEL"]


def test_a_label_that_was_merged_away_or_renamed_still_counts(store):
    store.data("merge_records", kind="assets", keep="ALPHA", drop="BRAVO")
    store.edit("CHARLIE", tag="XRAY")
    assert store.take("start", "BRAVO", "CHARLIE", "ECHO")["found"] == 3
    store.data("merge_records", kind="assets", keep="DELTA", drop="ECHO")
    store.edit("FOXTROT", tag="YANKEE")

    assert store.take("report")["found"] == 3
    assert store.lost_after_applying() == ["GOLF", "HOTEL"]


def test_neither_asset_of_a_shared_serial_is_lost(store):
    execute(store.db, "UPDATE assets SET serial = 'twin' WHERE tag IN ('ALPHA', 'BRAVO')")
    assert store.take("start", "twin")["scan"]["result"] == "not counted"
    store.take("scan", *SHELF[2:-1])
    assert store.lost_after_applying() == ["HOTEL"]


@pytest.mark.parametrize("typed", ["AP-00125", "ap 00132", "AP-0123", "AP-0O123", "AP-123", "123", "AP-001234"])
def test_a_slip_of_the_hand(typed):
    assert Slips([typed]).may_be("AP-00123")
    assert not Slips([typed, "??"]).may_be("AP-00312x")


def test_what_is_found_keeps_its_holder_and_its_use(store):
    store.add("SERVER", category="Server", status="in_use", custodian="Ann", location="Office")
    store.add("SWITCH", category="Switch", status="in_use")
    store.data("checkout_asset", asset="ALPHA", person="Ann", permanent=True)
    found = ("SERVER", "SWITCH", "ALPHA", "BRAVO")
    execute(store.db, "UPDATE assets SET status = 'lost' WHERE tag = ANY (:tags)", tags=list(found))
    store.take("start", *found)
    store.take("apply")
    assert list(map(store.state, found)) == [
        ("in_use", "Ann", "Store"),
        ("in_use", None, "Store"),
        ("checked_out", "Ann", "Store"),
        ("available", None, "Store"),
    ]


def test_a_scan_does_not_reverse_what_happened_after_it(store):
    store.take("start", "ALPHA", "BRAVO", location="Office")
    store.edit("ALPHA", location="Shelf")
    store.take("apply", location="Office")
    assert (store.state("ALPHA")[2], store.state("BRAVO")[2]) == ("Shelf", "Office")


def test_only_installed_equipment_is_expected_while_somebody_holds_it(store):
    load(
        store.db,
        "tag,category,status,custodian,location\n"
        "PC,Laptop,In Use,Ann,Office\nTHING,Gizmo,In Use,Ann,Office\nSERVER,Server,In Use,Ann,Office\n",
    )
    assert [each["tag"] for each in store.take("start", location="Office")["missing"]["items"]] == ["SERVER"]


def test_a_component_vouches_for_its_parent_and_is_not_moved_out_of_it(store):
    store.add("CAGE", parent="ALPHA")
    store.add("DISK", parent="CAGE")
    store.add("CARD", parent="BRAVO")
    store.add("RACK", location="Office")
    store.add("FAN", parent="RACK", location="Office")
    store.take("start", "DISK", "FAN", *SHELF[1:-1])

    assert store.lost_after_applying() == ["HOTEL"]
    assert store.state("FAN") == ("in_use", None, "Office")


def printed_label(db, clock):
    page = io.BytesIO()
    write_export(db, clock, "assets", Question(query="ALPHA"), "labels", "https://it.example", page)
    return re.search(r"<title>(https.*?)</title>", page.getvalue().decode())[1]


def test_a_label_counts_only_where_it_was_printed(store, clock):
    foreign = printed_label(store.db, clock)
    execute(store.db, "UPDATE assetpilot_migrations SET applied_at = applied_at + interval '1 second'")

    counted = store.take("start", foreign)
    assert (counted["found"], counted["scan"]["result"]) == (0, "unknown")
    assert "another installation printed them" in counted["notes"][0]
    store.data("merge_records", kind="assets", keep="BRAVO", drop="ALPHA")
    own = printed_label(store.db, clock).replace("/inventory/2", "/inventory/1")
    assert store.take("scan", own)["scan"] == {"what": "BRAVO BRAVO", "result": "found"}


def test_an_older_label_counts_once_its_address_is_known_to_be_ours(store):
    counted = store.take("start", "https://old.example/inventory/1", "https://other.example/inventory/2")
    assert (counted["found"], counted["unknown_addresses"]) == (0, ["old.example", "other.example"])
    assert counted["would_be_lost"] == len(SHELF) - 2

    store.data("create_records", kind="label_addresses", records=[{"address": "https://OLD.example/"}])
    counted = store.take("report")
    assert (counted["found"], counted["unknown"]["items"]) == (1, ["https://other.example/inventory/2"])


def test_the_terminal_shows_how_many_before_it_marks_any(store, empty_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", empty_url)

    def run(*arguments, stdin=None):
        return CliRunner().invoke(stocktake.app, arguments, input=stdin)

    run("start", "Store")
    # An older label that leads to the server's own address needs no record.
    assert "Found: 2." in run("scan", "Store", "-", stdin="BRAVO\n\nhttp://localhost:3000/inventory/1\n").stdout
    asked = run("apply", "Store", "--mark-lost")
    assert (asked.exit_code, store.tags(status="lost")) == (1, [])
    assert "would mark 6 assets as lost" in asked.stdout
    assert "Now lost: 6 assets." in run("apply", "Store", "--mark-lost", "--yes").stdout
    assert rows(store.db, "SELECT status FROM stocktakes") == [{"status": "applied"}]


@pytest.mark.parametrize("action", ["scan", "report", "apply", "cancel"])
def test_an_action_on_a_count_that_has_ended_leaves_the_newer_one_alone(store, action):
    old = store.take("start")["id"]
    store.take("cancel", expect_id=old)
    new = store.take("start")["id"]
    scanned = ["ALPHA"] if action == "scan" else []
    refusal = store.error("take_stock", location="Store", action=action, scanned=scanned, expect_id=old)
    assert "no longer open. Another one is" in refusal["message"]
    report = store.take("report", expect_id=new)
    assert (report["status"], report["found"]) == ("open", 0)
