"""Loans, reservations, kits and stocktakes, on the small office."""

import pytest

from tests.support.sql import value
from tests.tools.calls import at_once, code_of


def reserving(asset, person, starts_on, ends_on):
    record = {"asset": asset, "person": person, "starts_on": f"2026-{starts_on}", "ends_on": f"2026-{ends_on}"}
    return {"kind": "reservations", "records": [record]}


def test_a_laptop_is_given_for_good_passed_on_and_lost(tools):
    given = tools.data("checkout_asset", asset="L1", person="cy", permanent=True, due_on="", notes="With a charger")
    assert (given["asset"]["status"], given["checkout"]["due_on"]) == ("checked_out", None)
    assert (
        tools.data("update_checkout", asset="L1", action="extend", due_on="2026-12-24")["checkout"]["due_on"]
        == "2026-12-24"
    )

    passed = tools.data("update_checkout", asset="L1", action="transfer", person="amoss")
    assert (passed["checkout"]["person"]["name"], passed["checkout"]["due_on"]) == ("Ada Moss", "2026-12-24")
    lost = tools.data("update_checkout", asset="L1", action="lost", notes="On a train")
    assert (lost["asset"]["status"], lost["asset"]["custodian"]["name"]) == ("lost", "Ada Moss")
    assert lost["checkout"]["in_at"] and lost["checkout"]["notes"] == "On a train"


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("checkout_asset", {"asset": "L1", "person": "cy"}, "invalid_input"),
        ("checkout_asset", {"asset": "L1", "person": "cy", "permanent": True, "due_on": "2026-12-01"}, "invalid_input"),
        ("checkin_asset", {"asset": "L2", "holder": "Ada Moss"}, "conflict"),
        ("update_checkout", {"asset": "L2", "action": "transfer", "person": "cy"}, "invalid_input"),
        ("update_checkout", {"asset": "P2", "action": "transfer", "person": "amoss"}, "conflict"),
        ("update_checkout", {"asset": "S1", "action": "lost"}, "not_checked_out"),
    ],
)
def test_what_cannot_be_meant_is_refused(shared, tool, arguments, code):
    assert shared.error(tool, **arguments)["code"] == code


def test_reservations_overlap_neither_each_other_nor_a_loan(tools):
    tools.data("create_records", **reserving("L1", "cy", "11-10", "11-12"))
    assert (
        "reserved for Cy Young"
        in tools.error("create_records", **reserving("L1", "amoss", "11-12", "11-13"))["message"]
    )
    tools.data("create_records", **reserving("L1", "amoss", "11-13", "11-13"))
    for term in ({"due_on": "2026-11-10"}, {"permanent": True}):
        assert tools.error("checkout_asset", asset="L1", person="abyron", **term)["code"] == "not_available"
    tools.data("checkout_asset", asset="L1", person="cy", due_on="2026-11-12")
    assert tools.error("update_checkout", asset="L1", action="extend", due_on="2026-11-13")["code"] == "not_available"

    for asset, first in (("L2", "11-05"), ("P1", "12-20"), ("R1", "12-20")):  # Overdue, out for good, and retired.
        assert tools.error("create_records", **reserving(asset, "cy", first, "12-21"))["code"] == "not_available"


def test_of_a_loan_and_a_reservation_made_at_once_one_is_refused(tools):
    calls = [
        ("create_records", reserving("L1", "cy", "11-10", "11-12")),
        ("create_records", reserving("L1", "abyron", "11-11", "11-11")),
        ("checkout_asset", {"asset": "L1", "person": "amoss", "due_on": "2026-11-20"}),
    ]
    for _ in range(5):
        assert sorted(map(code_of, at_once(3, lambda n: tools.call(*calls[n])))) == [
            "not_available",
            "not_available",
            "ok",
        ]
        tools.data("undo_change")


def test_a_starter_gets_a_whole_kit_or_nothing_and_a_leaver_gives_it_up(tools):
    tools.data("create_records", kind="licences", records=[{"name": "Mail", "seats": 1}])
    tools.data("create_records", kind="stock", records=[{"name": "Mouse", "quantity": 0}])
    kit = {"person": "abyron", "any_of": ["laptop"], "permanent": True, "licences": ["Mail"]}
    assert "Mouse has 0 left" in tools.error("equip_person", **kit, stock=["Mouse"])["message"]
    assert value(tools.db, "SELECT count(*) FROM licence_seats") == 0

    assert [each["tag"] for each in tools.data("equip_person", **kit)["assets"]] == ["L1"]
    assert (
        'no "MacBook" is free'
        in tools.error("equip_person", person="cy", any_of=["MacBook"], permanent=True)["message"]
    )
    tools.data("create_records", **reserving("L3", "abyron", "12-01", "12-02"))
    person = tools.data("get_person", person="abyron")
    assert (person["licences"]["items"], person["reservations"]["total"]) == (["Mail"], 1)
    left = tools.data("offboard_person", person="abyron")
    assert (left["seats_released"], left["reservations_released"]) == (1, 1)


def test_a_stocktake_finds_what_does_not_add_up_and_applies_it_in_one_step(tools):
    shelf = [{"tag": f"B{n}", "location": "Berlin", "serial": "twin" if n > 2 else f"SB{n}"} for n in range(1, 5)]
    tools.data("create_records", kind="assets", records=[*shelf, {"tag": "D1", "location": "Depot"}])
    tools.data("create_records", kind="assets", records=[{"tag": "B5", "location": "Berlin"}])
    started = tools.data("take_stock", location="Berlin", action="start")
    assert started["missing"]["total"] == 7 and "checked out: 1 asset" in started["notes"][0]
    assert tools.error("take_stock", location="Berlin", action="start")["code"] == "conflict"
    losing = {"location": "Berlin", "action": "apply", "mark_lost": True}
    tools.data("create_records", kind="label_addresses", records=[{"address": "https://assets.example.com"}])
    assert "everything would be lost" in tools.error("take_stock", **losing)["message"]

    scans = ["b1", "https://assets.example.com/inventory/1", "sb2", "twin", "D1", "D1", "P3", "R1", "??"]
    scanned = tools.data("take_stock", location="Berlin", action="scan", scanned=scans)
    assert [each["tag"] for each in scanned["misplaced"]["items"]] == ["D1", "P3", "R1"]
    assert (scanned["found"], scanned["unknown"]["items"]) == (3, ["??", "twin"]) and "twin" in scanned["notes"][0]
    tools.data("checkout_asset", asset="B4", person="cy", permanent=True)

    tools.data("take_stock", **losing)
    assert tools.tags(status="lost") == ["B5"]
    assert {"D1", "P3", "S1"} <= set(tools.tags(location="Berlin")) and tools.tags(status="retired") == ["R1"]
    assert tools.error("take_stock", location="Berlin", action="report")["code"] == "not_found"
