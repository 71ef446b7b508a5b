import pytest

from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup
from assetpilot.settings import Settings
from tests.support.sql import execute
from tests.tools.calls import Tools


@pytest.mark.parametrize(
    ("filters", "tags"),
    [
        ({}, "L1 L2 L3 P1 P2 P3 R1 S1"),
        ({"query": None, "status": None, "limit": None}, "L1 L2 L3 P1 P2 P3 R1 S1"),
        ({"query": "pro MACBOOK"}, "L1"),
        ({"query": "sn-2"}, "L2"),
        ({"query": "%"}, "R1"),
        ({"query": "_"}, "S1"),
        ({"query": "\\"}, ""),
        ({"query": "'; DROP TABLE assets; --"}, ""),
        ({"category": "LAPTOP"}, "L1 L2 L3"),
        ({"category": "phones"}, "P1 P2 P3"),
        ({"status": "checked_out", "category": "laptop"}, "L2 L3"),
        ({"location": "paris"}, "L3 P1"),
        ({"location": "Depot"}, ""),
        ({"custodian": "Byron"}, "L2 P1"),
        ({"warranty": "expired"}, "L1"),
        ({"warranty": "active"}, "L2 L3 P1 P2"),
        ({"warranty_expires_within_days": 0}, "L2"),
        ({"warranty_expires_within_days": 90}, "L2 L3 P1"),
        ({"warranty_before": "2026-11-06"}, "L1 L2"),
        ({"warranty_before": "2026-11-06", "warranty": "active"}, "L2"),
        ({"warranty_before": "2030-01-01", "warranty": "expired"}, "L1"),
        ({"overdue": True}, "L2"),
        ({"overdue": False}, "L1 L3 P1 P2 P3 R1 S1"),
    ],
)
def test_search_filters(shared, filters, tags):
    found = shared.data("search_assets", **filters)
    assert [asset["tag"] for asset in found["assets"]] == tags.split()
    assert (found["total"], found["next_cursor"]) == (len(tags.split()), None)


@pytest.mark.parametrize(
    ("tool", "filters", "known"),
    [
        ("search_assets", {"category": "Toaster"}, ["Laptop", "Phone", "Server"]),
        ("search_assets", {"location": "Mars"}, ["Berlin Office", "Depot", "Paris Office"]),
        ("summarize_fleet", {"location": "Mars"}, ["Berlin Office", "Depot", "Paris Office"]),
    ],
)
def test_a_filter_on_nothing_lists_what_exists(shared, tool, filters, known):
    error = shared.error(tool, **filters)
    assert (error["code"], sorted(error["details"]["known"])) == ("not_found", known)
    assert all(name in error["message"] for name in known)


