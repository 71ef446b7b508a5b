"""Registers load, lists of what has happened get a question, and no cell is lost without a word."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.importing.files import counts, errors, export_records, exported, load, stored, warned
from tests.importing.header_scores import sheet_of
from tests.support.sql import value


@pytest.mark.parametrize(
    ("file", "choices"),
    [
        ("Asset Tag,Model,Disposal Date,Cost\nA1,T14,2026-03-02,50", "assets or sales"),
        ("Asset Tag,User,From,To\nA1,Ann Lee,2025-01-06,2025-03-01", "assets or checkouts"),
        ("Inventarnummer;Benutzer;Von;Bis\nA1;Ann Lee;06.01.2025;01.03.2025", "assets or checkouts"),
        ("Asset Tag,User,Checked Out,Return Date\nA1,Ann Lee,2025-01-06,2025-03-01", "assets or checkouts"),
    ],
)
def test_a_history_gets_a_question_in_any_inventory(file, choices):
    with pytest.raises(AssetPilotError, match=f"could be {choices}: say which"):
        sheet_of(file)


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        ("Asset Tag,Cost,Disposal Date\nA1,900,\nA2,800,\nA3,700,2025-01-06", "tag purchase_cost disposed_on"),
        ("Asset Tag,Cost,Disposal Date\nA1,900,2061-01-06", "tag purchase_cost disposed_on"),
        ("Asset Tag,Cost,Sale Date,Sale Price\nA1,900,2025-01-06,50", "tag purchase_cost disposed_on sale_price"),
        ("Asset Tag,Model,Buyer,Cost\nA1,T14,Joe,900", "tag model purchase_cost"),
        ("Asset Tag,Date,Description,Vendor,Cost\nA1,2026-03-02,Latitude,CDW,900", "tag name purchase_cost"),
        ("Asset Tag,User,From,To\nA1,Ann Lee,2025-01-06,2061-03-01", "tag custodian"),
        ("Asset Tag,User,Return By\nA1,Ann Lee,2061-01-10", "tag custodian due_on"),
        ("Asset Tag,Assigned To,Return By\nA1,Ann Lee,2061-01-10", "tag custodian due_on"),
        ("Asset Tag,Borrower,Due By\nA1,Ann Lee,2061-01-10", "tag custodian due_on"),
        ("Asset Tag,User,Checked Out,Return Date\nA1,Ann Lee,2025-01-06,01/02/2061", "tag custodian checked_out_on"),
        ("Asset Tag,User,Employee ID\nA1,alee,", "tag custodian custodian_employee_number"),
    ],
)
def test_a_register_gets_no_question(file, fields):
    sheet = sheet_of(file)
    assert (sheet.kind, list(sheet.fields_read().values())) == ("assets", fields.split())


def test_a_plain_date_and_price_get_a_question_only_if_they_would_change_what_assets_cost(empty):
    header = "Asset Tag,Item,Date,Price\n"
    assert counts(load(empty, header + "A1,Laptop,2026-03-02,900")) == (1, 0, 0, 0)
    assert counts(load(empty, header + "A1,Laptop,2026-03-02,950")) == (0, 1, 0, 0)
    before = exported(empty)
    assert "assets or maintenance" in errors(empty, header + "A1,Screen,2026-05-04,180")[0][2]
    assert "assets or sales" in errors(empty, "Asset Tag,Buyer,Price\na1,Bob,50")[0][2]
    assert exported(empty) == before
    load(empty, "Asset Tag,Sold To,Price\nA1,Bob,50", mapping=("Price=extra",))
    load(empty, "Asset Tag,Date,Cost\nA1,2 March 2026,$950.00")
    assert stored(empty, "assets", "purchase_cost") == [("950.00",)]


def test_a_return_that_is_still_to_come_is_the_due_date(empty):
    load(empty, "Asset Tag,Category,Assigned To,Checked Out,Return Date\nA1,Laptop,Ann Lee,2025-12-02,2061-02-01")
    assert value(empty, "SELECT CAST(due_on AS text) FROM checkouts") == "2061-02-01"


def test_a_cell_that_has_no_field_in_its_row_stays_a_custom_field(empty):
    file = (
        "Asset Tag,Category,User,Issue Date,Due Back,Garantie,User Department\n"
        "A1,Laptop,,2026-03-02,2061-01-10,36,\nA2,Server,Ann,2026-03-03,,,IT\nA3,Laptop,Ann,2026-03-04,,,HR"
    )
    load(empty, file)
    assert [record["extra"] for record in export_records(empty, "assets")] == [
        {"Issue Date": "2026-03-02", "Due Back": "2061-01-10", "Garantie": "36"},
        {"Issue Date": "2026-03-03", "User Department": "IT"},
        {"Issue Date": "2026-03-04", "User Department": "HR"},
    ]
    assert counts(load(empty, file)) == (0, 0, 3, 0)


def test_a_listed_date_of_checkout_that_starts_no_loan_gets_a_warning(empty):
    file = "Asset Tag,Category,User,Assigned On\nA1,Laptop,,2026-03-02\nA2,Server,Ann,2026-03-02\n"
    assert warned(load(empty, file + "A3,Laptop,Ann,2026-03-02")) == [(2, "Assigned On"), (3, "Assigned On")]


@pytest.mark.parametrize("title", ["Leaving Date", "Austrittsdatum", "Date de sortie", "Fecha de baja"])
def test_a_date_of_leaving_in_other_words(title):
    assert sheet_of(f"Name,Email,{title}\nAnn Lee,a@x.test,31.01.2025").title("leaves_on") == title


def test_those_who_have_left_are_retired(empty):
    header = "Name,Email,Hire Date,Termination Date\n"
    load(empty, header + "Ann Lee,a@x.test,2020-01-06,2025-01-31\nBo Ray,b@x.test,2025-06-02,")
    assert stored(empty, "people", "name", "retired_on") == [("Ann Lee", "2025-01-31"), ("Bo Ray", None)]


@pytest.mark.parametrize(
    "last_row", ["2020-01-06,,2061-01-31", "2025-06-02,,2025-01-31", "2020-01-06,Active,2025-01-31"]
)
def test_a_date_of_leaving_retires_nobody_who_is_at_work(empty, last_row):
    header = "Name,Email,Hire Date,Status,Termination Date\n"
    load(empty, f"{header}Ann Lee,a@x.test,2020-01-06,,2025-01-31\nBo Ray,b@x.test,{last_row}")
    assert stored(empty, "people", "name", "retired_on") == [("Ann Lee", "2025-01-31"), ("Bo Ray", None)]


def test_a_last_row_of_words_alone_gets_a_warning(empty):
    register = "Asset Tag,Model,Serial,Cost\nA1,T14,S1,900\n"
    assert warned(load(empty, register + "Confidential,,,\nDo not share,,,", dry_run=True)) == [(3, None), (4, None)]
    assert warned(load(empty, register + "A2,,,", dry_run=True)) == []
    assert warned(load(empty, "Asset Tag,Model,Serial,Cost\nA1,,,\nSPARE,,,", dry_run=True)) == []
