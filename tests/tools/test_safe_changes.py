"""Two VMs on two hosts back one service. Today is 2026-11-05."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.importing.calendar import calendar_feed
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from tests.importing.files import export_csv
from tests.support.sql import execute, value
from tests.tools.calls import Tools, at_once

ESTATE = """
INSERT INTO locations (name, parent_id) VALUES ('Site', NULL), ('Room', 1), ('Rack 1', 2), ('Rack 2', 2), ('Shed', 1);
INSERT INTO people (name) VALUES ('Olga'), ('Former Holder');
INSERT INTO services (name, criticality, owner_id) VALUES ('Shop', 'critical', 1);
INSERT INTO assets (tag, name, status, location_id) VALUES
    ('HA', 'host-a', 'in_use', 3), ('HB', 'host-b', 'in_use', 4), ('VA', 'vm-a', 'in_use', 3),
    ('VB', 'vm-b', 'in_use', 4), ('X', 'loner', 'in_use', NULL);
INSERT INTO dependencies (source_asset_id, target_asset_id) VALUES (3, 1), (4, 2);
INSERT INTO dependencies (source_service_id, target_asset_id, group_name) VALUES (1, 3, 'web'), (1, 4, 'web');
"""
BERLIN = Clock(ZoneInfo("Europe/Berlin"), datetime(2026, 11, 5, 10, tzinfo=UTC))
DAY = "2026-11-10"


@pytest.fixture
def tools(empty):
    execute(empty, ESTATE)
    return Tools(empty, BERLIN)


def names(records):
    return [record["name"] for record in records]


def set_status(tools, status, *tags):
    execute(tools.db, "UPDATE assets SET status = :status WHERE tag = ANY (:tags)", status=status, tags=list(tags))


def book(tools, asset, **more):
    return tools.data("schedule_maintenance", **{"assets": [asset], "kind": "repair", "due_on": DAY} | more)


def verdict(tools, asset, **more):
    return tools.data("check_change", **{"assets": [asset], "on": DAY} | more)["verdict"]


def test_a_vm_on_a_host_that_is_out_is_no_spare(tools):
    set_status(tools, "maintenance", "HA")

    impact = tools.data("impact_analysis", node="HB")
    assert names(impact["services"]) == ["Shop"]
    assert [each["reason"] for each in impact["unavailable"]["items"]] == ["vm-a needs host-a, which is in maintenance"]
    assert verdict(tools, "HB") == "clash"
    points = tools.data("find_single_points_of_failure", node="Shop")["nodes"]
    assert {each["name"]: each["reason"] for each in points} == dict.fromkeys(("vm-b", "host-b"), "partner_unavailable")
    assert "host-b" in names(tools.data("find_common_cause", failing=["Shop"])["candidates"])


def test_a_retired_vm_does_not_go_down_and_notifies_nobody(tools):
    execute(
        tools.db,
        """INSERT INTO assets (tag, name, status, custodian_id) VALUES ('OLD', 'old-vm', 'retired', 2);
           INSERT INTO dependencies (source_asset_id, target_asset_id) VALUES (6, 5)""",
    )
    impact = tools.data("impact_analysis", node="X")
    assert (impact["assets"], impact["people"], verdict(tools, "X")) == ([], [], "safe")


def test_what_is_not_known_is_said(tools):
    assert "No dependents are recorded for loner" in tools.data("check_change", assets=["X"], on=DAY)["warnings"][0]
    execute(tools.db, "UPDATE services SET owner_id = NULL")
    warnings = tools.data("impact_analysis", node="HA", also_down=["HB"])["warnings"]
    assert "No owner is recorded for Shop (critical), so nobody will be told of it." in warnings
    set_status(tools, "retired", "VA", "VB")
    assert "has none left" in tools.data("find_single_points_of_failure", node="Shop")["warnings"][0]
    assert tools.data("report_resilience")["short_groups"]["items"][0]["up"] == 0


def test_a_day_on_which_other_work_takes_a_service_down_is_not_safe(tools):
    book(tools, "HA")
    book(tools, "HB")
    found = tools.data("check_change", assets=["X"], on=DAY)
    assert found["verdict"] == "outage" and "With or without this change" in found["warning"]


def test_moving_or_starting_a_task_is_checked(tools):
    book(tools, "HA")
    task = book(tools, "HB", due_on="2026-11-12")["scheduled"][0]["task_id"]
    assert "Shop would go down" in tools.data("update_maintenance", task=task, action="move", due_on=DAY)["warning"]
    set_status(tools, "maintenance", "HA")
    assert "Shop would go down" in tools.data("update_maintenance", task=task, action="start")["warning"]


def test_of_two_halves_booked_at_once_one_is_warned(tools):
    for day in range(10, 20):
        booked = at_once(2, lambda half, day=day: book(tools, ("HA", "HB")[half], due_on=f"2026-11-{day}"))
        assert sum("Shop would go down" in each["warning"] for each in booked) == 1


def test_a_location_fails_with_all_that_is_within_it(tools):
    assert names(tools.data("impact_analysis", node="location:Rack 1")["degraded"]) == ["Shop"]
    assert names(tools.data("impact_analysis", node="location:site")["services"]) == ["Shop"]
    assert "what is there is not known" in tools.data("impact_analysis", node="location:Shed")["warnings"][0]
    assert tools.tags(location="Room") == ["HA", "HB", "VA", "VB"]


def test_clashes_go_by_overlapping_local_times(tools):
    booked = book(tools, "HA", starts_at="22:00", ends_at="02:00", assignee="Olga", cost=120.5)
    assert booked["ends_at"] == "2026-11-11T02:00:00+01:00"

    assert verdict(tools, "HB") == verdict(tools, "HB", on="2026-11-11") == "clash"
    assert verdict(tools, "HB", starts_at="20:00", ends_at="22:00") == "outage"  # Only its own VM goes down.
    assert verdict(tools, "HB", on=None, starts_at="2026-11-11T00:59Z", ends_at="2026-11-11T03:00Z") == "clash"
    assert verdict(tools, "HB", on=None, starts_at="2026-11-11T01:00Z", ends_at="2026-11-11T03:00Z") == "outage"


@pytest.mark.parametrize(
    ("times", "complaint"),
    [
        ({"on": "2027-03-28", "starts_at": "02:30", "ends_at": "04:00"}, "does not exist"),
        ({"on": "2027-10-31", "starts_at": "02:30", "ends_at": "04:00"}, "comes twice"),
        ({"on": DAY, "starts_at": "22:00"}, "both a start and an end"),
        ({"on": "2026-11-05", "starts_at": "08:00", "ends_at": "09:00"}, "That is past"),
    ],
)
def test_times_that_cannot_be_meant_are_refused(tools, times, complaint):
    assert complaint in tools.error("check_change", assets=["HA"], **times)["message"]


def test_work_that_leaves_the_asset_up_clashes_with_nothing(tools):
    task = book(tools, "VA", takes_down=False)["scheduled"][0]["task_id"]
    assert verdict(tools, "VB") == "safe"
    assert tools.data("update_maintenance", task=task, action="start")["task"]["asset"]["status"] == "in_use"


def test_repeats_are_foreseen_and_freezes_warn(tools):
    book(tools, "VA", repeat_months=2)
    execute(tools.db, "INSERT INTO freezes (name, starts_on, ends_on) VALUES ('Year end', '2027-01-05', '2027-01-10')")
    found = tools.data("check_change", assets=["VB"], on="2027-01-10")
    assert (found["verdict"], found["booked"]["items"][0]["foreseen"]) == ("clash", True)
    assert 'the freeze "Year end"' in found["warning"] and found["safe_days"][0] == "2027-01-11"


def test_a_plan_is_booked_as_one_change_or_not_at_all(tools):
    times = {"kind": "firmware_update", "starts_at": f"{DAY}T22:00", "minutes_per_wave": 90}
    assert tools.error("schedule_plan", waves=[["HA", "HB"]], **times)["code"] == "conflict"
    booked = tools.data("schedule_plan", assets=["HA", "HB", "X"], **times)

    assert [wave["starts_at"][11:16] for wave in booked["waves"]] == ["22:00", "23:30"]
    assert not any(wave["warning"] for wave in booked["waves"])
    assert value(tools.db, "SELECT count(*) FROM change_sets WHERE operation = 'schedule_plan'") == 1
    assert "Nothing was booked" in tools.error("schedule_plan", assets=["VA", "HB"], **times)["message"]
    assert value(tools.db, "SELECT count(*) FROM maintenance_tasks") == 3


def test_the_calendar_has_tasks_repeats_and_freezes(tools):
    notes = "First line\r\nEND:VEVENT\nBEGIN:VEVENT, and; more"
    book(tools, "HA", due_on="2027-01-31", starts_at="22:00", ends_at="23:00", repeat_months=5, notes=notes)
    book(tools, "X")
    execute(tools.db, "INSERT INTO freezes (name, starts_on, ends_on) VALUES ('Year end', '2026-12-20', '2026-12-31')")
    with tools.db.snapshot() as tx:
        events = Calendar.from_ical(calendar_feed(tx, BERLIN)).walk("VEVENT")

    assert [(str(event["summary"]), str(event.start), str(event.end)) for event in events] == [
        ("Repair: host-a (HA)", "2027-01-31 21:00:00+00:00", "2027-01-31 22:00:00+00:00"),
        ("Repair: host-a (HA)", "2027-06-30 20:00:00+00:00", "2027-06-30 21:00:00+00:00"),
        ("Repair: host-a (HA)", "2027-11-30 21:00:00+00:00", "2027-11-30 22:00:00+00:00"),
        ("Repair: loner (X)", DAY, "2026-11-11"),
        ("Freeze: Year end", "2026-12-20", "2027-01-01"),
    ]
    assert len({event["uid"] for event in events}) == 5
    assert events[0]["description"].endswith("BEGIN:VEVENT, and; more")


def test_windows_and_parents_come_from_files_and_go_back(tools):
    def load(text):
        return import_data(tools.db, text.encode(), ImportOptions(), local_caller("cli"), BERLIN)

    load(
        "Asset Tag,Due Date,Start Time,End Time,Takes Down,Assigned To\n"
        "HA,13.11.2026,13.11.2026 10:00 PM,2026-11-13 23:30,no,Olga"
    )
    (task,) = tools.data("list_maintenance")["tasks"]
    assert (task["starts_at"], task["takes_down"]) == ("2026-11-13T22:00:00+01:00", False)
    report = load("name,city,parent\nRack 9,,Cage\nCage,Bonn,Site\n")
    assert (report.created, value(tools.db, "SELECT location_path(id) FROM locations WHERE name = 'Rack 9'")) == (
        2,
        ["Site", "Cage", "Rack 9"],
    )
    for kind in ("maintenance", "locations"):
        again = load(export_csv(tools.db, kind))
        assert (again.kind, again.created, again.updated) == (kind, 0, 0)
    with pytest.raises(Exception, match="would lie within itself"):
        load("name,city,parent\nSite,,Rack 9\n")


def test_work_outside_the_graph_is_listed_and_work_at_its_edge_is_weighed(tools):
    execute(tools.db, "DELETE FROM dependencies WHERE source_service_id = 1")
    for asset in ("X", "VA", "HA"):
        book(tools, asset)

    checked = tools.data("check_change", assets=["HB"], on=DAY)
    assert [task["asset"]["tag"] for task in checked["booked"]["items"]] == ["X", "VA", "HA"]
    # Nothing needs vm-a, but it is booked itself, so host-a's work does not count as taking it down.
    assert checked["warning"] == "On any day, this change takes down 1 asset."