@pytest.mark.parametrize(("limit", "sizes"), [(3, [3, 3, 2]), (4, [4, 4]), (8, [8])])
def test_pages_hold_each_match_once_and_the_true_total(shared, limit, sizes):
    pages = [shared.data("search_assets", limit=limit)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(shared.data("search_assets", limit=limit, cursor=cursor))

    assert [len(page["assets"]) for page in pages] == sizes
    assert {page["total"] for page in pages} == {8}
    assert [asset["tag"] for page in pages for asset in page["assets"]] == shared.tags()


def test_a_write_between_pages_skips_nothing(tools):
    first = tools.data("search_assets", status="checked_out", limit=1)
    tools.data("checkin_asset", asset="L2")
    assert tools.tags(status="checked_out", cursor=first["next_cursor"]) == ["L3", "P1"]


def test_the_longest_tag_fits_in_a_cursor(tools):
    execute(tools.db, "INSERT INTO assets (tag, name) VALUES (:a, 'odd'), (:b, 'odd')", a="💻" * 500, b="🖨>")
    cursor = tools.data("search_assets", query="odd", limit=1)["next_cursor"]
    assert tools.tags(query="odd", cursor=cursor) == ["🖨>"]


@pytest.mark.parametrize("cursor", ["L2", "2", "null", "é", "PgA=", "Pv8=", "\0", "\ud800", "A" * 4000], ids=ascii)
def test_a_made_up_cursor_is_refused(shared, cursor):
    assert shared.error("search_assets", cursor=cursor)["code"] == "invalid_input"


@pytest.mark.parametrize(
    ("zone", "overdue", "expired"),
    [("Pacific/Pago_Pago", [], []), ("UTC", ["L2"], ["L1"]), ("Pacific/Kiritimati", ["L2", "L3"], ["L1", "L2"])],
)
def test_today_is_the_date_in_the_configured_time_zone(shared, monkeypatch, zone, overdue, expired):
    monkeypatch.setenv("ASSETPILOT_TIMEZONE", zone)
    tools = Tools(shared.db, Settings().clock)

    assert (tools.tags(overdue=True), tools.tags(warranty="expired")) == (overdue, expired)
    summary = tools.data("summarize_fleet")
    assert (summary["checkouts"]["overdue"], summary["warranty"]["expired"]) == (len(overdue), len(expired))
    assert tools.data("get_asset", asset="L2")["days_overdue"] == len(overdue)


def test_an_asset_comes_with_its_custodian_and_open_checkout(shared):
    asset = shared.data("get_asset", asset="SN-2")
    ada = {"id": 1, "name": "Ada Byron", "email": "ada@example.com"}

    assert (asset["tag"], asset["custodian"], asset["purchase_cost"]) == ("L2", ada, 0.2)
    assert asset["location"] == {"id": 1, "name": "Berlin Office"}
    checkout = {"id": 2, "person": ada, "out_at": "2026-10-01T00:00:00Z", "due_on": "2026-11-04", "in_at": None}
    assert asset["open_checkout"] == checkout
    assert shared.data("get_asset", asset="L1")["open_checkout"] is None


def test_an_asset_comes_with_its_tasks_and_direct_neighbours(shared):
    asset = shared.data("get_asset", asset="S1")

    assert [task["status"] for task in asset["maintenance"]["items"]] == [
        "in_progress",
        "scheduled",
        "cancelled",
        "done",
    ]
    assert [(each["name"], each["kind"]) for each in asset["dependents"]["items"]] == [
        ("Billing", "runs_on"),
        ("Wiki", "runs_on"),
    ]
    assert [(each["tag"], each["group"], each["min_up"]) for each in asset["dependencies"]["items"]] == [
        ("L1", "consoles", 1)
    ]


def test_long_lists_are_cut_and_carry_their_total(tools):
    execute(
        tools.db,
        """INSERT INTO assets (tag, name, category) SELECT 'X' || n, 'x', 'Kind ' || n FROM generate_series(1, 60) n;
           INSERT INTO dependencies (source_asset_id, target_asset_id) SELECT id, 2 FROM assets WHERE name = 'x'""",
    )
    dependents = tools.data("get_asset", asset="L2")["dependents"]
    categories = tools.data("summarize_fleet")["by_category"]
    unknown = tools.error("search_assets", category="Toaster")["details"]

    assert (dependents["total"], len(dependents["items"])) == (60, 25)
    assert (categories["total"], len(categories["items"])) == (64, 25)
    assert (unknown["total"], len(unknown["known"])) == (63, 50)
    assert (len(tools.tags()), len(tools.tags(limit=50))) == (20, 50)


def shares(*rows):
    return {"total": len(rows), "items": [dict(zip(("name", "assets", "in_fleet"), row, strict=True)) for row in rows]}


def test_the_fleet_summary(shared):
    assert shared.data("summarize_fleet") == {
        "location": None,
        "fleet": {
            "total": 6,
            "purchase_cost": 1000.3,
            "without_cost": 3,
            "warranty": {"active": 4, "expiring_within_90_days": 3, "expired": 1, "unknown": 1},
        },
        "total": 8,
        "purchase_cost": 1000.3,
        "by_status": {"available": 1, "checked_out": 3, "in_use": 1, "maintenance": 1, "retired": 1, "lost": 1},
        "by_category": shares(("Laptop", 3, 3), ("Phone", 3, 2), (None, 1, 0), ("Server", 1, 1)),
        "by_location": shares((None, 3, 1), ("Berlin Office", 3, 3), ("Paris Office", 2, 2)),
        "warranty": {"active": 4, "expiring_within_90_days": 3, "expired": 1, "unknown": 3},
        "checkouts": {"open": 5, "overdue": 1, "without_due_date": 1},
        "maintenance": {"open": 2, "overdue": 1},
        "services": {"total": 2, "by_criticality": {"critical": 1, "high": 0, "medium": 0, "low": 1}},
    }


def test_the_summary_of_one_location(shared):
    paris = shared.data("summarize_fleet", location="paris")

    assert (paris["location"]["name"], paris["total"], paris["purchase_cost"]) == ("Paris Office", 2, 1000)
    assert paris["checkouts"] == {"open": 2, "overdue": 0, "without_due_date": 1}
    assert paris["maintenance"] == {"open": 0, "overdue": 0}
    assert shared.error("summarize_fleet", location="Office")["code"] == "ambiguous"


def test_an_empty_inventory(empty, clock):
    tools = Tools(empty, clock)
    summary = tools.data("summarize_fleet")

    assert (summary["total"], summary["purchase_cost"], summary["by_category"]) == (0, 0, shares())
    assert tools.data("search_assets") == {"total": 0, "assets": [], "next_cursor": None}
    assert tools.error("search_assets", category="laptop")["message"].endswith("There are none yet.")


def test_a_rare_word_is_found_by_index_however_the_page_is_ordered(empty, clock):
    execute(empty, "INSERT INTO assets (tag, name) SELECT 'T-' || n, md5(n::text) FROM generate_series(1, 5000) n")
    with empty.autocommit() as tx:
        tx.execute("VACUUM ANALYZE assets")
        lookup = Lookup(tx, "assets", clock, [clause("names", "contains", "c4ca4238")])
        sql = f"EXPLAIN SELECT t.id {lookup.selection.sql} ORDER BY t.tag, t.id LIMIT 26"
        plan = tx.column(sql, **lookup.columns.params)
    assert sum("Index Cond" in line for line in plan) == 2, plan  # One for text with accents, one for the rest.
