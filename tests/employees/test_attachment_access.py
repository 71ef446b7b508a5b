"""Who sees, adds and removes which files."""

import json

import pytest

from assetpilot.domain import attached_files
from tests.employees.attaching import PDF, desk_of
from tests.support.sql import rows, value


@pytest.fixture
def desk(make_agent, demo, tmp_path):
    with desk_of(make_agent, demo, tmp_path) as desk:
        yield desk


@pytest.fixture
def loan(demo):
    sql = """SELECT c.id, tag, email, person_id FROM checkouts c JOIN assets a ON a.id = asset_id
             JOIN people p ON p.id = person_id WHERE in_at IS NULL AND manager_id IS NOT NULL ORDER BY c.id LIMIT 1"""
    return rows(demo, sql)[0]


def test_a_viewer_reads_every_file_and_changes_none(desk):
    made, viewer = desk.attach(), desk.token("viewer")

    assert desk.http.get(made["download"], headers=viewer).content == PDF
    assert desk.http.delete("/api/attachments/1", headers=viewer).status_code == 403
    assert desk.http.patch("/api/attachments/1", json={"shared": True}, headers=viewer).status_code == 403


def test_an_employee_sees_only_what_is_shared_on_a_record_of_theirs(desk, loan):
    employee = desk.token("employee", loan["email"])
    other = value(desk.db, "SELECT min(tag) FROM assets WHERE custodian_id <> :id", id=loan["person_id"])
    manager = value(desk.db, "SELECT manager_id FROM people WHERE id = :id", id=loan["person_id"])
    form = desk.attach("checkouts", str(loan["id"]), "form.pdf", shared=True)
    hidden = [
        desk.attach("assets", loan["tag"], "CANARY invoice.pdf"),
        desk.attach("people", loan["email"], "CANARY note.txt"),
        desk.attach("assets", other, "CANARY manual.pdf", shared=True),
        desk.attach("people", f"id:{manager}", "CANARY contract.pdf", shared=True),
    ]

    (listed,) = desk.data("GET", "/api/attachments", headers=employee)
    assert (listed["name"], listed["added_by"]) == ("form.pdf", None)
    assert desk.http.get(form["download"], headers=employee).content == PDF
    for id in (*(each["id"] for each in hidden), 99):
        for route in ("file", "link"):
            response = desk.http.get(f"/api/attachments/{id}/{route}", headers=employee)
            assert response.json()["error"]["message"] == f"There is no attachment with id {id}."
    counted = desk.tool("find_records", employee, kind="assets", fields=["attachments.count"])
    assert {each["attachments.count"] for each in counted["records"]} == {0}
    answers = [
        desk.tool("find_records", employee, kind="attachments", fields=["*"]),
        desk.tool("find_records", employee, kind="attachments", where=[{"field": "name", "value": "invoice"}]),
        desk.tool("get_person", employee),
    ]
    assert "CANARY" not in json.dumps(answers)

    desk.data("PATCH", f"/api/attachments/{form['id']}", json={"shared": False, "version": "*"})
    assert desk.http.get(form["download"], headers=employee).status_code == 404


@pytest.mark.parametrize("role", ["employee", "viewer"])
def test_nobody_attaches_to_their_laptop_or_learns_what_exists_by_trying(desk, loan, role):
    caller = desk.token(role, loan["email"])
    answers = [desk.send("assets", tag, headers=caller) for tag in (loan["tag"], "AP-00001", "no such thing")]

    assert {(each.status_code, each.text) for each in answers} == {(403, answers[0].text)}
    assert desk.files() == []


@pytest.fixture
def asking(desk, loan):
    """An employee's token, and the id of their request."""
    employee = desk.token("employee", loan["email"])
    return employee, str(desk.tool("create_request", employee, type="equipment", item="Monitor")["id"])


def test_an_employee_adds_a_photo_to_their_request_which_their_manager_sees(desk, loan, asking):
    employee, request = asking
    manager_id = value(desk.db, "SELECT manager_id FROM people WHERE id = :id", id=loan["person_id"])
    sql = "SELECT min(email) FROM people WHERE retired_on IS NULL AND id NOT IN (:one, :other)"
    manager = desk.token("employee", f"id:{manager_id}")
    stranger = desk.token("employee", value(desk.db, sql, one=manager_id, other=loan["person_id"]))
    quote = desk.attach("requests", request, "photo.jpg")
    photo = desk.attach("requests", request, "photo.jpg", headers=employee)

    assert (photo["shared"], photo["added_by"], photo["id"] != quote["id"]) == (True, None, True)
    assert desk.attach("requests", request, "photo.jpg", headers=employee)["id"] == photo["id"]
    assert [len(desk.listed(each)) for each in (employee, manager, stranger, None)] == [1, 1, 0, 2]
    assert desk.send("requests", request, headers=manager).status_code == 403
    theirs, none = (desk.send("requests", each, headers=stranger) for each in (request, "77"))
    assert (theirs.status_code, theirs.text) == (404, none.text.replace("77", request))
    assert desk.http.delete(f"/api/attachments/{photo['id']}", headers=employee).status_code == 403


@pytest.mark.parametrize(
    ("limit", "most", "status"),
    [("FILES_A_RECORD", 2, 409), ("FILES_A_DAY", 2, 429), ("BYTES_A_DAY", 2 * len(PDF), 429)],
)
def test_an_employee_has_a_quota_and_an_operator_none(desk, asking, monkeypatch, limit, most, status):
    monkeypatch.setattr(attached_files, limit, most)
    employee, request = asking
    statuses = [desk.send("requests", request, name, headers=employee).status_code for name in "abca"]

    assert statuses == [201, 201, status, 201]
    assert [desk.send("requests", request, name).status_code for name in "abc"] == [201] * 3
    assert len(desk.files()) == 5
