"""The clock moves through a start date and a leaving date. It begins on 2026-11-05."""

from datetime import UTC, date, datetime

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.undo import undo_changes
from assetpilot.operations import dates
from assetpilot.operations.installation import Installation
from assetpilot.operations.worker import Worker
from assetpilot.store.access.grants import apply_grants
from assetpilot.store.access.people import tied_by_email
from assetpilot.store.database import Database
from assetpilot.store.jobs import queue
from assetpilot.store.url import connector
from tests.conftest import NOW
from tests.importing.files import load
from tests.support.asking import inventory
from tests.support.employees import caller_for
from tests.support.sql import execute, rows, value
from tests.tools.calls import OPERATOR, Tools, at_once

COMPANY = """
INSERT INTO people (name, email, manager_id) VALUES
    ('Mia', 'mia@x.test', NULL), ('Omar', 'omar@x.test', 1), ('Vera', 'vera@x.test', 1), ('Noa', 'noa@x.test', 1);
UPDATE people SET starts_on = '2026-12-03' WHERE name = 'Noa';
INSERT INTO assets (tag, name, category, model, status, custodian_id, purchased_on) VALUES
    ('L1', 'L1', 'Laptop', 'T14', 'checked_out', 2, NULL), ('P1', 'P1', 'Phone', 'Pixel', 'checked_out', 2, NULL),
    ('L2', 'L2', 'Laptop', 'T14', 'checked_out', 3, NULL), ('S1', 'S1', 'Server', NULL, 'in_use', 3, NULL),
    ('L3', 'L3', 'Laptop', 'T14', 'available', NULL, '2025-01-01'),
    ('L4', 'L4', 'Laptop', 'Air', 'available', NULL, '2026-01-01'),
    ('P2', 'P2', 'Phone', 'iPhone', 'available', NULL, NULL);
INSERT INTO checkouts (asset_id, person_id, out_at) VALUES
    (1, 2, '2026-01-05'), (2, 2, '2026-01-05'), (3, 3, '2026-01-05');
INSERT INTO services (name, owner_id) VALUES ('Payroll', 3);
INSERT INTO licences (name, seats) VALUES ('Figma', 3);
INSERT INTO licence_seats (licence_id, person_id) VALUES (1, 2), (1, 3);
INSERT INTO stock (name, quantity) VALUES ('Mouse', 1);
INSERT INTO channels (name, type, address, events, created_by) VALUES
    ('it', 'slack', '#it', '{person.joined,person.left,person.plan_failed}', 'ada'),
    ('each', 'slack', 'borrower', '{person.joined,person.left}', 'ada');
"""
LEAVES = {"person": "Vera", "successor": "Omar", "on": "2026-11-20"}
LAST_DAY, FIRST_DAY = "2026-11-20T00:00:30Z", "2026-12-03T00:00:30Z"


class Company:
    def __init__(self, db, make_agent):
        self.db, self._make_agent = db, make_agent

    def at(self, now, db=None, **settings):
        return Installation.around(self._make_agent(db or self.db, assetpilot_now=now, **settings))

    def tools(self, now=NOW):
        return Tools(self.db, self.at(now).clock)

    def tick(self, now, db=None, **settings):
        """Does the jobs of dates, and leaves their notices in the outbox."""
        worker = Worker(self.at(now, db, **settings))
        worker.book()
        for job in rows(self.db, "SELECT id FROM queue WHERE type = 'dates' AND finished_at IS NULL ORDER BY position"):
            worker.runner.run(job["id"])
        return dict(worker.runner.outcomes)

    def edit(self, person, now=NOW, **values):
        return self.tools(now).data("update_records", kind="people", records=[person], values=values)

    def person(self, name, now=NOW):
        return self.tools(now).data("get_person", person=name)

    def holds(self, name):
        return [asset["tag"] for asset in self.person(name)["assets"]["items"]]

    def notices(self, event):
        """By reader."""
        sql = "SELECT payload -> 'data' AS data FROM queue WHERE payload ->> 'type' = :event ORDER BY position"
        sent = [row["data"] for row in rows(self.db, sql, event=event)]
        by_reader = {each.get("person", {}).get("name", "IT"): [each["summary"], *each["details"]] for each in sent}
        assert len(by_reader) == len(sent)
        return by_reader

    def done_overnight(self):
        return rows(self.db, "SELECT id, actor, operation FROM change_sets WHERE face = 'schedule' ORDER BY position")

    def undo(self, change_id, now=NOW):
        undo_changes(self.db, [change_id], OPERATOR, self.at(now).clock)


