from collections import Counter
from datetime import UTC, datetime

import pytest

from assetpilot.domain.clock import Clock
from assetpilot.settings import Settings
from tests.support.sql import rows, value
from tests.tools.calls import Tools, at_once, code_of

LOAN = {"asset": "L1", "person": "cy", "due_on": "2026-11-19"}
BOOKING = {"assets": ["L1"], "kind": "inspection", "due_on": "2026-11-05"}


def test_checking_out_and_in_again(tools):
    for due_on in ("2026-11-06", "2027-05-04"):
        out = tools.data("checkout_asset", **LOAN | {"due_on": due_on})
        assert (out["asset"]["status"], out["asset"]["custodian"]["name"]) == ("checked_out", "Cy Young")
        assert (out["checkout"]["out_at"], out["checkout"]["due_on"]) == ("2026-11-05T10:00:00Z", due_on)

        back = tools.data("checkin_asset", asset="L1")
        assert (back["asset"]["status"], back["asset"]["custodian"], back["days_late"]) == ("available", None, 0)
        assert back["checkout"] == out["checkout"] | {"in_at": "2026-11-05T10:00:00Z"}


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"due_on": "2026-11-04"}, "invalid_due_date"),
        ({"due_on": "2027-05-05"}, "invalid_due_date"),
        ({"due_on": "2026-11-31"}, "invalid_input"),
        ({"due_on": "11/19/2026"}, "invalid_input"),
        ({"due_on": 1795046400}, "invalid_input"),
        ({"asset": "L9"}, "not_found"),
        ({"person": "Nobody"}, "not_found"),
        ({"person": "Ada"}, "ambiguous"),
        ({"asset": "P1"}, "already_checked_out"),
        *(({"asset": tag}, "not_available") for tag in ("P2", "P3", "R1", "S1")),
    ],
)
def test_a_refused_checkout_changes_nothing(shared, change, code):
    assert shared.error("checkout_asset", **LOAN | change)["code"] == code
    assert value(shared.db, "SELECT count(*) FROM change_sets") == 1


def test_a_conflict_names_the_holder(shared):
    error = shared.error("checkout_asset", **LOAN | {"asset": "L2"})
    assert error["message"] == "L2 is already checked out to Ada Byron, due back on 2026-11-04."
    assert (error["details"]["holder"]["email"], error["details"]["due_on"]) == ("ada@example.com", "2026-11-04")


def test_due_dates_follow_the_configured_time_zone(shared, monkeypatch):
    monkeypatch.setenv("ASSETPILOT_TIMEZONE", "Pacific/Kiritimati")
    error = Tools(shared.db, Settings().clock).error("checkout_asset", **LOAN | {"due_on": "2026-11-05"})
    assert error["details"] == {"earliest": "2026-11-06", "latest": "2027-05-05"}


def test_one_of_32_parallel_checkouts_wins_and_the_rest_name_the_holder(tools):
    results = at_once(32, lambda number: tools.call("checkout_asset", LOAN | {"person": number % 3 + 1}))

    assert Counter(map(code_of, results)) == {"ok": 1, "already_checked_out": 31}
    (holder,) = [result["data"]["checkout"]["person"] for result in results if result["ok"]]
    for error in (result["error"] for result in results if not result["ok"]):
        assert error["details"]["holder"] == holder
        assert holder["name"] in error["message"]
    assert rows(tools.db, "SELECT person_id FROM checkouts WHERE id > 6") == [{"person_id": holder["id"]}]


def test_one_of_many_parallel_checkins_wins(tools):
    results = at_once(8, lambda _: tools.call("checkin_asset", {"asset": "L2"}))
    assert Counter(map(code_of, results)) == {"ok": 1, "not_checked_out": 7}


def test_a_checkin_says_who_had_it_and_how_late(tools):
    returns = {tag: tools.data("checkin_asset", asset=tag) for tag in ("L2", "L3", "P1", "P2", "P3")}
    assert {
        tag: (back["checkout"]["person"]["name"], back["days_late"], back["asset"]["status"])
        for tag, back in returns.items()
    } == {
        "L2": ("Ada Byron", 1, "available"),
        "L3": ("Ada Moss", 0, "available"),
        "P1": ("Ada Byron", 0, "available"),
        "P2": ("Cy Young", 0, "maintenance"),
        "P3": ("Ada Moss", 0, "available"),
    }


