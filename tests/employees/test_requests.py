"""Who may ask, see and answer, and who hears of it."""

import pytest

from assetpilot.domain.caller import Role
from assetpilot.tools import create_request
from tests.employees.requesting import Office
from tests.support.employees import caller_for
from tests.support.sql import execute
from tests.tools.calls import at_once


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


def test_each_party_hears_of_each_step_from_the_wish_to_the_loan(office):
    office.add_channels()
    request = office.ask("Ann", "a new laptop", reason="Mine is slow")
    assert request["summary"] == 'Filed request 1 of Ann for "a new laptop". It waits for Meg to approve it.'
    assert office.notices() == [("Meg", "request.opened", ["Approve", "Deny"]), ("IT", "request.opened", [])]
    assert "It waits for Meg" in office.answer("IT", request, "fulfil")["message"]

    assert office.answer("Meg", request, "approve", reason="Fine")["told"] == ["Ann", "IT"]
    assert office.notices() == [("Ann", "request.approved", []), ("IT", "request.approved", ["Fulfil"])]

    assert "MacBook Pro (L3) is lent to Ann." in office.answer("IT", request, "fulfil")["summary"]
    assert office.notices() == [(who, "request.fulfilled", []) for who in ("Ann", "Meg", "IT")]
    expected = {"status": "fulfilled", "approver": "Meg", "answer": "Fine", "closed_by": "Olga", "given": "L3"}
    assert expected.items() <= office.stored(request).items()


def test_a_result_says_who_was_not_told(office):
    request = office.ask("Ann")
    assert (request["told"], request["not_told"]) == ([], ["Meg"])
    assert "No message could be sent to Meg" in request["summary"]
    office.add_channels()
    execute(office.db, "UPDATE people SET email = NULL WHERE name = 'Ann'")
    answered = office.answer("Meg", request, "approve")
    assert (answered["told"], answered["not_told"]) == (["IT"], ["Ann"])


def test_an_employee_sees_their_own_and_their_reports_and_only_the_names_of_those(office):
    of_ann, of_cy = office.use("Ann", "create_request", type="repair", asset="laptop"), office.ask("Cy")
    office.data("update_records", kind="requests", records=["1"], values={"notes": "Always breaks things"})
    assert [office.seen_by(who) for who in ("Ann", "Meg", "Bob", "Cy")] == [[1], [1], [], [of_cy["id"]]]
    seen = office.use("Meg", "find_records", kind="requests", fields=["*"])
    assert (seen["records"][0]["id"], seen["records"][0]["person"]) == (of_ann["id"], "Ann")
    assert "breaks things" not in str(seen)
    assert "ann@" not in str(office.use("Meg", "find_records", kind="requests", fields=["person.email"]))


@pytest.mark.parametrize("role", [Role.EMPLOYEE, Role.VIEWER])
def test_a_strangers_request_is_as_one_that_does_not_exist(office, role):
    bob = caller_for(office.db, "Bob", role)
    missing = office.answer(bob, {"id": 1}, "approve")
    request = office.ask("Ann")
    assert [office.answer(bob, request, action) for action in ("approve", "deny", "withdraw")] == [missing] * 3
    assert office.ask(bob, person="Ann") == office.ask(bob, person="Nobody")
    assert office.ask(bob, person="Ann")["code"] == "forbidden"


@pytest.mark.parametrize(
    ("who", "action"), [("Ann", "approve"), ("Ann", "deny"), ("Ann", "fulfil"), ("Meg", "fulfil"), ("Meg", "withdraw")]
)
def test_what_is_not_theirs_to_do_is_refused(office, who, action):
    request = office.ask("Ann")
    assert office.answer(who, request, action)["code"] == "forbidden"
    assert office.stored(request)["status"] == "open"


def test_not_even_an_admin_approves_their_own(office):
    request = office.ask("Ivy")
    assert [office.answer("Ivy", request, action)["code"] for action in ("approve", "fulfil")] == ["forbidden"] * 2
    assert office.answer("IT", request, "approve")["status"] == "approved"
    assert office.answer("Ivy", request, "fulfil")["status"] == "fulfilled"


@pytest.mark.parametrize("manager", [None, "Cy", "Meg"])
def test_it_approves_where_there_is_no_manager_to(office, manager):
    execute(office.db, "UPDATE people SET manager_id = (SELECT id FROM people WHERE name = :n) WHERE id = 2", n=manager)
    execute(office.db, "UPDATE people SET retired_on = '2026-01-01' WHERE name = 'Meg'")
    office.add_channels()
    request = office.ask("Cy")
    assert office.notices() == [("IT", "request.opened", ["Approve", "Deny"])]
    assert office.answer("Ivy", request, "fulfil")["summary"].startswith("Ivy approved and fulfilled request 1")
    assert office.stored(request)["approver"] == "Ivy"


