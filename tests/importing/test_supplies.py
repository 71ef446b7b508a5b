"""Licences, stock, components and managers, in the columns that Snipe-IT gives them."""

import pytest

from tests.importing.files import counts, export_csv, exported, load, stored, warned
from tests.support.sql import rows, value

LICENCES = """id,Name,Serial Number,Purchase Cost,Order Number,Licenses Available,Seats,Email,Expiration Date,Category
7,CAD,SECRET-KEY,"1,200.00",PO-2,3,5,it@example.com,2027-01-31,Design
6,cad,SECRET-KEY,900.00,PO-1,2,2,,2026-01-31,Design
"""


def free(db):
    sql = """SELECT name, seats - unlisted_seats - (SELECT count(*) FROM licence_seats WHERE licence_id = l.id) AS free
             FROM licences l ORDER BY id"""
    return {row["name"]: row["free"] for row in rows(db, sql)}


def test_licences_keep_their_free_seats_and_no_key(empty):
    report = load(empty, LICENCES)
    assert (report.kind, free(empty)) == ("licences", {"CAD": 3, "cad (PO-1)": 2})
    assert value(empty, "SELECT count(*) FROM audit_log WHERE CAST(after AS text) LIKE '%SECRET%'") == 0
    assert value(empty, "SELECT count(*) FROM people") == 0

    load(empty, "License,User\nCAD,Ann\nCAD,Bo\n")
    assert free(empty)["CAD"] == 3
    header, first, second = LICENCES.splitlines()
    assert counts(load(empty, f"{header}\n{second}\n{first}\n"))[0] == 0
    (warning,) = load(empty, "License,User\n" + "".join(f"CAD,Person {n}\n" for n in range(20))).warnings.items
    assert "CAD has too few seats" in warning.message
    assert free(empty)["CAD"] < 0


def test_a_licence_may_be_listed_once_for_each_holder(empty):
    text = "Full Name,Email,Username,Item name,serial number,seats\nAnn,a@example.com,ann,CAD,k,3\nBo,,bo,CAD,k,3\n"
    assert counts(load(empty, text))[0] == 1 and free(empty) == {"CAD": 1}
    assert load(empty, text).related == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name,Category,Location,Total,Remaining,Min. QTY\nToner,Ink,Depot,12,0,2\n", ("Toner", "Depot", 0, 2)),
        ("Item Name,Manufacturer,Model Number,QTY\nMouse,Acme,M1,30\nmouse,Acme,M2,5\n", ("Mouse", None, 35, None)),
        ("Item Name,Serial Number,Category,Quantity,Min Amount\nRAM,X1,Memory,8,2\n", ("RAM", None, 8, 2)),
    ],
)
def test_stock_is_what_remains(empty, text, expected):
    assert load(empty, text).kind == "stock"
    assert stored(empty, "stock", "name", "location", "quantity", "reorder_at") == [expected]
    assert counts(load(empty, text))[:2] == (0, 0)


def test_assets_with_a_quantity_column_are_still_assets(empty):
    assert load(empty, "Asset Tag,Name,Quantity\nA,Desk,1\n").kind == "assets"
    assert load(empty, "Serial,Name,Qty\nS-9,Desk,1\n").kind == "assets"


def test_parents_and_managers_may_come_later_and_unknown_ones_are_kept_as_text(empty):
    assets = load(empty, "Asset Tag,Name,Parent,Supplier\nD,Disk,host,Acme\nH,Host,,\nX,Odd,Nowhere,\n")
    people = load(empty, "Name,Email,Manager\nAnn,a@example.com,Bo\nBo,b@example.com,Stranger\n")

    assert (warned(assets), warned(people)) == ([(4, "Parent")], [(3, "Manager")])
    assert stored(empty, "assets", "parent", "supplier", "extra") == [
        ("H", "Acme", {}),
        (None, None, {}),
        (None, None, {"Parent": "Nowhere"}),
    ]
    assert stored(empty, "people", "manager", "extra") == [("Bo", {}), (None, {"Manager": "Stranger"})]


def test_the_demos_supplies_survive_a_round_trip(demo, empty):
    for text in exported(demo).values():
        load(empty, text)
    for kind in ("freezes", "licences", "licence_seats", "stock", "handouts", "reservations"):
        text = export_csv(demo, kind)
        report = load(empty, text)
        assert (report.kind, report.warnings.items, export_csv(empty, kind)) == (kind, [], text)
