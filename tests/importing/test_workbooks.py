"""XLSX files."""

import io
import zipfile
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from assetpilot.importing.reading import workbook_parts
from tests.importing.files import counts, errors, load, stored, warned


def book(**sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def rezipped(data, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return file.getvalue()


def test_typed_cells_keep_their_values(empty):
    rows = [
        ("tag", "serial", "purchased_on", "purchase_cost", "Insured"),
        (1001, 123456789012345, date(2023, 4, 3), 1.299, True),
        ("007", 8.93901e18, datetime.fromisoformat("2023-04-03 09:30"), 0.1 + 0.2, None),
        (42, None, "2023-04-03", 1200, 2.5),
    ]
    workbook = book(Stock=rows)
    workbook["Stock"]["A4"].number_format = "00000"
    assert warned(load(empty, saved(workbook))) == [(3, "serial")]
    assert stored(empty, "assets", "tag", "serial", "purchased_on", "purchase_cost", "extra") == [
        ("1001", "123456789012345", "2023-04-03", "1.30", {"Insured": "TRUE"}),
        ("007", "8.93901000000000E+18", "2023-04-03", "0.30", {}),
        ("00042", None, "2023-04-03", "1200.00", {"Insured": "2.5"}),
    ]


def test_rows_are_numbered_as_the_sheet_shows_them(empty):
    rows = [(), (None, "Stock list"), (), (None, "tag", "status"), (None, "A", "lost"), (), (None, "B", "odd")]
    assert [fault[:2] for fault in errors(empty, saved(book(Stock=rows)))] == [(7, "status")]


def test_one_sheet_is_read_and_the_others_are_named(empty):
    workbook = book(
        Cover=[("Inventory",)],
        Old=[("tag", "name", "serial", "model"), ("Z", "Fax", "S0", "F")],
        Sites=[("name", "city"), ("Depot", "Leeds")],
        Stock=[("tag", "name", "serial"), ("A", "Saw", "S1")],
    )
    workbook["Old"].sheet_state = "hidden"
    [warning] = load(empty, saved(workbook)).warnings.items
    assert warning.message.startswith('Only sheet "Stock" is read, and not Cover, Sites.')
    assert counts(load(empty, saved(workbook), kind="locations")) == (1, 0, 0, 0)
    assert (stored(empty, "assets", "tag"), stored(empty, "locations")) == ([("A",)], [("Depot", "Leeds")])


def test_a_merged_cell_holds_for_each_of_its_rows(empty):
    workbook = book(Stock=[(None, "tag", "location"), (None, "A", "Depot"), (None, "B"), (None, "C")])
    workbook["Stock"].merge_cells("C2:C3")
    load(empty, saved(workbook))
    assert stored(empty, "assets", "location") == [("Depot",), ("Depot",), (None,)]


def test_a_formula_gives_its_saved_result_or_a_warning(empty):
    data = saved(book(Stock=[("tag", "Cost"), ("A", "=2*3"), ("B", "=2*4"), ("C", "#REF!")]))
    data = rezipped(data, lambda xml: xml.replace(b"2*3</f>", b"2*3</f><v>6</v>").replace(b"</v><v />", b"</v>"))
    assert warned(load(empty, data)) == [(3, "Cost"), (4, "Cost")]
    assert stored(empty, "assets", "purchase_cost") == [("6.00",), (None,), (None,)]


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(empty):
    workbook = book(Stock=[("tag",), ("A",)])
    workbook["Stock"]["ZZ90000"].number_format = "0.00"
    assert load(empty, saved(workbook)).created == 1
    workbook["Stock"]["ZZ90000"] = "x"
    assert "spans 90,000 rows and 702 columns" in errors(empty, saved(workbook))[0][2]


def test_the_limit_on_expansion(empty, monkeypatch):
    monkeypatch.setattr(workbook_parts, "MAX_UNPACKED_BYTES", 10**6)
    data = rezipped(saved(book(Stock=[("tag",), ("A",)])), lambda xml: xml + b" " * 10**6)
    assert len(data) < 10**4
    assert "unpacks to more than 1 MB" in errors(empty, data)[0][2]


@pytest.mark.parametrize(
    ("rows", "change", "why"),
    [
        ([], bytes, "The workbook is empty"),
        ([("colour",), ("red",)], bytes, "No column's name is known: colour"),
        ([("tag",), ("A",)], lambda xml: xml[:-30], "The workbook is damaged"),
    ],
)
def test_a_workbook_that_cannot_be_read_says_why(empty, rows, change, why):
    assert why in errors(empty, rezipped(saved(book(Stock=rows)), change))[0][2]


def test_another_archive(empty):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("devices.csv", "tag\nA\n")
    assert "Unpack it" in errors(empty, file.getvalue())[0][2]