@pytest.fixture
def company(empty, make_agent):
    execute(empty, COMPANY)
    return Company(empty, make_agent)


def tags(listed):
    return [each["tag"] for each in listed]


def test_a_kit_is_held_and_then_lent_on_the_first_day(company):
    tools = company.tools()
    kit = tools.data("equip_person", person="Noa", like="Omar", stock=["Mouse"])
    assert (tags(kit["assets"]), kit["seats"], kit["held_until"]) == (["L3", "P2"], 1, "2026-12-03")
    assert kit["assets"][0]["held_for"] == "Noa" and 'No "Pixel"' in kit["warnings"][0]
    assert "Nothing was changed" in tools.data("equip_person", person="Noa", like="Omar")["warnings"][0]

    days = {"starts_on": "2027-01-04", "ends_on": "2027-01-05"}
    for tool, given in (
        ("checkout_asset", {"asset": "L3", "due_on": "2026-11-09"}),
        ("equip_person", {"any_of": ["Phone"], "permanent": True}),
        ("equip_person", {"assets": ["L3"], "permanent": True, "on": "2026-11-09"}),
        ("equip_person", {"licences": ["Figma"]}),
        ("equip_person", {"stock": ["Mouse"]}),
    ):
        assert tools.error(tool, person="Mia", **given)["code"] == "not_available"
    reserving = tools.error("create_records", kind="reservations", records=[{"asset": "L3", "person": "Mia", **days}])
    assert "held for Noa" in reserving["message"]

    assert company.tick("2026-12-02T23:59:00Z") == {}
    assert (company.person("Noa")["status"], company.holds("Noa")) == ("joining", [])
    assert (company.tick(FIRST_DAY), company.tick(FIRST_DAY)) == ({"succeeded": 1}, {})
    noa = company.person("Noa", FIRST_DAY)
    assert (noa["status"], company.holds("Noa"), noa["licences"]["items"]) == ("active", ["L3", "P2"], ["Figma"])
    assert [(each["actor"], each["operation"]) for each in company.done_overnight()] == [("Olga", "equip_person")]
    told = company.notices("person.joined")
    assert told.keys() == {"Noa", "Mia", "IT"} and told["Mia"][1:] == ["L3", "P2", "A seat of Figma", "Mouse"]


def test_a_kit_moves_with_the_first_day_and_is_called_off_with_it(company):
    company.tools().data("equip_person", person="Noa", assets=["L3"], permanent=True)
    company.tools().data("equip_person", person="Noa", assets=["P2"], due_on="2027-05-20", on="2026-11-30")
    assert "1 plan moved" in company.edit("Noa", starts_on="2026-12-10")["warnings"][0]
    company.tick(FIRST_DAY)
    assert company.holds("Noa") == ["P2"]
    company.edit("Noa", starts_on=None)
    company.tools().data("checkout_asset", asset="L3", person="Mia", permanent=True)


def test_what_is_given_early_is_not_given_again(company):
    kit = {"person": "Noa", "assets": ["L3", "P2"], "licences": ["Figma"], "stock": ["Mouse"], "permanent": True}
    company.tools().data("equip_person", **kit)
    company.tools().data("checkout_asset", asset="L3", person="Noa", permanent=True)
    company.tools().data("equip_person", **kit | {"assets": ["P2"], "on": "2026-11-05"})
    company.tick(FIRST_DAY)
    assert (company.holds("Noa"), company.notices("person.plan_failed")) == (["L3", "P2"], {})
    assert value(company.db, "SELECT count(*) FROM plans") == 0