def test_it_may_file_and_approve_in_a_managers_place_and_everyone_can_see_that(office):
    office.add_channels()
    request = office.ask("IT", person="Ann")
    assert request["told"] == ["Ann", "Meg", "IT"]
    answered = office.answer("IT", request, "approve")
    assert answered["summary"].startswith("Olga, in place of Meg, approved")
    assert "Meg" in answered["told"]
    assert {"requested_by": "Olga", "answered_by": "Olga", "approver": None}.items() <= office.stored(request).items()


def test_an_open_request_passes_to_the_present_manager_and_then_to_it(office):
    request = office.ask("Ann")
    office.data("update_records", kind="people", records=["Ann"], values={"manager": "Cy"})
    assert (office.seen_by("Meg"), office.seen_by("Cy")) == ([], [request["id"]])
    assert office.answer("Meg", request, "approve")["code"] == "not_found"
    assert office.stored(request)["approver"] == "Cy"
    office.data("offboard_person", person="Cy")
    assert office.stored(request)["waits_for"] == "IT"


def test_a_report_needs_no_approval(office):
    request = office.use("Ann", "create_request", type="lost", asset="L1")
    assert office.stored(request)["waits_for"] == "IT"
    assert "needs no approval" in office.answer("Meg", request, "approve")["message"]
    assert office.answer("Meg", request, "deny")["code"] == "forbidden"


def test_of_two_answers_at_once_one_wins(office):
    request, callers = office.ask("Ann"), [office.caller("Meg"), office.caller("IT")]
    answers = at_once(2, lambda n: office.answer(callers[n], request, ("approve", "deny")[n]))
    (lost,) = [each for each in answers if "code" in each]
    assert f"has already been {office.stored(request)['status']} by " in lost["message"]


def test_asking_twice_makes_one_request_until_that_is_closed(office):
    ann = office.caller("Ann")
    first, second = at_once(2, lambda n: office.ask(ann, ("Laptop", "a new laptop")[n]))
    assert (first["id"], first["is_new"]) == (second["id"], not second["is_new"])
    office.answer("Ann", first, "withdraw", reason="Found one")
    assert {"outcome": "Found one", "approver": None}.items() <= office.stored(first).items()
    assert office.ask("Ann")["is_new"]


def test_an_employee_has_limits(office, monkeypatch):
    monkeypatch.setattr(create_request, "MOST_PENDING", 1)
    monkeypatch.setattr(create_request, "MOST_IN_A_DAY", 1)
    assert office.ask("Ann", "x" * 201)["code"] == office.ask("Ann", reason="x" * 1001)["code"] == "invalid_input"
    request = office.ask("Ann")
    assert "Withdraw one" in office.ask("Ann", "phone")["message"]
    office.answer("Ann", request, "withdraw")
    assert "in 24 hours" in office.ask("Ann", "phone")["message"]
    assert office.ask("IT", "phone", person="Ann")["is_new"]


@pytest.mark.parametrize(("words", "tag"), [("my laptop", "L1"), ("l1", "L1"), ("thinkpad", "L1"), ("the stand", "S1")])
def test_they_name_their_own_things_in_their_own_words(office, words, tag):
    assert office.stored(office.use("Ann", "create_request", type="repair", asset=words))["asset"] == tag


def test_only_what_they_hold_can_be_reported_and_no_error_shows_the_rest(office):
    errors = [office.use("Ann", "create_request", type="lost", asset=tag) for tag in ("P1", "L2", "Q9")]
    assert len({error["message"].split('"')[2] for error in errors}) == 1
    assert "You hold ThinkPad T14 (L1) and Laptop stand (S1)." in errors[0]["message"]
    office.data("checkout_asset", asset="L2", person="Ann", permanent=True)
    assert office.use("Ann", "create_request", type="lost", asset="laptop")["code"] == "ambiguous"


def test_the_general_tools_cannot_get_round_the_rules(office):
    request = office.ask("Ivy")
    for values in ({"status": "approved"}, {"person": "Ann"}, {"approver": "Meg"}, {"item": "Two laptops"}):
        assert office.error("update_records", kind="requests", records=["1"], values=values)["code"] == "invalid_input"
    new = {"person": "Ivy", "type": "equipment", "item": "Phone"}
    assert "only by" in office.error("create_records", kind="requests", records=[new])["message"]
    assert "only by" in office.error("remove_records", kind="requests", records=["1"])["message"]
    assert office.stored(request)["status"] == "open"


def test_a_leavers_wish_is_withdrawn_and_their_loss_is_not(office):
    wish, loss = office.ask("Bob"), office.use("Bob", "create_request", type="lost", asset="phone")
    office.data("offboard_person", person="Bob")
    assert [office.stored(each)["status"] for each in (wish, loss)] == ["withdrawn", "open"]
