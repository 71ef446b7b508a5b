"""When reminders and scheduled prompts go out."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from assetpilot.domain.cron import next_time
from assetpilot.domain.errors import AssetPilotError
from testkit.stub_model import call, results_in, turn
from tests.support.asking import LOAN, writes
from tests.support.sql import execute, value

OSLO = ZoneInfo("Europe/Oslo")
MONDAYS = {"cron": "0 8 * * mon", "prompt": "What is overdue in Oslo?", "channel": "OPS"}


def days_with_events(office, hook, days, hour="10:00:00Z"):
    told = {}
    for day in days:
        hook.events.clear()
        office.tick(f"{day}T{hour}")
        told |= {day: [(each["type"], each["data"].get("total")) for each in hook.events]} if hook.events else {}
    return told


def test_a_reminder_comes_once_and_again_after_the_interval(office, hook, few_loans):
    office.channel("webhook", hook.url, "checkout.*")
    assert days_with_events(office, hook, [f"2026-11-{day:02}" for day in range(5, 20)]) == {
        "2026-11-08": [("checkout.due", 2)],
        "2026-11-11": [("checkout.overdue", 2)],
        "2026-11-18": [("checkout.overdue", 2)],
    }


def test_a_borrower_gets_one_message_for_late_and_nearly_due_loans(office, demo, mailbox, few_loans):
    office.settings = {"smtp_url": mailbox.url, "mail_from": "it@example.test"}
    office.channel("email", "borrower")
    office.call("checkout_asset", **LOAN | {"due_on": "2026-11-13"})
    office.tick("2026-11-12T10:00:00Z")
    assert [mail["Subject"] for _, mail in mailbox.mails] == ["Shannon Kuhn: 2 loans are overdue, and 1 more due soon"]


def test_days_follow_the_time_zone_across_a_change_of_the_clocks(office, demo, hook, few_loans):
    office.settings = {"assetpilot_timezone": OSLO}
    execute(demo, "UPDATE checkouts SET due_on = '2027-03-27' WHERE due_on IS NOT NULL")
    office.channel("webhook", hook.url, "checkout.overdue", "digest")
    # In Oslo 8:00 is 07:00Z on the 27th, and 06:00Z from the 28th on.
    seen = []
    for now in ("27T07:00", "27T22:59", "27T23:30", "28T05:59", "28T06:00", "28T21:59", "29T05:59", "29T06:00"):
        office.tick(f"2027-03-{now}:00Z")
        seen += [(now, each["type"]) for each in hook.events[len(seen) :]]
    assert seen == [
        ("27T07:00", "digest"),
        ("28T06:00", "checkout.overdue"),
        ("28T06:00", "digest"),
        ("29T06:00", "digest"),
    ]


def test_a_daily_tick_before_the_hour_still_reminds(office, hook, few_loans):
    office.channel("webhook", hook.url, "checkout.overdue")
    days = [f"2026-11-{day:02}" for day in range(9, 13)]
    assert list(days_with_events(office, hook, days, "06:00:00Z")) == ["2026-11-11"]


def test_the_other_reminders_agree_with_the_search_and_two_workers_send_them_once(office, demo, hook, slack):
    office.settings = slack.settings
    execute(demo, "UPDATE licences SET expires_on = '2026-12-05' WHERE id = 1")
    office.channel("webhook", hook.url, "maintenance.due", "warranty.*", "licence.*", "stock.low", "digest")
    office.channel("slack", "#it", "*", name="all")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: office.tick(), range(2)))

    def total(kind, *conditions):
        where = [dict(zip(("field", "op", "value"), each, strict=True)) for each in conditions]
        return office.call("find_records", kind=kind, where=where)["data"]["total"]

    def soon(field):
        return (field, "ge", "2026-11-05"), (field, "le", "2026-12-05")

    expected = {
        "maintenance.due": total(
            "maintenance", ("status", "in", ["scheduled", "in_progress"]), ("due_on", "le", "2026-11-12")
        ),
        "warranty.expiring": total(
            "assets", *soon("warranty_until"), ("status", "ne", "retired"), ("status", "ne", "lost")
        ),
        "licence.expiring": total("licences", *soon("expires_on")),
        "stock.low": total("stock", ("low", "eq", True)),
    }
    *reminders, digest = hook.events
    assert [(each["type"], each["data"]["total"]) for each in reminders] == list(expected.items())
    assert digest["data"]["attention"].items() >= expected.items()
    assert len(slack.shown()) == len(set(slack.shown())) >= 6 and "Not covered: " in slack.shown("digest")[0]


@pytest.mark.parametrize(
    ("cron", "after", "times"),
    [
        ("30 2 * * *", "2027-03-27T12:00", ["2027-03-28T01:30", "2027-03-29T00:30"]),
        ("30 2 * * *", "2026-10-24T12:00", ["2026-10-25T00:30", "2026-10-26T01:30"]),
        ("0 8 * * mon", "2026-10-19T06:00", ["2026-10-26T07:00", "2026-11-02T07:00"]),
    ],
)
def test_cron_keeps_to_the_wall_clock(cron, after, times):
    first = next_time(cron, datetime.fromisoformat(after).replace(tzinfo=UTC), OSLO)
    assert [f"{each:%Y-%m-%dT%H:%M}" for each in (first, next_time(cron, first, OSLO))] == times


def test_a_scheduled_prompt_runs_read_only_and_once_for_missed_times(office, demo, hook, stub):
    office.channel("webhook", hook.url)
    added = office.call("create_records", kind="schedules", records=[MONDAYS])["data"]
    assert added["warnings"] == ["It next runs on Monday 2026-11-09 at 08:00 UTC."]
    stub.turns(turn(call("checkout_asset", LOAN)), turn("Two laptops: ZZ-901."))
    assert office.tick("2026-11-09T07:59:00Z") == {}
    office.tick("2026-11-24T09:00:00Z")

    (event,) = hook.events
    assert (event["type"], event["data"]["answer"], writes(demo)) == (
        "schedule.answered",
        "Two laptops: ZZ-901.",
        ["create_records"],
    )
    assert event["data"]["unsupported"] == ["ZZ-901"]
    assert results_in(stub.requests[1])[0]["error"]["code"] == "forbidden"
    assert [job["due_at"] for job in office.jobs(status="waiting")] == ["2026-11-30T08:00:00Z"]
    with pytest.raises(AssetPilotError, match="still has 1 schedule"):
        office.request("DELETE", "/channels/ops")


def test_a_time_is_not_lost_if_the_worker_died_before_booking_it(office, demo, hook, stub):
    office.channel("webhook", hook.url)
    office.call("create_records", kind="schedules", records=[MONDAYS])
    stub.turns(turn("None."))
    office.tick("2026-11-09T09:00:00Z")
    execute(demo, "DELETE FROM queue WHERE status = 'waiting'")
    office.tick("2026-11-24T09:00:00Z")

    assert [event["type"] for event in hook.events] == ["schedule.answered"] * 2
    assert [job["due_at"] for job in office.jobs(status="waiting")] == ["2026-11-30T08:00:00Z"]


def test_a_schedule_can_be_skipped_once_changed_and_removed(office, hook):
    def booked():
        office.tick()
        return [job["due_at"] for job in office.jobs(status="waiting")]

    office.channel("webhook", hook.url)
    (made,) = office.call("create_records", kind="schedules", records=[MONDAYS])["data"]["created"]["items"]
    assert booked() == ["2026-11-09T08:00:00Z"]
    office.request("POST", f"/jobs/{office.jobs()[0]['id']}/cancel")
    assert booked() == ["2026-11-16T08:00:00Z"]
    office.call("update_records", kind="schedules", records=[str(made["id"])], values={"cron": "15 6 1 * *"})
    assert booked() == ["2026-12-01T06:15:00Z"]
    office.call("remove_records", kind="schedules", records=[str(made["id"])])
    assert booked() == []


def test_a_prompt_over_the_cost_cap_tells_its_channel(office, demo, hook, stub):
    office.settings = {"agent_daily_cost_usd": 0}
    office.channel("webhook", hook.url)
    office.call("create_records", kind="schedules", records=[MONDAYS])
    assert office.tick("2026-11-09T08:00:00Z") == {"failed": 1, "succeeded": 1}
    assert "AGENT_DAILY_COST_USD" in hook.events[0]["data"]["error"]["message"] and not stub.requests
    assert value(demo, "SELECT caller_role FROM runs") == "viewer"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"cron": "every monday"}, "five fields"),
        ({"cron": "*/5 * * * *"}, "at most once an hour"),
        ({"cron": "0 8 30 2 *"}, "no time that will come"),
        ({"cron": "0 25 * * *"}, "no time that will come"),
        ({"channel": "people"}, "Choose one of ops."),
    ],
)
def test_a_bad_schedule_is_refused(office, values, words):
    office.channel("slack", "#it")
    office.channel("email", "borrower", name="people")
    assert words in office.call("create_records", kind="schedules", records=[MONDAYS | values])["error"]["message"]
