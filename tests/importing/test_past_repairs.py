"""Finished work from a file is a task that is done, and a sale is a disposal."""

import pytest

from tests.importing.files import counts, errors, export_csv, load, stored
from tests.importing.header_scores import sheet_of
from tests.tools.calls import Tools

REPAIRS = "Asset Tag,Date,Problem,Cost\n"
SNIPE_IT = "Asset Tag,Asset Name,Supplier,Asset Maintenance Type,Title,Start Date,Completion Date,Cost\n"


@pytest.fixture
def db(empty):
    load(empty, "tag,status,purchase_cost,notes\nA1,in_use,900,Mine\nA2,retired,800,")
    return empty


def tasks(db):
    return stored(db, "maintenance", "kind", "status", "due_on", "completed_on", "notes", "cost")


def test_a_repair_is_a_finished_task_and_leaves_its_asset_alone(db):
    assets = export_csv(db, "assets")
    file = REPAIRS + "A1,2026-03-02,Screen,180\nA1,2026-03-02,Screen,180\nA2,2025-01-06,Fan,"
    report = load(db, file)
    assert (report.kind, counts(report), report.warnings.total) == ("maintenance", (3, 0, 0, 0), 0)
    assert tasks(db)[0] == ("repair", "done", "2026-03-02", "2026-03-02", "Screen", "180.00")
    assert counts(load(db, file)) == counts(load(db, export_csv(db, "maintenance"))) == (0, 0, 3, 0)
    assert export_csv(db, "assets") == assets


def test_another_job_on_that_day_is_another_task_and_an_edit_makes_no_twin(db, clock):
    load(db, REPAIRS + "A1,2026-03-02,Screen,180")
    assert counts(load(db, REPAIRS + "A1,2026-03-02,Keyboard,40")) == (1, 0, 0, 0)
    Tools(db, clock).data("update_maintenance", task=1, action="edit", notes="Cracked screen")
    assert counts(load(db, REPAIRS + "A1,2026-03-02,Keyboard,45\nA1,2026-03-02,Screen,180")) == (0, 1, 1, 0)
    assert [task[-2:] for task in tasks(db)] == [("Cracked screen", "180.00"), ("Keyboard", "45.00")]


def test_a_history_ends_no_series(db):
    load(db, "asset,kind,due_on,repeat_months\nA1,repair,2026-03-02,6")
    load(db, REPAIRS + "A1,2026-03-02,Screen,180")
    assert [task[1] for task in tasks(db)] == ["scheduled", "done"]


def test_snipe_its_maintenance_report(db):
    first = "A1,Mine,Acme,Repair,Screen,2025-01-06,2025-01-09,180.00\n"
    report = load(db, SNIPE_IT + first + "A1,Mine,Acme,PAT Test,Yearly,2026-03-02,,\n")
    assert [each.row for each in report.warnings.items] == [3]
    load(db, SNIPE_IT + first + "A1,Mine,Acme,PAT Test,Yearly,2026-03-02,2026-03-03,\n")
    assert tasks(db) == [
        ("repair", "done", "2025-01-06", "2025-01-09", "Screen", "180.00"),
        ("inspection", "done", "2026-03-02", "2026-03-03", "Yearly", None),
    ]


def test_an_expected_completion_is_not_taken_for_the_real_one(db):
    header = "Asset Tag,Asset Name,Name,Status,Checked Out To,Type,Start Date,Expected Completion,Notes,Cost"
    row = "A1,Mine,More memory,Ready to Deploy,Ann Lee,Upgrade,2025-01-06,2025-01-09,32 GB,90"
    assert "--map 'Expected Completion=completed_on'" in errors(db, f"{header}\n{row}")[0][2]
    load(db, f"{header},Completed At\n{row},2025-01-10 04:30 PM")
    assert tasks(db) == [("other", "done", "2025-01-06", "2025-01-10", "More memory\n32 GB", "90.00")]


def test_days_that_cannot_be_those_of_finished_work(db):
    assert "before it starts" in errors(db, SNIPE_IT + "A1,,,Repair,Fan,2025-01-06,2025-01-05,")[0][2]
    assert "only scheduled" in load(db, REPAIRS + "A1,2061-01-06,Fan,").warnings.items[0].message
    assert "without a day" in load(db, "asset,due_on,status\nA1,2025-01-06,done").warnings.items[0].message
    assert [(task[1], task[3]) for task in tasks(db)] == [("scheduled", None), ("done", None)]


@pytest.mark.parametrize(
    "file",
    [
        "Asset Tag,Sold On,Sale Price\nA1,2026-03-02,50",
        "Asset Tag,Sold To,Sale Date,Price\nA1,Bob,2026-03-02,50",
        "Inventarnummer;Verkaufsdatum;Preis\nA1;2026-03-02;50",
        "Inventarnummer;Verkaufsdatum;Verkaufspreis\nA1;2026-03-02;50",
    ],
)
def test_the_price_of_a_sale_is_not_the_purchase_cost(file):
    assert list(sheet_of(file).fields_read().values()) == ["tag", "disposed_on", "sale_price"]


def test_what_a_disposal_cost_is_no_sale_price():
    assert sheet_of("Asset Tag,Disposal Date,Disposal Cost\nA1,2026-03-02,50").title("sale_price") is None


def test_repairs_keep_their_currencies_and_a_sale_keeps_the_purchase_cost(db):
    load(db, REPAIRS + "A1,2026-03-02,Screen,£180\nA1,2026-03-03,Fan,40 EUR")
    assert stored(db, "maintenance", "cost", "currency") == [("180.00", "GBP"), ("40.00", "EUR")]
    load(db, "Asset Tag,Sold To,Sale Date,Price\nA1,Bob,2026-04-01,50")
    assert stored(db, "assets", "purchase_cost", "disposed_on", "sale_price")[0] == ("900.00", "2026-04-01", "50.00")
