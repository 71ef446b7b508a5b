"""A change is told in the installation's zone and currency, wherever it is shown."""

from dataclasses import replace
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from assetpilot.inventory.narration import changes_of
from tests.tools.calls import Tools

WINDOW = {"assets": ["L1"], "kind": "repair", "due_on": "2026-11-12", "starts_at": "22:00", "ends_at": "02:00"}


@pytest.fixture
def berlin(tools, clock):
    return Tools(tools.db, replace(clock, zone=ZoneInfo("Europe/Berlin"), currency="EUR"))


def made(tools, name, arguments):
    change_id = tools.call(name, arguments)["data"]["change_id"]
    with tools.db.snapshot() as tx:
        (change,) = changes_of(tx, UUID(change_id), tools.executor.clock)
    return change_id, change


def test_a_window_is_told_in_the_zone_when_it_is_booked_and_undone(berlin):
    change_id, booked = made(berlin, "schedule_maintenance", WINDOW)
    (undone,) = berlin.data("undo_change", change=change_id)["changes"]["items"]

    for summary in (booked.summary, undone):
        assert "starts at 2026-11-12 22:00 CET" in summary and "ends at 2026-11-13 02:00 CET" in summary


def test_an_amount_without_a_currency_is_told_in_the_installations(berlin):
    edit = {"kind": "assets", "records": ["L3"], "values": {"purchase_cost": 1200.5, "encrypted": True}}
    _, change = made(berlin, "update_records", edit)
    history = [each["summary"] for each in berlin.data("get_history", node="L3")["changes"]["items"]]

    assert change.summary == "L3, asset: encrypted none → yes; purchase cost €1,000 → €1,200.50"
    assert "purchase cost changed from €1,000 to €1,200.50" in " ".join(history)


def test_a_screen_can_call_a_field_what_its_forms_call_it(berlin):
    _, change = made(berlin, "update_records", {"kind": "assets", "records": ["L1"], "values": {"os": "Debian"}})

    assert [(part.text, part.name) for part in change.parts if part.code == "label"] == [("os", "Operating system")]
