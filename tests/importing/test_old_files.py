"""Agreeing claims nothing, and what is old never reverses what is later."""

import pytest

from assetpilot.importing.understanding import tables
from tests.importing.files import export_csv, load, stored
from tests.support.sql import value
from tests.tools.calls import Tools

INTUNE = "Device ID,Serial number,Last check-in,Compliance,Model,Primary user UPN\nd1,S1,2026-10-0{},{},{},{}\n"


@pytest.fixture
def tools(empty, clock):
    return Tools(empty, clock)


def device(db):
    ((model, holder, extra),) = stored(db, "assets", "model", "custodian", "extra")
    return extra["Compliance"], model, holder


@pytest.mark.parametrize("whole", [True, False])
def test_a_file_that_agrees_with_a_device_manager_does_not_stop_its_news(empty, whole):
    load(empty, INTUNE.format(1, "yes", "X1", "ann@example.test"))
    part = "serial,model,custodian,Compliance\nS1,X1,ann@example.test,yes\n"
    load(empty, export_csv(empty, "assets") if whole else part)
    load(empty, INTUNE.format(2, "no", "X2", "bob@example.test"))
    assert device(empty) == ("no", "X2", "bob@example.test")
    # A copy of the inventory is no second opinion.
    assert value(empty, "SELECT count(*) FROM discrepancies") == (0 if whole else 3)


def test_an_old_export_does_not_turn_back_a_device_manager_s_later_values(empty):
    load(empty, INTUNE.format(1, "yes", "X1", "ann@example.test"))
    old = export_csv(empty, "assets")
    load(empty, INTUNE.format(2, "no", "X2", "bob@example.test"))
    report = load(empty, old)
    assert (device(empty), report.outdated, report.change_id) == (("no", "X2", "bob@example.test"), 3, None)
    assert "earlier export" in report.describe()


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("first", ["tag,status\nL1,available\n", "tag\nL1\n", "tag,custodian\nL1,Ann\n"])
def test_an_old_export_does_not_bring_back_a_loan(empty, tools, first, whole):
    load(empty, "name,email\nAnn,ann@example.test\n")
    load(empty, first)
    tools.call("checkout_asset", {"asset": "L1", "person": "Ann", "permanent": True})
    old = export_csv(empty, "assets") if whole else "tag,status,custodian\nL1,checked_out,Ann\n"
    tools.data("checkin_asset", asset="L1")
    load(empty, first)
    load(empty, export_csv(empty, "assets"))
    assert (load(empty, old).change_id, stored(empty, "assets", "status")) == (None, [("available",)])
    load(empty, old, resolve="source")
    assert stored(empty, "assets", "custodian") == [("Ann",)]


@pytest.mark.parametrize(
    ("kind", "record"),
    [("licence_seats", {"licence": "CAD", "person": "Ann"}), ("dependencies", {"source": "A", "target": "B"})],
)
def test_an_old_export_does_not_bring_back_a_seat_or_a_dependency(empty, tools, kind, record):
    for file in ("name,email\nAnn,ann@example.test\n", "tag\nA\nB\n", "name,seats\nCAD,5\n"):
        load(empty, file)
    made = tools.data("create_records", kind=kind, records=[record])["created"]["items"][0]["id"]
    old = export_csv(empty, kind)
    tools.data("remove_records", kind=kind, records=[made])
    assert [load(empty, old).created for _ in range(2)] == [0, 0]
    assert load(empty, old, resolve="source").created == 1


def test_an_export_s_edits_are_taken_and_its_old_values_are_not(empty):
    load(empty, "tag,category,status,custodian,location\nA,Laptop,In Use,Ann,Oslo\n")
    old = export_csv(empty, "assets")
    load(empty, "tag,category,status,custodian,location\nA,Laptop,In Stock,,Oslo\n")
    assert load(empty, old.replace("Oslo", "Bodø")).outdated == 1
    assert stored(empty, "assets", "custodian", "location") == [(None, "Bodø")]


