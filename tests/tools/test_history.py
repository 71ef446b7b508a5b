from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.clock import Clock
from assetpilot.store.audit.trail import declare_change_set
from tests.support.sql import execute
from tests.tools.calls import OPERATOR, Tools


def change(db, at, sql):
    with db.transaction() as tx:
        declare_change_set(tx, OPERATOR, "import", datetime.fromisoformat(at + "Z"))
        tx.execute(sql)


def told(tools, **inquiry):
    return [each["summary"] for each in tools.data("get_history", **inquiry)["changes"]["items"]]


def holders(tools, asset, day):
    found = tools.data("get_history", node=asset, on=day)
    return [each["person"]["name"] for name in ("checkouts", "custodians") for each in found[name]["items"]]


@pytest.fixture
def company(demo, clock):
    return Tools(demo, clock)


def test_a_day_is_that_of_the_inventorys_zone(tools, clock):
    execute(tools.db, "UPDATE checkouts SET out_at = '2026-03-03 23:30Z', in_at = '2026-03-04 23:00Z' WHERE id = 1")
    berlin = Tools(tools.db, Clock(ZoneInfo("Europe/Berlin"), clock.now()))
    days = ("2026-03-03", "2026-03-04", "2026-03-05")
    assert [holders(tools, "L1", day) for day in days] == [["Cy Young"], ["Cy Young"], []]
    assert [holders(berlin, "L1", day) for day in days] == [[], ["Cy Young"], []]
    assert berlin.data("get_history", node="L1")["checkouts"]["items"][0]["out_at"] == "2026-03-04T00:30:00+01:00"


def test_a_loan_with_days_alone_was_out_on_the_day_of_its_return(tools):
    execute(tools.db, "UPDATE checkouts SET out_at = '2026-03-02 00:00Z', in_at = '2026-03-04 00:00Z' WHERE id = 1")

    assert [holders(tools, "L1", day) for day in ("2026-03-04", "2026-03-05")] == [["Cy Young"], []]


def test_custody_without_a_checkout_comes_from_the_trail(company):
    for day, name in (("10", "Grace Adeyemi"), ("20", "Shannon Kuhn")):
        person = f"(SELECT id FROM people WHERE name = '{name}')"
        change(company.db, f"2026-11-{day}T12:00", f"UPDATE assets SET custodian_id = {person} WHERE id = 502")
    assert holders(company, "DB-Server", "2026-11-15") == ["Grace Adeyemi"]
    assert holders(company, "DB-Server", "2026-11-20") == ["Shannon Kuhn", "Grace Adeyemi"]
    assert holders(company, "AP-00014", "2026-11-05") == ["Rafael Muñoz"]


def test_changes_are_told_in_words_and_start_after_the_latest_seed(company, clock):
    assert told(company) == []
    company.data("checkin_asset", asset="AP-00014")
    company.data("checkout_asset", asset="AP-00014", person="Shannon Kuhn", due_on="2026-11-19")
    assert told(company, person="Rafael Muñoz") == [
        "Laptop-014 (AP-00014): status changed from checked out to available; "
        "custodian changed from Rafael Muñoz to none.",
        "Rafael Muñoz returned Laptop-014 (AP-00014).",
    ]
    found = company.data("get_history", node="AP-00014", limit=1)
    (latest,) = found["changes"]["items"]
    assert latest["summary"] == "Laptop-014 (AP-00014) was checked out to Shannon Kuhn, due 2026-11-19."
    assert (latest["actor"], found["changes"]["total"]) == ("Olga", 4) and "offset=1" in found["more"]
    seed_demo(company.db, clock, OPERATOR, force=True)
    assert told(company, node="AP-00014") == []


def test_upstream_is_the_graph_as_it_was_in_the_period(company):
    billing = "(SELECT id FROM services WHERE name = 'Billing API')"
    link = f"INSERT INTO dependencies (source_service_id, target_asset_id) VALUES ({billing}, {{}})"
    change(company.db, "2026-11-06T17:59", "UPDATE assets SET notes = 'early' WHERE id = 502")
    change(company.db, "2026-11-06T19:00", "UPDATE assets SET notes = 'patched' WHERE id IN (14, 16, 501)")
    change(company.db, "2026-11-06T20:00", link.format(14))
    change(company.db, "2026-11-06T21:00", "DELETE FROM dependencies WHERE target = 14")
    change(company.db, "2026-11-07T08:00", link.format(16))
    night = {"node": "Billing API", "since": "2026-11-06T18:00", "until": "2026-11-07T08:00"}
    edits = [f"The dependency of Billing API on Laptop-014 (AP-00014) was {verb}." for verb in ("removed", "added")]
    assert told(company, **night) == edits
    found = told(company, **night, upstream=True)
    assert found[:2] == edits
    assert sorted(found[2:]) == [
        'Core-Switch-DC1 (AP-00501): notes changed from none to "patched".',
        'Laptop-014 (AP-00014): notes changed from none to "patched".',
    ]


def test_tasks_and_extra_columns_are_told(company):
    task = company.data("list_maintenance", asset="Backup-NAS")["tasks"][0]
    company.data("update_maintenance", task=task["id"], action="finish")
    change(company.db, "2026-11-05T11:00", """UPDATE assets SET extra = '{"Rack": "B"}' WHERE name = 'Backup-NAS'""")
    name = f"Backup-NAS ({task['asset']['tag']})"
    assert told(company, node="Backup-NAS", until="2026-11-05") == [
        f"{name}: Rack changed from none to B.",
        f"The inspection of {name} was booked for 2027-11-02, repeating every 12 months.",
        f"The inspection of {name} was finished.",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        {"node": "L1", "person": "cy"},
        {"upstream": True},
        {"on": "9999-12-31"},
        {"on": "2026-03-03", "since": "2026-03-01"},
        {"since": "last night"},
        {"since": "2026-02-30"},
        {"since": "2026-03-03", "until": "2026-03-02"},
    ],
)
def test_bad_input(shared, arguments):
    assert shared.error("get_history", **arguments)["code"] == "invalid_input"
