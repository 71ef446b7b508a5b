import json
from datetime import UTC, date, datetime, timedelta

import pytest

from assetpilot.demo.inventory import DemoInventory
from assetpilot.demo.seed import seed_if_empty
from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import TABLES
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools, at_once

COUNTS = {"assets": 506, "people": 60, "locations": 12, "services": 12, "dependencies": 212}


@pytest.fixture(scope="module")
def tools(server_url, demo_template, clock):
    with scratch_database(server_url, demo_template) as url, Database.at(url) as db:
        yield Tools(db, clock)


def names(records):
    return [record["name"] for record in records]


def contents(db):
    return {table: rows(db, f"SELECT * FROM {table} ORDER BY id") for table in TABLES}


def test_counts_and_tags(tools):
    tables = contents(tools.db)
    assert {table: len(tables[table]) for table in COUNTS} == COUNTS
    assert [(asset["id"], asset["tag"]) for asset in tables["assets"]] == [(n, f"AP-{n:05}") for n in range(1, 507)]


def test_what_the_first_data_centre_holds(tools):
    assets = tools.data("search_assets", location="Data-Center-1")["assets"]
    assert {asset["tag"]: asset["name"] for asset in assets[-6:]} == {
        "AP-00501": "Core-Switch-DC1",
        "AP-00502": "DB-Server",
        "AP-00503": "App-Server-01",
        "AP-00504": "App-Server-02",
        "AP-00505": "Backup-NAS",
        "AP-00506": "Rack-PDU-A",
    }


def test_shared_names(tools):
    assert tools.error("get_asset", asset="Reception-Printer")["details"]["total"] == 2
    assert value(tools.db, "SELECT count(DISTINCT name) FROM assets") == 505
    for part, people in {"Shannon": ["Shannon Kuhn", "Shannon Reyes"], "Kuhn": ["Shannon Kuhn", "Peter Kuhn"]}.items():
        assert names(tools.error("search_assets", custodian=part)["details"]["candidates"]) == people


def test_failures_spread_and_redundant_pairs_hold(tools):
    database = tools.data("impact_analysis", node="DB-Server")
    assert [(each["name"], each["depth"]) for each in database["services"]] == [
        ("Billing API", 1),
        ("Payroll", 1),
        ("Customer Portal", 2),
        ("CRM", 1),
        ("Helpdesk", 2),
        ("Data Warehouse", 2),
    ]
    mail = tools.data("impact_analysis", node="Email Gateway")
    assert (names(mail["services"]), names(mail["degraded"])) == (["CRM", "Helpdesk"], ["Monitoring"])
    one_of_two = tools.data("impact_analysis", node="App-Server-01")
    assert (one_of_two["services"], names(one_of_two["degraded"])) == ([], ["Billing API", "Payroll"])


def test_hosts_and_racks_show_what_planning_is_for(tools):
    rack = tools.data("impact_analysis", node="location:DC2-Rack-A")
    assert (names(rack["services"]), names(rack["degraded"])) == (["Customer Portal"], ["Data Warehouse"])
    plan = tools.data("plan_maintenance", where=[{"field": "name", "op": "contains", "value": "Host-"}])
    assert (len(plan["waves"]), plan["fewest"], names(plan["unavoidable"])) == (3, True, ["Internal Wiki"])
    shared = tools.data("report_resilience")["shared"]["items"]
    cache = next(each["shares"]["items"] for each in shared if each["group"] == "session caches")
    assert names(cache)[:2] == ["Rack-PDU-D", "DC2-Rack-A"]


def test_everything_that_the_replays_name(demo, clock):
    tools = Tools(demo, clock)
    overdue = tools.tags(category="laptops", overdue=True, limit=50)
    assert "AP-00014" in overdue
    assert "AP-00016" not in overdue
    assert tools.data("checkin_asset", asset="AP-00014")["days_late"] == 9

    expired = tools.tags(location="Data-Center-1", warranty="expired")
    booked = tools.data("schedule_maintenance", assets=expired, kind="inspection", due_on="2026-11-12")
    assert names(each["asset"] for each in booked["scheduled"]) == [
        "UPS-DC1-A",
        "Core-Switch-DC1",
        "Backup-NAS",
        "Rack-PDU-A",
    ]

    spare = tools.tags(query="MacBook Pro", status="available")[0]
    loan = tools.data("checkout_asset", asset=spare, person="Shannon Kuhn", due_on="2026-11-19")
    assert loan["asset"]["custodian"]["email"] == "shannon.kuhn@example.com"
    refused = tools.error("checkout_asset", asset="AP-00016", person="Marguerite Little", due_on="2026-11-19")
    assert (refused["code"], refused["details"]["holder"]["name"]) == ("already_checked_out", "Isabel Costa")


def test_its_history_is_believable(tools):
    impossible = """SELECT tag FROM assets a LEFT JOIN checkouts ON asset_id = a.id
                    WHERE purchased_on > least(out_at, '2026-11-05') OR warranty_until < purchased_on
                       OR greatest(out_at, in_at) > '2026-11-05'
                       OR due_on - CAST(out_at AS date) NOT BETWEEN 1 AND 180"""
    assert rows(tools.db, impossible) == []
    assert value(tools.db, "SELECT count(serial) - count(DISTINCT serial) FROM assets") == 0


def test_its_finished_tasks_have_their_days(tools):
    tasks = tools.data("list_maintenance", status="done")["tasks"]
    assert len(tasks) == 2
    assert all(task["completed_on"] == task["due_on"] for task in tasks)


def test_on_another_day_only_the_dates_move():
    now, shift = datetime(2026, 11, 5, 10, tzinfo=UTC), timedelta(481)
    first, later = (DemoInventory(moment, moment.date()).tables for moment in (now, now + shift))
    assert later == {
        table: [{key: cell + shift if isinstance(cell, date) else cell for key, cell in row.items()} for row in records]
        for table, records in first.items()
    }


def test_seed_refuses_data_and_with_force_gives_the_same_demo_again(empty, empty_url, tools, cli):
    execute(empty, "INSERT INTO people (name) VALUES ('Real Person')")

    refused = cli("db", "seed", url=empty_url)
    assert refused.returncode == 1
    assert "--force" in refused.stderr
    assert names(contents(empty)["people"]) == ["Real Person"]

    forced = cli("db", "seed", "--force", "--json", url=empty_url)
    assert json.loads(forced.stdout).items() >= COUNTS.items()
    assert contents(empty) == contents(tools.db)
    replaced = "SELECT before->>'name' FROM audit_trail WHERE operation = 'seed' AND after IS NULL"
    assert value(empty, replaced) == "Real Person"


def test_of_parallel_first_starts_one_seeds(empty, clock):
    assert sorted(at_once(3, lambda _: seed_if_empty(empty, clock, local_caller("cli")))) == [False, False, True]
    assert value(empty, "SELECT count(*) FROM assets") == 506