def test_what_cannot_be_given_is_told_and_shown_and_holds_up_nothing(company):
    tools = company.tools()
    tools.data("equip_person", person="Noa", like="Omar")
    tools.data("update_records", kind="assets", records=["L3"], values={"status": "lost"})
    check = {"kind": "plans", "check": "Plans that cannot be carried out"}
    assert tools.data("find_records", **check)["total"] == 1
    assert (company.tick(FIRST_DAY), company.tick("2026-12-04T01:00:00Z")) == ({"succeeded": 1}, {})
    assert company.holds("Noa") == ["P2"]
    assert "L3 was not given. L3 has the status lost" in company.notices("person.plan_failed")["IT"][1]
    assert tools.data("find_records", **check)["total"] == 1
    tools.data("remove_records", kind="plans", where=[{"field": "person", "value": "Noa"}])
    assert tools.data("find_records", **check)["total"] == 0


@pytest.mark.parametrize(
    "given",
    [{"on": "2026-11-04"}, {"on": "2028-01-01"}, {"like": "Noa"}, {"due_on": "2026-12-03"}, {"assets": ["L2"]}],
)
def test_a_kit_that_makes_no_sense_holds_nothing(company, given):
    before = inventory(company.db)
    assert (
        company.tools().error("equip_person", **{"person": "Noa", "like": "Omar"} | given)["code"] != "internal_error"
    )
    assert inventory(company.db) == before


def test_a_leaving_changes_nothing_until_its_day(company):
    before = inventory(company.db)
    planned = company.tools().data("offboard_person", **LEAVES)
    assert (planned["retired_on"], planned["planned_for"], planned["told"]) == (None, "2026-11-20", [])
    assert [(each["tag"], each["due_on"]) for each in planned["to_collect"]["items"]] == [("L2", "2026-11-20")]
    assert company.tick("2026-11-19T23:59:00Z") == {}
    assert {table for table, now in inventory(company.db).items() if now != before[table]} == {"people", "plans"}
    assert (company.person("Vera")["status"], company.notices("person.left")) == ("leaving", {})

    assert company.person("Vera", LAST_DAY)["status"] == "left"
    assert (company.tick(LAST_DAY), company.tick(LAST_DAY)) == ({"succeeded": 1}, {})
    vera = company.person("Vera", LAST_DAY)
    assert (vera["retired_on"], "licences" in vera, vera["services"]["total"]) == ("2026-11-20", False, 0)
    assert [(each["tag"], each["due_on"]) for each in vera["assets"]["items"]] == [("L2", "2026-11-20")]
    assert company.holds("Omar") == ["L1", "P1", "S1"]
    assert [(each["actor"], each["operation"]) for each in company.done_overnight()] == [("Olga", "offboard_person")]
    told = company.notices("person.left")
    assert told.keys() == {"Vera", "Mia", "IT"} and {each[1] for each in told.values()} == {"L2, due on 2026-11-20."}
    assert company.tools("2026-11-23T10:00:00Z").data("checkin_asset", asset="L2")["days_late"] == 3


def test_a_leaving_is_moved_and_called_off(company):
    company.tools().data("offboard_person", **LEAVES)
    company.edit("Vera", leaves_on="2026-11-27")
    assert company.tick(LAST_DAY) == {}
    assert company.tools().data("offboard_person", person="Vera", on="2026-11-30")["successor"]["name"] == "Omar"
    assert str(value(company.db, "SELECT planned_on FROM plans")) == "2026-11-30"
    company.edit("Vera", leaves_on=None)
    assert (company.tick(FIRST_DAY), company.person("Vera")["status"]) == ({}, "active")
    assert value(company.db, "SELECT count(*) FROM plans") == 0


