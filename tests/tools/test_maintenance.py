from datetime import date

import pytest

from assetpilot.domain.months import next_repeat
from tests.support.sql import execute
from tests.tools.calls import at_once, code_of


def book(tools, asset, due_on="2026-11-10", **more):
    booked = tools.data("schedule_maintenance", assets=[asset], kind="repair", due_on=due_on, **more)
    return booked["scheduled"][0]["task_id"]


def update(tools, task, action, **more):
    return tools.data("update_maintenance", task=task, action=action, **more)


def status_after(tools, task, action):
    return update(tools, task, action)["task"]["asset"]["status"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, [(3, 1), (2, 0)]),
        ({"overdue": True, "status": "all"}, [(3, 1)]),
        ({"overdue": False}, [(2, 0)]),
        ({"status": "all", "kind": "repair", "location": "berlin"}, [(4, 0), (1, 0)]),
        ({"due_from": "2026-11-05", "due_until": "2026-11-05", "asset": "S1"}, [(2, 0)]),
        ({"location": "Paris"}, []),
        ({"limit": 1, "offset": 1}, [(2, 0)]),
    ],
)
def test_listing(shared, filters, expected):
    assert [(t["id"], t["days_overdue"]) for t in shared.data("list_maintenance", **filters)["tasks"]] == expected


def test_closing_the_last_started_task_restores_the_asset(tools):
    execute(tools.db, "INSERT INTO assets (tag, name, status) VALUES ('W1', 'Wall screen', 'in_use')")
    for asset, status in (("L1", "available"), ("L2", "checked_out"), ("W1", "in_use")):
        first, second = book(tools, asset), book(tools, asset, "2026-11-11")
        steps = ((first, "start"), (second, "start"), (first, "finish"), (second, "cancel"))
        assert [status_after(tools, *step) for step in steps] == ["maintenance"] * 3 + [status]


def test_an_asset_that_came_back_meanwhile_ends_up_available(tools):
    task = book(tools, "L2")
    update(tools, task, "start")
    tools.data("checkin_asset", asset="L2")
    assert status_after(tools, task, "finish") == "available"


def test_an_asset_that_was_written_off_meanwhile_stays_so_and_gets_no_repeat(tools):
    task = book(tools, "L1", repeat_months=1)
    update(tools, task, "start")
    execute(tools.db, "UPDATE assets SET status = 'retired' WHERE tag = 'L1'")
    done = update(tools, task, "finish")
    assert (done["task"]["asset"]["status"], done["next_task"]) == ("retired", None)
    assert tools.error("update_maintenance", task=book(tools, "P3"), action="start")["code"] == "not_available"


def test_a_series_keeps_its_day_until_it_is_moved_or_cancelled(tools):
    task, days = book(tools, "L1", "2027-01-31", repeat_months=1), []
    book(tools, "L1", "2027-02-28")
    for _ in range(3):
        following = update(tools, task, "finish")["next_task"]
        task, days = following["id"], [*days, following["due_on"]]
    assert days == ["2027-02-28", "2027-03-31", "2027-04-30"]
    update(tools, task, "move", due_on="2027-06-30")
    following = update(tools, task, "finish")["next_task"]
    assert following["due_on"] == "2027-07-30"
    assert update(tools, following["id"], "cancel")["next_task"] is None
    assert tools.data("list_maintenance", asset="L1")["total"] == 0


def test_missed_repeats_are_skipped_and_leap_days_come_back():
    assert next_repeat(date(2026, 1, 31), 1, None, date(2026, 10, 31)) == (date(2026, 11, 30), 31)
    assert next_repeat(date(2027, 2, 28), 12, 29, date(2027, 3, 1)) == (date(2028, 2, 29), None)


def test_a_task_is_finished_once(tools):
    finish = {"task": book(tools, "L1", repeat_months=3), "action": "finish"}
    codes = at_once(3, lambda _: code_of(tools.call("update_maintenance", finish)))
    assert sorted(codes) == ["conflict", "conflict", "ok"]
    clash = tools.error("update_maintenance", task=book(tools, "L1"), action="move", due_on="2027-02-10")
    assert clash["code"] == "conflict" and "already has" in clash["message"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"task": 99, "action": "finish"}, "not_found"),
        ({"task": 1, "action": "cancel"}, "conflict"),
        ({"task": 3, "action": "start"}, "conflict"),
        ({"task": 2, "action": "move"}, "invalid_input"),
        ({"task": 2, "action": "finish", "due_on": "2026-12-01"}, "invalid_input"),
        ({"task": 2, "action": "move", "due_on": "2026-11-04"}, "invalid_due_date"),
    ],
)
def test_refusals(shared, arguments, code):
    assert shared.error("update_maintenance", **arguments)["code"] == code