def test_a_register_that_has_followed_a_loan_and_its_return_can_lend_again(empty, tools):
    def register(day, status, holder=""):
        load(empty, f"tag,status,custodian,Exported\nL1,{status},{holder},day {day}\n")

    register(1, "checked_out", "Ann")
    tools.data("checkin_asset", asset="L1")
    register(2, "available")
    register(3, "checked_out", "Ann")
    assert stored(empty, "assets", "custodian") == [("Ann",)]


def test_a_file_that_comes_again_after_a_later_one_says_so_and_drops_nothing(empty):
    load(empty, "tag\nvm\nhost-a\nhost-b\n")
    monday, tuesday = (f"source,target\nvm,host-{each}\n" for each in "ab")
    reports = [load(empty, file, mirror=True) for file in (monday, tuesday, monday)]
    assert (stored(empty, "dependencies", "target"), reports[2].outdated) == ([("host-b",)], 1)
    assert "This very file was imported on" in reports[2].describe()
    load(empty, monday, mirror=True, resolve="source")
    assert stored(empty, "dependencies", "target") == [("host-a",)]


def test_a_file_that_comes_again_still_fills_what_could_not_be_known_before(empty):
    file = "name,email,manager\nAnn,ann@example.test,Bob\n"
    for each in (file, "name,email\nBob,bob@example.test\n", file):
        load(empty, each)
    assert stored(empty, "people", "manager")[0] == ("Bob",)


def test_an_export_does_not_keep_a_source_from_dropping_its_own_seat(empty):
    load(empty, "name,seats\nCAD,5\n")
    load(empty, "licence,person\nCAD,Ann\nCAD,Bob\n", source="vendor")
    old = export_csv(empty, "licence_seats")
    load(empty, old)
    load(empty, "licence,person\nCAD,Ann\n", source="vendor", mirror=True)
    load(empty, old)
    assert stored(empty, "licence_seats", "person") == [("Ann",)]


@pytest.mark.parametrize("batch_rows", [1, 100])
@pytest.mark.parametrize("rows", [(0, 1), (1, 0), (1,)])
def test_the_row_of_a_merged_asset_neither_fails_a_new_file_nor_undoes_anything(
    empty, tools, monkeypatch, rows, batch_rows
):
    lines = ["A,Desk,Oslo,\n", "B,Table,Bodø,Ann\n"]
    load(empty, "tag,name,location,custodian\n" + "".join(lines))
    tools.data("merge_records", kind="assets", keep="A", drop="B")
    tools.data("checkin_asset", asset="A")
    monkeypatch.setattr(tables, "BATCH_ROWS", batch_rows)
    load(empty, "tag,name,location,custodian\nC,Chair,,\n" + "".join(lines[each] for each in rows))
    assert stored(empty, "assets", "tag", "name", "location", "custodian") == [
        ("A", "Desk", "Oslo", None),
        ("C", "Chair", None, None),
    ]


def test_a_merged_person_whom_their_source_then_renames_does_not_come_back(empty, tools):
    file = "Name,Employee ID,Email\nAnn Lee,E1,ann@example.test\n{},E2,a.lee@example.test\n"
    load(empty, file.format("Annie Berg"))
    tools.data("merge_records", kind="people", keep="E1", drop="E2")
    load(empty, file.format("Annie Ray"))
    assert stored(empty, "people", "name") == [("Ann Lee",)]


def test_a_department_that_was_emptied_is_not_filled_again_by_a_list_of_assets(empty, tools):
    file = "Computer Name,Serial Number,Last Check-in,Full Name,Department\nMac,S1,2026-10-0{},Ann,Sales\n"
    load(empty, file.format(1))
    tools.data("update_records", kind="people", records=["Ann"], values={"department": None})
    assert [load(empty, file.format(day)).change_id for day in (1, 2)] == [None, None]


def test_a_former_name_of_two_locations_rejects_only_its_rows(empty, tools):
    for name in ("North", "South"):
        tools.data("create_records", kind="locations", records=[{"name": "Depot"}])
        tools.data("update_records", kind="locations", records=["Depot"], values={"name": name})
    report = load(empty, "tag,location\nA,Depot\nB,North\n", skip_invalid=True)
    assert (report.created, [(each.row, each.column) for each in report.rejections.items]) == (1, [(2, "location")])