@pytest.mark.parametrize(
    ("tool", "given"), [("offboard_person", LEAVES), ("equip_person", {"person": "Noa", "like": "Omar"})]
)
def test_an_undo_calls_it_off_before_the_day_and_after(company, tool, given):
    before = inventory(company.db)
    company.undo(company.tools().call(tool, given)["data"]["change_id"])
    assert inventory(company.db) == before

    company.tools().data(tool, **given)
    company.tick(FIRST_DAY)
    company.undo(company.done_overnight()[0]["id"], FIRST_DAY)
    company.tick(FIRST_DAY)
    assert inventory(company.db) == before


def test_two_workers_act_once_after_downtime(company):
    company.tools().data("offboard_person", **LEAVES)
    company.tools().data("equip_person", person="Noa", like="Omar")
    at_once(2, lambda _: company.tick("2027-01-15T09:00:00Z"))
    company.tick("2027-01-15T09:00:00Z")
    assert sorted(each["operation"] for each in company.done_overnight()) == ["equip_person", "offboard_person"]
    assert company.person("Vera")["retired_on"] == "2026-11-20"
    assert company.notices("person.left")["IT"][0] == "Vera's last day was 2026-11-20. 1 asset is to be collected."


def test_somebody_leaves_even_if_their_successor_has(company):
    company.tools().data("offboard_person", **LEAVES)
    company.tools().data("offboard_person", person="Omar", returned=["L1", "P1"])
    company.tick(LAST_DAY)
    vera = company.person("Vera")
    assert (vera["retired_on"], vera["services"]["total"]) == ("2026-11-20", 1)
    assert company.notices("person.plan_failed")["IT"][1:] == [
        "Omar was to take over, and has left.",
        "Nobody has taken over Payroll and S1. Offboard them again with a successor.",
    ]
    mended = company.tools(LAST_DAY).data("offboard_person", person="Vera", successor="Mia")
    assert (mended["services_handed_over"]["total"], mended["told"]) == (1, [])


def test_offboarding_records_only_the_returns_that_are_named(company):
    tools = company.tools()
    assert tools.error("offboard_person", person="Omar", returned=["L2"])["code"] == "invalid_input"
    done = tools.data("offboard_person", person="Omar", returned=["P1", "L4"])
    assert (tags(done["checked_in"]["items"]), tags(done["to_collect"]["items"])) == (["P1"], ["L1"])
    assert done["told"] == ["person", "manager", "it"] and "L4" in done["warnings"][0]
    assert tools.error("offboard_person", person="Omar", on="2026-11-20")["code"] == "conflict"


@pytest.mark.parametrize("way", ["leaves_on", "retired_on", "file", "earlier release"])
def test_a_last_day_takes_effect_whichever_way_it_came(company, way):
    if way == "file":
        load(company.db, "Name,Work Email,Status,Termination Date\nOmar,omar@x.test,Active,2026-11-20\n")
    elif way == "earlier release":
        execute(company.db, "UPDATE people SET retired_on = '2026-11-20' WHERE name = 'Omar'")
    else:
        company.edit("Omar", **{way: "2026-11-20"})
    asker = value(company.db, "SELECT actor FROM change_sets ORDER BY position DESC LIMIT 1")
    company.tick(NOW)
    omar = company.person("Omar")
    assert (omar["retired_on"], omar["leaves_on"], omar["status"]) == (None, "2026-11-20", "leaving")
    company.tools().data("checkout_asset", asset="L4", person="Omar", permanent=True)
    company.tick(LAST_DAY)
    assert (company.person("Omar")["retired_on"], company.done_overnight()[0]["actor"]) == ("2026-11-20", asker)

    company.edit("Omar", LAST_DAY, retired_on=None)
    assert (company.tick(FIRST_DAY), company.person("Omar", FIRST_DAY)["status"]) == ({}, "active")


