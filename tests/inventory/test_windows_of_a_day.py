"""Several windows of one asset on one day, and when a window is overdue. It is 11:00 on 5 November in Oslo."""

import pytest

from assetpilot.domain.kinds import REMINDERS
from assetpilot.inventory.finding import Lookup
from tests.notifying.conftest import Office
from tests.support.sql import execute


@pytest.fixture
def office(make_agent, empty):
    execute(empty, "INSERT INTO assets (tag, name) VALUES ('S-1', 'S-1'), ('S-2', 'S-2')")
    return Office(lambda **settings: make_agent(empty, assetpilot_timezone="Europe/Oslo", **settings))


def book(office, starts_at=None, ends_at=None, asset="S-1"):
    times = {"starts_at": starts_at, "ends_at": ends_at}
    return office.call("schedule_maintenance", assets=[asset], kind="repair", due_on="2026-11-06", **times)["data"]


def test_only_the_same_work_at_the_same_times_is_a_repeat(office):
    booked = [book(office, "09:00", "10:00"), book(office, "22:00", "02:00"), book(office)]

    assert [len(each["scheduled"]) for each in booked] == [1, 1, 1]
    assert ["overlaps another task" in str(each.get("warnings")) for each in booked] == [False, False, True]
    for repeat in (book(office, "22:00", "02:00"), book(office)):
        assert [each["reason"] for each in repeat["skipped"]] == ["already_scheduled"]


def test_a_window_moves_beside_another_but_not_onto_it(office):
    book(office, "09:00", "10:00")
    task = book(office, "12:00", "13:00")["scheduled"][0]["task_id"]

    def move(**to):
        return office.call("update_maintenance", task=task, action="move", **to)

    assert "on 2026-11-06 from 09:00 to 10:00" in move(starts_at="09:00", ends_at="10:00")["error"]["message"]
    assert move(due_on="2026-11-07", starts_at="09:00", ends_at="10:00")["ok"]
    assert move(due_on="2026-11-06", starts_at="15:00", ends_at="16:00")["ok"]


def test_a_merge_keeps_the_windows_that_differ(office):
    book(office, "09:00", "10:00")
    book(office, "09:00", "10:00", "S-2")
    book(office, "12:00", "13:00", "S-2")

    assert office.call("merge_records", kind="assets", keep="S-1", drop="S-2")["ok"]
    assert [task["starts_at"][11:16] for task in office.call("list_maintenance")["data"]["tasks"]] == ["09:00", "12:00"]


@pytest.mark.parametrize(
    ("now", "days_overdue", "reminder"),
    [
        ("2026-11-07T01:59:00+01:00", None, "is booked from 2026-11-06 to 2026-11-07"),
        ("2026-11-07T02:00:00+01:00", 0, "was due to end earlier today"),
        ("2026-11-08T00:30:00+01:00", 1, "was due on 2026-11-07, 1 day ago"),
    ],
)
def test_a_window_is_overdue_from_its_end(office, empty, now, days_overdue, reminder):
    book(office, "22:00", "02:00")
    is_overdue = days_overdue is not None

    (task,) = office.call("list_maintenance", now, overdue=is_overdue)["data"]["tasks"]
    assert (task.get("overdue", False), task["days_overdue"]) == (is_overdue, days_overdue or 0)
    assert office.call("summarize_fleet", now)["data"]["maintenance"]["overdue"] == is_overdue
    failing = [each["title"] for each in office.request("GET", "/attention", now=now) if each["total"]]
    assert failing == ["Overdue maintenance" if is_overdue else "Maintenance in the next 7 days"]
    (entry,) = office.request("GET", "/calendar", {"first": "2026-11-01", "last": "2026-11-30"}, now=now)["entries"]
    assert entry["overdue"] == is_overdue
    _, due = REMINDERS["maintenance.due"]
    with empty.snapshot() as tx:
        (item,) = Lookup(tx, "maintenance", office.at(now).clock).rows(due.shape)
    assert reminder in due.line(item)
