"""Book values, and the disposal of an asset by an edit or a file."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from tests.importing.finance_office import Office, warnings
from tests.support.sql import rows
from tests.tools.calls import Tools


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


REGISTER = "tag,Purchase Date,Cost,Useful Life,Status\nA1,2025-01-01,£1200,24,\nA2,2025-01-01,£100,0,\n"


def values_on(office, day, tag):
    tools = Tools(office.db, replace(office.clock, frozen_at=datetime.fromisoformat(day).replace(tzinfo=UTC)))
    asset = tools.data("get_asset", asset=tag)
    return [asset.get(name) for name in ("book_value", "value_at_disposal", "disposal_gain")]


def test_an_asset_is_in_the_books_from_its_purchase_to_its_disposal(office):
    office.load(REGISTER + "A3,2025-01-01,£1200,24,retired\nA4,2025-01-01,£1200,12,lost\n")

    sold = office.edit("A1", disposed_on="2026-07-01", sale_price="£250")

    assert sold["warnings"] == ["As a result of the disposal: A1 retired."]
    assert values_on(office, "2024-12-31", "A1") == [0, None, None]
    assert values_on(office, "2026-06-30", "A1") == [350, None, None]
    assert values_on(office, "2026-07-01", "A1") == values_on(office, "2030-01-01", "A1") == [0, 300, -50]
    assert [values_on(office, "2026-11-05", tag)[0] for tag in ("A2", "A3", "A4")] == [0, None, 0]
    assert "retired and has no disposed_on" in office.tools.data("get_asset", asset="A3")["book_value_note"]


def test_a_disposal_has_a_possible_date_and_is_taken_back_only_on_purpose(office):
    office.load(REGISTER)
    assert "is still to come" in office.refusal("A1", disposed_on="2026-11-06")
    assert "before it was bought" in office.refusal("A1", disposed_on="2024-12-31")
    office.edit("A1", disposed_on="2026-11-05", sale_price=5)

    assert "empty its disposed_on" in office.refusal("A1", status="available")
    assert "has been disposed of" in office.tools.error("merge_records", kind="assets", keep="A2", drop="A1")["message"]
    report = office.load("tag,status\nA1,In Use\n")
    assert warnings(report) == ['"A1" was disposed of on 2026-11-05, and stays so until that is emptied.']
    assert office.disputes() == [("status", "retired", "in_use")]

    back = office.edit("A1", status="available", disposed_on=None)
    assert back["warnings"] == ["A sale price without disposed_on records no disposal: A1."]
    assert values_on(office, "2026-11-05", "A1") == [100, None, None]


def test_a_list_of_disposals_retires_its_assets(office):
    office.load("tag,category,custodian,status,Cost\nA1,Laptop,Ann,,£9\nA2,,,lost,\nA3,,,,\nA4,,,,\n")

    faults = office.faults(
        "Asset Tag,Status,Disposal Date,Proceeds\nA1,,2026-03-01,50\nA2,,2026-03-01,\nA3,,2027-01-01,\n"
        "A4,In Use,2026-03-01,\nA5,Sold,2026-03-01,€1\n"
    )

    day = date(2026, 3, 1)
    assert [
        tuple(row.values()) for row in rows(office.db, "SELECT status, disposed_on, extra FROM assets ORDER BY id")
    ] == [
        ("retired", day, {}),
        ("lost", day, {}),
        ("available", None, {"Planned disposal": "2027-01-01"}),
        ("available", None, {}),
        ("retired", day, {}),
    ]
    assert office.costs(column="sale_price")[0] == "50 GBP"
    assert rows(office.db, "SELECT id FROM checkouts WHERE in_at IS NULL") == []
    assert faults == ["The row has a date of disposal, and a status that is not retired or lost. Correct one of them."]