def test_an_employee_does_not_learn_of_their_last_day_and_loses_access_on_it(company):
    company.tools().data("offboard_person", **LEAVES)
    vera = caller_for(company.db, "Vera")
    own = company.tools().call("get_person", {}, vera)["data"]
    assert own["name"] == "Vera" and "2026-11-20" not in str(own) and not {"status", "related"} & own.keys()
    with company.db.snapshot() as tx:
        assert tied_by_email(tx, vera, "vera@x.test", date(2026, 11, 19)).person_id == vera.person_id
        with pytest.raises(AssetPilotError, match="no present employee"):
            tied_by_email(tx, vera, "vera@x.test", date(2026, 11, 20))


def test_a_new_date_wakes_the_worker_which_books_midnight_in_its_zone(company):
    with company.db.transaction() as tx:
        tx.execute("UPDATE people SET leaves_on = '2026-11-20' WHERE name = 'Omar'")
        assert queue.has_new_work(tx)
    zone = {"assetpilot_timezone": "Asia/Tokyo"}
    assert Worker(company.at(NOW, **zone)).next_due() == datetime(2026, 11, 19, 15, tzinfo=UTC)
    assert company.tick("2026-11-19T14:59:00Z", **zone) == {}
    assert company.tick("2026-11-19T15:00:00Z", **zone) == {"succeeded": 1}


def test_a_job_that_fails_is_told_and_not_booked_again(company, monkeypatch):
    company.edit("Omar", leaves_on="2026-11-20")
    monkeypatch.setattr(dates, "leave_as_planned", None)
    assert (company.tick(LAST_DAY), company.tick(FIRST_DAY)) == ({"failed": 1}, {})
    assert company.notices("person.plan_failed")["IT"][0] == "What is due for Omar on 2026-11-20 was not done."
    late = company.tools(FIRST_DAY).data("find_records", kind="people", check="Leavers who are not offboarded")
    assert late["total"] == 1


def test_the_deployed_workers_role_may_do_it_all(company, empty_url):
    company.tools().data("offboard_person", **LEAVES)
    company.tools().data("equip_person", person="Noa", like="Omar", stock=["Mouse"])
    with company.db.transaction() as tx:
        apply_grants(tx)

    def as_worker():
        connection = connector(empty_url)()
        connection.run("SET SESSION AUTHORIZATION assetpilot_worker")
        return connection

    with Database(as_worker, 5) as db:
        assert value(db, "SELECT CAST(current_user AS text)") == "assetpilot_worker"
        assert company.tick(FIRST_DAY, db) == {"succeeded": 2}
    assert (company.holds("Noa"), company.person("Vera")["retired_on"]) == (["L3", "P2"], "2026-11-20")
    assert (len(company.notices("person.left")), company.notices("person.plan_failed")) == (3, {})


def test_after_downtime_a_successor_who_left_later_passes_everything_on(company):
    company.tools().data("offboard_person", **LEAVES)
    company.tools().data("offboard_person", person="Omar", successor="Mia", on="2026-11-25")
    company.tick(FIRST_DAY)
    assert (company.holds("Mia"), company.notices("person.plan_failed")) == (["S1"], {})


def test_what_is_held_is_not_counted_as_free(company):
    tools = company.tools()
    tools.data("equip_person", person="Noa", licences=["Figma"], stock=["Mouse"])

    def seats():
        (figma,) = tools.data("find_records", kind="licences", fields=["seats_free", "seats_held"])["records"]
        return figma["seats_free"], figma["seats_held"]

    assert seats() == (0, 1)
    tools.data("update_records", kind="licences", records=["Figma"], values={"seats": 2})
    assert seats() == (0, 1)
    wish = tools.data("create_request", person="Mia", type="equipment", item="mouse")
    assert 'No "mouse" is free' in tools.error("answer_request", request=wish["id"], action="fulfil")["message"]
