"""The three analyses on the demo."""

from datetime import datetime

import pytest

from assetpilot.store.audit.trail import declare_change_set
from tests.support.sql import execute
from tests.tools.calls import OPERATOR, Tools

BOOKED_DAY = "2026-11-14"  # App-Server-01 has a firmware update.


@pytest.fixture
def company(demo, clock):
    return Tools(demo, clock)


def book(company, asset, day):
    return company.call("schedule_maintenance", {"assets": [asset], "kind": "repair", "due_on": day})["data"]


def test_the_pdu_behind_a_redundant_pair_is_found(company):
    found = company.data("find_single_points_of_failure", node="Payroll")
    assert [(n["name"], n["distance"], n["behind_redundancy"]) for n in found["nodes"]] == [
        ("Single Sign-On", 1, False),
        ("DB-Server", 1, False),
        ("Core-Switch-DC1", 2, False),
        ("Rack-PDU-A", 2, True),
        ("UPS-DC1-A", 3, True),
    ]
    page = company.data("find_single_points_of_failure", node="Payroll", limit=2, offset=1)
    assert (page["total"], page["nodes"]) == (5, found["nodes"][1:3])
    assert "offset=3" in page["more"]


def test_a_candidate_comes_with_its_changes_since_the_seed(company):
    symptoms = {"failing": ["Billing API", "Payroll", "Backup Service"], "healthy": ["CRM"]}
    found = company.data("find_common_cause", **symptoms)["candidates"]
    assert [(c["name"], c["contradicts"]["items"]) for c in found[:3]] == [
        ("Rack-PDU-A", []),
        ("UPS-DC1-A", []),
        ("Core-Switch-DC1", ["CRM"]),
    ]
    assert {c["recent_changes"]["total"] for c in found} == {0}

    # Plain SQL is stamped with the server's time, so it is given the test's.
    def change(sql, at="2026-11-04T22:00:00Z"):
        with company.db.transaction() as tx:
            declare_change_set(tx, OPERATOR, "sql", datetime.fromisoformat(at))
            tx.execute(sql)

    change("UPDATE assets SET model = 'too long ago' WHERE id = 506", at="2026-10-01T00:00:00Z")
    change("UPDATE assets SET serial = 'X' WHERE id = 506")
    change("UPDATE assets SET status = 'maintenance', notes = 'Hums' WHERE id = 506")
    change("DELETE FROM dependencies WHERE source = 506")
    book(company, "Rack-PDU-A", "2026-11-06")
    changes = company.data("find_common_cause", **symptoms)["candidates"][0]["recent_changes"]
    assert changes["total"] == 4
    assert [each["summary"] for each in changes["items"]] == [
        "repair task booked for 2026-11-06",
        "dependency on UPS-DC1-A removed",
        "status in use to maintenance; notes changed",
    ]


def test_the_booking_on_the_other_half_is_named_by_checking_and_by_booking(company):
    checked = company.data("check_change", assets=["App-Server-02"], on=BOOKED_DAY)
    assert (checked["verdict"], checked["safe_days"]) == ("clash", ["2026-11-13", "2026-11-15", "2026-11-12"])
    assert [
        (c["node"]["name"], c["group"], c["up"], [task["asset"]["name"] for task in c["bookings"]["items"]])
        for c in checked["clashes"]["items"]
    ] == [(name, "app servers", 0, ["App-Server-01"]) for name in ("Billing API", "Payroll")]
    assert "App-Server-01 is booked for firmware update (task 20)" in checked["warning"]
    safe = company.data("check_change", assets=["App-Server-02"], on="2026-11-13")
    assert safe["verdict"] == "safe" and "note" not in checked
    assert safe["note"] == "It is safe, but Billing API and Payroll would run degraded, with less redundancy."

    booked = book(company, "App-Server-02", BOOKED_DAY)
    assert (len(booked["scheduled"]), booked["warning"]) == (1, checked["warning"])
    assert company.data("check_change", assets=["App-Server-02"], on=BOOKED_DAY)["warning"] == checked["warning"]


def test_no_day_helps_when_the_other_half_is_away_or_in_the_change(company):
    both = company.data("check_change", assets=["Auth-Server-01", "Auth-Server-02"], on="2026-11-07")
    assert (both["verdict"], both["safe_days"], both["clashes"]["items"][0]["changed"]["total"]) == ("clash", [], 2)

    execute(company.db, "UPDATE assets SET status = 'maintenance' WHERE name = 'Auth-Server-01'")
    one = company.data("check_change", assets=["Auth-Server-02"], on="2026-11-07")
    assert "Auth-Server-01 is out of service (maintenance)." in one["warning"]
    assert one["warning"].endswith("No other day avoids a clash.")


def test_bad_questions_are_refused(company):
    assert company.error("find_single_points_of_failure", node="Payrol")["code"] == "not_found"
    assert company.error("find_common_cause", failing=["CRM"], healthy=["crm"])["code"] == "invalid_input"
    assert company.error("find_common_cause", failing=[])["code"] == "invalid_input"
    assert company.error("check_change", assets=["DB-Server"], on="2026-11-04")["code"] == "invalid_due_date"
    assert company.error("check_change", assets=["Payroll"], on="2026-11-07")["code"] == "not_found"
