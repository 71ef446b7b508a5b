"""What IT's one step does for each type of request."""

import pytest

from tests.employees.requesting import Office
from tests.support.sql import rows, value


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


def asset(office, tag):
    return office.data("get_asset", asset=tag)


def reported(office, type):
    return office.use("Ann", "create_request", type=type, asset="laptop", reason="It fell")


@pytest.mark.parametrize(
    ("item", "choice", "outcome"),
    [
        ("Laptop", {}, "MacBook Pro (L3) is lent to Cy."),
        ("a ThinkPad", {"due_on": "2026-12-01"}, "ThinkPad T14 (L4) is lent to Cy until 2026-12-01."),
        ("something light", {"asset": "L2"}, "MacBook Air (L2) is lent to Cy."),
        ("MacBook", {"asset": "MacBook Air"}, "MacBook Air (L2) is lent to Cy."),
        ("mouse", {}, "Cy is given one Wireless mouse."),
    ],
)
def test_equipment_comes_from_what_is_free(office, item, choice, outcome):
    request = office.ask("Cy", item)
    office.answer("IT", request, "fulfil", **choice)
    assert office.stored(request)["outcome"] == outcome
    held = "SELECT person_id FROM checkouts UNION ALL SELECT person_id FROM handouts"
    assert value(office.db, f"SELECT count(*) FROM ({held}) held WHERE person_id = 2") == 1


@pytest.mark.parametrize(
    ("item", "code", "words"),
    [
        ("MacBook", "ambiguous", "MacBook Air (Laptop) [1 free]"),
        ("phone", "not_available", 'No "phone" is free.'),
        ("laptop bag", "not_found", "Laptop [3 free]"),
    ],
)
def test_it_is_told_what_is_free_instead_of_a_guess(office, item, code, words):
    request = office.ask("Cy", item)
    error = office.answer("IT", request, "fulfil")
    assert (error["code"], words in error["message"]) == (code, True), error
    assert office.stored(request)["status"] == "open"


def test_stock_in_two_places_needs_the_place(office):
    office.data("create_records", kind="locations", records=[{"name": "Oslo"}, {"name": "Rome"}])
    cables = [{"name": "Cable", "location": place, "quantity": 3} for place in ("Oslo", "Rome")]
    office.data("create_records", kind="stock", records=cables)
    request = office.ask("Cy", "cable")
    assert "Cable (Oslo) [3 free] and Cable (Rome) [3 free]" in office.answer("IT", request, "fulfil")["message"]
    office.answer("IT", request, "fulfil", asset="Cable (Rome)")
    assert value(office.db, "SELECT array_agg(quantity ORDER BY id) FROM stock WHERE name = 'Cable'") == [3, 2]


def test_what_somebody_else_has_reserved_is_passed_over(office):
    days = {"starts_on": "2027-01-01", "ends_on": "2027-01-02"}
    office.data("create_records", kind="reservations", records=[{"asset": "L3", "person": "Bob", **days}])
    assert "(L2)" in office.answer("IT", office.ask("Cy"), "fulfil")["summary"]


def test_a_licence_makes_a_seat_while_there_is_one(office):
    first = office.answer("IT", office.ask("Cy", "a Figma license", "licence"), "fulfil")
    assert "Cy has a seat of Figma Professional." in first["summary"]
    assert "already" in office.answer("IT", office.ask("Cy", "Figma", "licence"), "fulfil")["summary"]
    assert "too few seats" in office.answer("IT", office.ask("Ivy", "Figma", "licence"), "fulfil")["message"]
    assert value(office.db, "SELECT count(*) FROM licence_seats") == 1


def test_a_part_of_a_word_names_no_licence(office):
    error = office.answer("IT", office.ask("Cy", "Fig", "licence"), "fulfil")
    assert (error["code"], "Figma Professional [1 free]" in error["message"]) == ("not_found", True)


def test_a_fault_books_one_repair(office):
    for _ in range(2):
        assert office.answer("IT", reported(office, "repair"), "fulfil")["status"] == "fulfilled"
    tasks = rows(office.db, "SELECT kind, status, notes FROM maintenance_tasks")
    assert tasks == [{"kind": "repair", "status": "scheduled", "notes": "It fell"}]


@pytest.mark.parametrize("replacement", ["L4", "id:4", "ThinkPad"])
def test_a_fault_with_a_replacement_is_a_swap_that_can_be_undone(office, replacement):
    request = reported(office, "repair")
    change = office.answer("IT", request, "fulfil", asset=replacement)["change_id"]
    assert (asset(office, "L1")["status"], asset(office, "L4")["custodian"]["name"]) == ("maintenance", "Ann")
    office.data("undo_change", change=change)
    assert (asset(office, "L1")["status"], office.stored(request)["status"]) == ("checked_out", "open")


@pytest.mark.parametrize(("type", "status"), [("lost", "lost"), ("return", "available")])
def test_a_loss_or_a_return_ends_the_loan_only_once_it_is_fulfilled(office, type, status):
    request = reported(office, type)
    assert asset(office, "L1")["status"] == "checked_out"
    office.answer("IT", request, "fulfil")
    assert (asset(office, "L1")["status"], asset(office, "L1")["open_checkout"]) == (status, None)


def test_a_report_leaves_alone_what_has_since_passed_to_somebody_else(office):
    loss, handing_back = reported(office, "lost"), reported(office, "return")
    office.data("update_checkout", asset="L1", action="transfer", person="Bob")
    assert "no longer holds" in office.answer("IT", loss, "fulfil")["message"]
    assert "no longer with Ann" in office.answer("IT", handing_back, "fulfil")["summary"]
    assert asset(office, "L1")["open_checkout"]["person"]["name"] == "Bob"
