import pytest

from tests.support.sql import execute


def groups(tools, *by, **filters):
    found = tools.data("report_assets", group_by=list(by), filters=filters)["groups"]["items"]
    return [(*each["group"].values(), each["assets"], each["purchase_cost"]) for each in found]


def test_totals_are_exact_and_count_what_has_no_cost(shared):
    found = shared.data("report_assets")
    assert (found["assets"], found["purchase_cost"], found["without_cost"]) == (8, 1000.3, 5)
    assert found["groups"] == {"total": 0, "items": []}
    assert shared.data("report_assets", filters={"query": "macbook"})["purchase_cost"] == 0.3
    assert shared.data("report_assets", filters={"query": "nothing"}, group_by="model")["assets"] == 0


def test_a_report_says_how_it_differs_from_the_fleet(shared):
    assert "includes 2 assets that are retired or lost" in shared.data("report_assets")["notes"][0]
    fleet = shared.data("report_assets", filters={"exclude_status": ["retired", "lost"]})
    assert (fleet["assets"], fleet.get("notes")) == (shared.data("summarize_fleet")["fleet"]["total"], None)


def test_the_spellings_of_a_category_are_one_group(shared):
    assert groups(shared, "category") == [("Laptop", 3, 1000.3), ("Phone", 3, 0), ("Server", 1, 0), (None, 1, 0)]
    assert groups(shared, "location", "category", category="LAPTOPS") == [
        ("Paris Office", "Laptop", 1, 1000),
        ("Berlin Office", "Laptop", 2, 0.3),
    ]


def test_quarters_come_in_order_and_people_are_told_apart(shared):
    assert groups(shared, "warranty_quarter") == [("2026-Q4", 3, 1000.3), ("2027-Q1", 2, 0), (None, 3, 0)]
    assert groups(shared, "custodian", "status", status="checked_out") == [
        ("Ada Moss (moss@example.com)", "checked_out", 1, 1000),
        ("Ada Byron (ada@example.com)", "checked_out", 2, 0.2),
    ]


def test_next_quarter_includes_its_first_and_last_day_and_no_other(tools):
    for asset, day in enumerate(("2026-12-31", "2027-01-01", "2027-03-31", "2027-04-01"), 1):
        execute(tools.db, "UPDATE assets SET warranty_until = :day WHERE id = :id", day=day, id=asset)
    execute(
        tools.db, "UPDATE people SET department = 'Sales' WHERE id < 3; UPDATE assets SET purchased_on = '2024-02-29'"
    )
    assert groups(tools, "department", "model", warranty_quarter="next") == [
        ("Sales", "ThinkPad", 1, 1000),
        ("Sales", "MacBook Air", 1, 0.2),
        (None, None, 1, 0),
    ]
    assert groups(tools, "purchase_year", "manufacturer", warranty_quarter="2027-Q1", department="sales") == [
        ("2024", None, 2, 1000.2)
    ]
    assert groups(tools, "status", warranty_from="2027-01-01", exclude_status=["checked_out"]) == [
        ("maintenance", 1, 0)
    ]
    assert tools.error("report_assets", filters={"department": "Legal"})["details"]["known"] == ["Sales"]


def test_a_page_of_groups_keeps_the_grand_totals(shared):
    first = shared.data("report_assets", group_by=["status", "status"], limit=2)
    assert (first["assets"], first["groups"]["total"]) == (8, 6) and "offset=2" in first["more"]
    beyond = shared.data("report_assets", group_by=["status"], offset=6)
    assert (beyond["assets"], beyond["groups"]) == (8, {"total": 6, "items": []})


@pytest.mark.parametrize(
    "arguments", [{"group_by": ["notes"]}, {"filters": {"colour": "red"}}, {"filters": {"warranty_quarter": "2027-Q5"}}]
)
def test_bad_input(shared, arguments):
    assert shared.error("report_assets", **arguments)["code"] == "invalid_input"
