"""Loans from a file add to the past, and change the present only where nothing later is known."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.inventory.undo import undo_changes
from tests.importing.files import counts, errors, export_csv, export_records, load, stored
from tests.importing.header_scores import sheet_of
from tests.support.sql import rows, value
from tests.tools.calls import Tools

LOANS = "Asset Tag,User,Checked Out,Checked In\n"
ACTIVITY = "Date,Created By,Action,Type,Item,Serial,Model Name,Model No.,To,Notes\n"


@pytest.fixture
def db(empty):
    load(empty, "name,email\nAnn Lee,ann@x.test\nBob Ray,bob@x.test")
    load(empty, "tag,category,status,custodian\nA1,Laptop,,\nA2,Laptop,in_use,Bob Ray\nA3,Laptop,retired,")
    return empty


def loans(db, tag="A1"):
    sql = f"""SELECT p.name, CAST(CAST(out_at AT TIME ZONE 'UTC' AS date) AS text) AS lent,
                     CAST(CAST(in_at AT TIME ZONE 'UTC' AS date) AS text) AS back
              FROM checkouts c JOIN people p ON p.id = person_id JOIN assets a ON a.id = asset_id
              WHERE tag = '{tag}' ORDER BY out_at, in_at"""
    return [tuple(row.values()) for row in rows(db, sql)]


def custody(db):
    return stored(db, "assets", "status", "custodian")


def warnings(report):
    return " ".join(each.message for each in report.warnings.items)


def undo_last(db, clock):
    last = value(db, "SELECT id FROM change_sets ORDER BY position DESC LIMIT 1")
    undo_changes(db, [last], local_caller("cli"), clock)


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        (LOANS + "A1,Ann,2025-01-06,2025-03-01", "asset person out_at in_at"),
        (
            "Serial,Email,Date Out,Due Back,Date In\nS1,a@x.test,1/6/25,2/6/25,3/6/25",
            "asset person_email out_at due_on in_at",
        ),
        (
            "Inventarnummer;Benutzer;Ausgegeben am;Zurückgegeben am\nA1;Ann;06.01.2025;01.03.2025",
            "asset person out_at in_at",
        ),
        (
            "Asset Tag,Asset Name,Checked Out To,Checkout Date,Checkin Date\nA1,T14,Ann,2025-01-06,2025-03-01",
            "asset person out_at in_at",
        ),
        ("Date,Asset Tag,Action,User\n2025-01-06,A1,Check-out,Ann", "out_at asset action person"),
    ],
)
def test_a_list_of_loans_is_recognised(file, fields):
    sheet = sheet_of(file)
    assert (sheet.kind, list(sheet.fields_read().values())) == ("checkouts", fields.split())


def test_ended_loans_change_nothing_of_the_present_and_can_be_undone(db, clock):
    tools = Tools(db, clock)
    load(db, "name,retired_on\nCy Gone,2025-06-01")
    tools.data("update_records", kind="assets", records=["A3"], values={"tag": "A3-NEW"})
    before, implied = custody(db), rows(db, "SELECT * FROM checkouts")
    file = (
        LOANS + "A1,Ann Lee,06/01/2025,25/03/2025\nA2,Bob Ray,02/02/2025,02/02/2025\nA3,Cy Gone,01/04/2024,01/05/2024"
    )

    report = load(db, file)
    assert (report.kind, counts(report), warnings(report)) == ("checkouts", (3, 0, 0, 0), "")
    assert loans(db) == [("Ann Lee", "2025-01-06", "2025-03-25")]
    assert loans(db, "A3-NEW") == [("Cy Gone", "2024-04-01", "2024-05-01")]
    assert (custody(db), rows(db, "SELECT * FROM checkouts WHERE in_at IS NULL")) == (before, implied)
    [same_day] = tools.data("get_history", node="A2", on="2025-02-02")["checkouts"]["items"]
    assert same_day["person"]["name"] == "Bob Ray"
    assert counts(load(db, file)) == (0, 0, 3, 0)

    undo_last(db, clock)
    assert (custody(db), rows(db, "SELECT * FROM checkouts")) == (before, implied)


def test_a_later_file_ends_the_loan_that_an_earlier_one_opened(db, clock):
    first = LOANS + "A1,Ann Lee,2025-01-06,"
    load(db, first)
    assert custody(db)[0] == ("checked_out", "Ann Lee")

    assert counts(load(db, LOANS + "A1,Bob Ray,2025-03-01,\nA1,Ann Lee,2025-01-06,2025-03-01")) == (1, 1, 0, 0)
    assert loans(db) == [("Ann Lee", "2025-01-06", "2025-03-01"), ("Bob Ray", "2025-03-01", None)]
    assert "returned on 2025-03-01, which stands" in warnings(load(db, first))
    assert custody(db)[0] == ("checked_out", "Bob Ray")

    undo_last(db, clock)
    assert (loans(db), custody(db)[0]) == ([("Ann Lee", "2025-01-06", None)], ("checked_out", "Ann Lee"))


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("A2,Ann Lee,2025-01-06,", "the loan to 'Bob Ray'"),
        ("A3,Ann Lee,2025-01-06,", "the asset is retired"),
        ("A1,Ann Lee,2025-01-06,\nA1,Bob Ray,2025-02-03,2025-02-04", "ended later"),
    ],
)
def test_a_loan_without_a_return_reverses_nothing_later(db, lines, reason):
    before = custody(db)
    report = load(db, LOANS + lines)
    assert (report.skipped, custody(db)) == (1, before)
    assert reason in warnings(report).replace('"', "'")


def test_actions_since_then_stand(db, clock):
    tools = Tools(db, clock)
    load(db, LOANS + "A1,Ann Lee,2025-01-06,")
    tools.data("update_checkout", asset="A1", action="extend", due_on="2026-12-01")
    assert "changed here after that return" in warnings(load(db, LOANS + "A1,Ann Lee,2025-01-06,2025-03-01"))
    tools.data("update_records", kind="assets", records=["A3"], values={"status": "available"})
    assert "became available later" in warnings(load(db, LOANS + "A3,Ann Lee,2025-01-06,"))
    assert [status for status, _ in custody(db)] == ["checked_out", "checked_out", "available"]


def test_an_open_loan_gives_the_holder_of_a_register_a_start(db):
    assert counts(load(db, LOANS + "A2,Bob Ray,2024-05-06,")) == (0, 1, 0, 0)
    assert loans(db, "A2") == [("Bob Ray", "2024-05-06", None)]


def test_overlapping_loans(db):
    lines = "A1,Ann Lee,2025-01-06,2025-03-01\nA1,Ann Lee,2025-01-07,2025-03-01\nA1,Bob Ray,2025-02-01,2025-04-01\n"
    report = load(db, LOANS + lines + "A1,Ann Lee,2025-04-01,2025-04-02\nA1,Ann Lee,2025-04-01,2025-04-02")
    assert counts(report) == (3, 0, 0, 2)
    told = {each.row: each.message for each in report.warnings.items}
    assert told.keys() == {3, 4, 6}
    assert "same loan" in told[3] and "Both are kept" in told[4] and "repeats row 5" in told[6]


@pytest.mark.parametrize(
    ("line", "column", "fault"),
    [
        ("A1,Ann Lee,2025-03-01,2025-01-06", "Checked In", "before the checkout"),
        ("A1,Ann Lee,2061-03-01,", "Checked Out", "in the future"),
        ("A1,Ann Lee,2025-03-01,2061-01-06", "Checked In", "--map 'Checked In=due_on'"),
        ("A1,Ann Lee,01/02/2025,2025-03-01", "Checked Out", "day first or month first"),
        ("A1,,2025-01-06,2025-03-01", "User", "A value is needed"),
        ("ZZ9,Ann Lee,2025-01-06,2025-03-01", "Asset Tag", "--create-missing"),
    ],
)
def test_a_row_that_cannot_be_a_loan(db, line, column, fault):
    [(row, title, message)] = errors(db, LOANS + line + "\nA3,Bob Ray,2020-01-06,2020-03-01")
    assert (row, title, fault in message) == (2, column, True)


def test_unknown_assets_and_people_are_added_with_a_warning(empty):
    report = load(empty, LOANS + "A1,Ann Lee,2025-01-06,2025-03-01\na1,Ann Lee,2025-04-01,", create_missing=True)
    assert (counts(report), report.warnings.total) == ((2, 0, 0, 0), 2)
    assert custody(empty) == [("checked_out", "Ann Lee")]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_an_export_imports_again_unchanged_even_with_namesakes(db, clock, format):
    load(db, "name,email\nAnn Lee,ann2@x.test")
    load(db, "Asset Tag,Email,Checked Out,Checked In\nA1,ann2@x.test,2025-01-06 09:30,2025-03-01")
    Tools(db, clock).data("checkout_asset", asset="A1", person="ann@x.test", due_on="2026-12-01")
    export = export_csv(db, "checkouts", format)
    report = load(db, export)
    assert (report.kind, counts(report), warnings(report)) == ("checkouts", (0, 0, 3, 0), "")

    Tools(db, clock).data("checkin_asset", asset="A1")
    assert (counts(load(db, export)), custody(db)[0]) == ((0, 0, 3, 0), ("available", None))


def test_a_day_is_that_of_the_inventorys_zone(db, clock):
    tokyo = replace(clock, zone=ZoneInfo("Asia/Tokyo"))
    file = LOANS + "A1,Ann Lee,2025-01-06 15:00,2025-01-06"
    import_data(db, file.encode(), ImportOptions(), local_caller("cli"), tokyo)
    [loan] = Tools(db, tokyo).data("get_history", node="A1", on="2025-01-06")["checkouts"]["items"]
    assert loan["out_at"] == loan["in_at"] == "2025-01-06T15:00:00+09:00"


def test_snipe_its_activity_report(db):
    load(db, "name,city\nStore,Oslo", kind="locations")
    item = "asset,Pro (2019) (A1) - Mac (M1),S1,Mac (M1),"
    older = (
        f"2025-03-01 09:00:00,Adam,checkout,{item},Bob Ray,\n"
        f"2025-03-01 09:00:00,Adam,checkin from,{item},Ann Lee,Scratched\n"
        "2025-02-01 09:00:00,Adam,checkout,license,Office,,,,Ann Lee,\n"
        f"2025-01-07 09:00:00,Adam,update,{item},,\n"
        f"2025-01-06 09:00:00,Adam,checkout,{item},Ann Lee,For R&amp;D\n"
        f"2024-01-06 09:00:00,Adam,checkout,{item},Store,\n"
    )
    assert load(db, ACTIVITY + older).created == 2
    assert loans(db) == [("Ann Lee", "2025-01-06", "2025-03-01"), ("Bob Ray", "2025-03-01", None)]
    assert value(db, "SELECT notes FROM checkouts WHERE in_at IS NOT NULL") == "For R&D\nScratched"
    assert counts(load(db, ACTIVITY + older))[:3] == (0, 0, 2)

    newer = f"2025-05-01 09:00:00,Adam,checkin from,{item},Bob Ray,\n"
    assert counts(load(db, ACTIVITY + newer)) == (0, 1, 0, 0)
    assert counts(load(db, ACTIVITY + newer)) == (0, 0, 1, 0)
    assert custody(db)[0] == ("available", None)
    assert "a person or a place" in errors(db, ACTIVITY + f"2025-06-01 09:00:00,Adam,checkout,{item},Attic,")[0][2]


def test_a_check_in_that_is_left_out_opens_no_loan(db):
    log = "Date,Asset Tag,Action,User\n2025-01-06,A1,Checked out,Ann Lee\nsoon,A1,Checked in,Ann Lee\n"
    report = load(db, log + "2025-01-06,A3,Checked out,Ann Lee\n2025-01-07,A3,Returned,", skip_invalid=True)
    assert (report.created, report.rejected, loans(db)) == (1, 2, [])


def test_a_loan_that_ended_on_no_known_day_is_not_opened(db):
    assert "not a date" in errors(db, LOANS + "A1,Ann Lee,2025-01-06,Yes", kind="checkouts")[0][2]
    file = "Asset Tag,First Name,Last Name,Date Out,Date In,Status\nA3,Bob,Ray,2024-01-06,2024-02-01,Returned\n"
    assert "does not say when" in errors(db, file + "A1,Ann,Lee,2025-01-06,,Returned")[0][2]
    load(db, file + "A1,Ann,Lee,2025-01-06,Not returned,Out")
    assert loans(db) == [("Ann Lee", "2025-01-06", None)]


def test_a_plain_name_may_be_the_borrowers(db):
    file = "Asset Tag,Name,Checked Out,Checked In\nA1,Ann Lee,2025-01-06,2025-03-01"
    assert "assets or checkouts" in errors(db, file)[0][2]
    load(db, file, kind="checkouts")
    assert loans(db) == [("Ann Lee", "2025-01-06", "2025-03-01")]


def test_a_file_without_a_return_is_of_loans_if_its_assets_are_known(db):
    assert load(db, LOANS + "A1,Ann Lee,2025-01-06,").kind == "checkouts"
    assert load(db, LOANS + "N1,Ann Lee,2025-01-06,").kind == "assets"


def test_loans_move_to_another_inventory_and_only_open_ones_are_overdue(demo, empty, clock):
    for kind in ("locations", "people", "assets", "checkouts"):
        report = load(empty, export_csv(demo, kind))
    assert (report.skipped, warnings(report)) == (0, "")
    theirs, ours = (sorted(str(each | {"id": 0}) for each in export_records(db, "checkouts")) for db in (demo, empty))
    assert ours == theirs
    where = [{"field": "in_at", "op": "not_empty"}]
    ended = Tools(empty, clock).data("find_records", kind="checkouts", where=where, group_by=["overdue"])
    assert [group["overdue"] for group in ended["groups"]] == [False]