@pytest.mark.parametrize(("tag", "status"), [("L1", "available"), ("S1", "in_use")])
def test_only_what_is_out_can_come_in(shared, tag, status):
    error = shared.error("checkin_asset", asset=tag)
    assert (error["code"], error["details"]["tag"], error["details"]["status"]) == ("not_checked_out", tag, status)


def test_maintenance_skips_and_reports_retired_assets_and_duplicates(tools):
    assets = ["L2", "R1", "SN-2", "S1", "L1"]
    booked = tools.data("schedule_maintenance", **BOOKING | {"assets": assets, "repeat_months": 6})

    assert [(each["asset"]["tag"], each["reason"]) for each in booked["skipped"]] == [
        ("R1", "retired"),
        ("L2", "listed_twice"),
        ("S1", "already_scheduled"),
    ]
    assert [each["asset"]["tag"] for each in booked["scheduled"]] == ["L2", "L1"]
    stored = rows(tools.db, "SELECT id, asset_id, repeat_months FROM maintenance_tasks WHERE id > 4 ORDER BY id")
    assert stored == [
        {"id": each["task_id"], "asset_id": each["asset"]["id"], "repeat_months": 6} for each in booked["scheduled"]
    ]


def test_maintenance_can_be_booked_a_year_on_and_again_after_a_cancellation(tools):
    for change in ({"due_on": "2027-11-05"}, {"assets": ["S1"], "kind": "repair", "due_on": "2026-11-20"}):
        assert len(tools.data("schedule_maintenance", **BOOKING | change)["scheduled"]) == 1
    assert tools.data("schedule_maintenance", **BOOKING | {"assets": ["R1"]})["scheduled"] == []


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"assets": ["L1", "L9", "L2"]}, "not_found"),
        ({"assets": []}, "invalid_input"),
        ({"assets": ["L1"] * 51}, "invalid_input"),
        ({"kind": "polishing"}, "invalid_input"),
        ({"repeat_months": 0}, "invalid_input"),
        ({"due_on": "2026-11-04"}, "invalid_due_date"),
        ({"due_on": "2027-11-06"}, "invalid_due_date"),
    ],
)
def test_a_refused_booking_schedules_nothing(shared, change, code):
    assert shared.error("schedule_maintenance", **BOOKING | change)["code"] == code
    assert value(shared.db, "SELECT count(*) FROM maintenance_tasks") == 4


def test_a_year_from_a_leap_day(shared):
    tools = Tools(shared.db, Clock(frozen_at=datetime(2028, 2, 29, tzinfo=UTC)))
    error = tools.error("schedule_maintenance", **BOOKING | {"due_on": "2029-03-01"})
    assert error["details"] == {"earliest": "2028-02-29", "latest": "2029-02-28"}


def test_parallel_bookings_in_opposite_orders_book_each_asset_once(tools):
    tags = ["L1", "L2", "L3", "P1"]
    results = at_once(8, lambda n: tools.data("schedule_maintenance", **BOOKING | {"assets": tags[:: (-1) ** n]}))
    assert sorted(each["asset"]["tag"] for result in results for each in result["scheduled"]) == tags


def test_the_audit_trail_has_who_through_which_face_before_and_after(tools, clock):
    tools.data("checkout_asset", **LOAN)

    asset, checkout = rows(tools.db, "SELECT * FROM audit_trail WHERE face <> 'sql' ORDER BY id")
    for entry in (asset, checkout):
        assert (entry["actor"], entry["face"], entry["operation"]) == ("Olga", "http", "checkout_asset")
        assert (entry["at"], entry["change_set_id"]) == (clock.now(), asset["change_set_id"])
    assert (asset["entity"], asset["entity_id"], asset["before"]["status"]) == ("assets", 1, "available")
    assert asset["after"] == asset["before"] | {"status": "checked_out", "custodian_id": 3}
    assert (checkout["entity"], checkout["before"], checkout["after"]["due_on"]) == ("checkouts", None, "2026-11-19")
