"""Nothing that an employee or a manager is told is false, lost, or meant for somebody else."""

from dataclasses import replace
from functools import partial

import pytest

from assetpilot.slack.messages import about_notice
from testkit.receivers import Mailbox
from tests.employees.requesting import Office
from tests.importing.files import load
from tests.notifying.conftest import Office as Server
from tests.support.sql import execute, rows


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


def messages(office):
    sent = [row["payload"]["data"] for row in rows(office.db, "SELECT payload FROM queue ORDER BY position")]
    return {each.get("person", {"name": "IT"})["name"]: each for each in sent}


def test_a_new_approver_gets_the_request_with_its_buttons(office):
    office.ask("Ann", reason="Mine is slow")
    office.answer("Meg", office.ask("Ann", "phone"), "approve")
    office.add_channels()
    office.data("update_records", kind="people", records=["Ann"], values={"manager": "Cy"})
    assert messages(office)["Cy"]["details"][0] == "Reason: Mine is slow"
    passed, buttons = "request.passed", ["Approve", "Deny"]
    assert office.notices() == [("Ann", passed, []), ("Cy", passed, buttons), ("IT", passed, [])]
    office.data("offboard_person", person="Cy", successor="Bob")
    assert office.notices() == [("Ann", passed, []), ("Bob", passed, buttons), ("IT", passed, [])]
    office.data("offboard_person", person="Bob")
    assert office.notices() == [("Ann", passed, []), ("IT", passed, buttons)]


def test_a_coming_last_day_shows_nowhere(office):
    request = office.ask("Ann")
    office.add_channels()
    office.data("offboard_person", person="Meg", on="2027-01-29", successor="Cy")
    assert (office.notices(), office.stored(request)["approver"]) == ([], "Meg")
    for who in ("Meg", "Cy"):
        assert office.use(who, "find_records", kind="plans")["total"] == 0
        assert "2027-01-29" not in str(office.use(who, "get_person"))


def test_people_are_named_as_people_and_not_as_their_tokens(office):
    request = office.ask(replace(office.caller("Ann"), name="token-7"))
    office.add_channels()
    office.answer(replace(office.caller("Meg"), name="token-8"), request, "approve")
    assert messages(office)["Ann"]["summary"] == 'Meg approved your request 1 for "laptop". It waits for IT.'
    assert messages(office)["IT"]["summary"] == 'Meg approved request 1 of Ann for "laptop".'
    assert {"requested_by": "Ann", "answered_by": "Meg"}.items() <= office.stored(request).items()


def test_the_box_beside_fulfil_asks_what_to_give(office):
    office.add_channels()
    office.answer("Meg", office.ask("Ann"), "approve")
    box = about_notice("Approved", [], messages(office)["IT"]["buttons"]).blocks[-2]
    assert box["label"]["text"].startswith("What to give")


def test_a_second_reason_is_added_to_a_report_and_not_to_a_wish(office):
    report = office.use("Ann", "create_request", type="repair", asset="L1", reason="It is slow")
    wish = office.ask("Ann", reason="For travel")
    office.add_channels()
    for _ in range(2):
        office.use("Ann", "create_request", type="repair", asset="L1", reason="Now it smokes")
    assert "The new reason was not kept" in office.ask("Ann", reason="For games")["summary"]
    assert [office.stored(each)["reason"] for each in (report, wish)] == ["It is slow\nNow it smokes", "For travel"]
    assert office.notices() == [("IT", "request.amended", [])]


def test_a_manager_is_not_told_that_a_reports_device_is_on_time(office):
    execute(office.db, "UPDATE checkouts SET out_at = '2020-01-01', due_on = '2020-02-01'")
    office.use("Ann", "create_request", type="repair", asset="L1")
    asked = {"kind": "requests", "fields": ["asset.overdue", "asset.days_overdue"]}
    (to_ann,), (to_meg,) = (office.use(who, "find_records", **asked)["records"] for who in ("Ann", "Meg"))
    assert to_ann["asset.overdue"] is True
    assert (to_meg["asset.overdue"], to_meg["asset.days_overdue"]) == (None, None)


def test_what_is_hidden_is_not_said_not_to_exist(office):
    assert office.use("Meg", "get_person", person="Bob")["message"].startswith("No person that you can see matches")
    page = office.use("Ann", "find_records", kind="assets", limit=1)
    assert page["more"] == "There are 2 in all, and this page has only 1. Pass next_cursor as cursor."


def test_they_confirm_in_their_own_words(office):
    assert office.use("Ann", "confirm_holding", asset="my laptop", answer="have")["assets"] == ["L1"]


def test_a_lost_device_is_said_to_be_lost(office):
    office.data("update_records", kind="assets", records=["L1"], values={"status": "lost"})
    error = office.use("Ann", "create_request", type="lost", asset="L1")
    assert error["message"].startswith("On record as lost already: ThinkPad T14 (L1).")


def test_installed_equipment_can_be_given_back(office):
    server = {"tag": "DB1", "name": "Database", "category": "Server", "status": "in_use", "custodian": "Ann"}
    office.data("create_records", kind="assets", records=[server])
    office.answer("IT", office.use("Ann", "create_request", type="return", asset="DB1"), "fulfil")
    asset = office.data("get_asset", asset="DB1")
    assert (asset["status"], asset["custodian"]) == ("in_use", None)


def test_a_joiner_sees_their_held_kit_and_it_is_reminded_of_it(office):
    office.data("update_records", kind="people", records=["Cy"], values={"starts_on": "2027-01-04"})
    office.data("equip_person", person="Cy", assets=["L2"], permanent=True)
    (plan,) = office.use("Cy", "find_records", kind="plans")["records"]
    assert (plan["asset"], plan["planned_on"]) == ("L2", "2027-01-04")
    assert "2027-01-04" in str(office.use("Cy", "get_person")["related"])
    assert office.use("Ann", "find_records", kind="plans")["total"] == 0
    fulfilled = office.answer("IT", office.ask("Cy"), "fulfil")
    assert fulfilled["warnings"] == ["This is given today. Cy also gets L2 on 2027-01-04."]


def test_a_manager_from_an_hr_export_is_told_by_email(office, make_agent):
    office.ask("Cy", reason="Mine is slow")
    with Mailbox() as mailbox:
        server = Server(partial(make_agent, office.db))
        server.settings = {"smtp_url": mailbox.url, "mail_from": "it@example.com"}
        server.channel("email", "borrower", "request.*")
        load(office.db, "Name,Email,Manager\nCy,cy@example.com,Meg\n")
        server.tick()
    mails = {to: mail for (to,), mail in mailbox.mails}
    assert mails["meg@example.com"]["Subject"] == 'Cy asks for "laptop".'
    assert "It waits for Meg to approve it." in mails["cy@example.com"].get_content()
