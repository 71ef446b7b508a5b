"""Requests over HTTP and in the terminal, and what an import and an erasure make of them."""

import pytest

from assetpilot.api.app import create_app
from testkit.serving import serving
from tests.api.callers import bearer, make_token, upload
from tests.employees.requesting import Office
from tests.support.sql import rows


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


@pytest.fixture
def http(office, make_agent):
    with serving(create_app(make_agent(office.db, assetpilot_require_token=True))) as client:
        yield client


def token_of(office, person, role="employee"):
    return make_token(office.db, person, role, f"{person.lower()}@example.com")


def test_an_employee_and_their_manager_use_the_terminal_against_a_server(office, http, cli):
    ann, meg = token_of(office, "Ann"), token_of(office, "Meg")

    def run(token, *arguments):
        return cli("request", *arguments, ASSETPILOT_URL=str(http.base_url), ASSETPILOT_TOKEN=token).stdout

    office.ask("Cy", "a canary")
    assert "It waits for Meg to approve it." in run(ann, "new", "licence", "Figma", "--reason", "For \x1b[2Jmock-ups")
    listed = run(meg, "list")
    assert listed.splitlines()[-1].split()[:6] == ["2", "Ann", "licence", "Figma", "open", "Meg"]
    assert "canary" not in listed and "\x1b" not in listed
    assert "Meg denied request 2" in run(meg, "deny", "2")


def test_no_route_or_file_changes_a_request(office, http):
    request, as_ivy = office.ask("Ivy"), bearer(token_of(office, "Ivy", "admin"))
    patched = http.patch("/api/requests/1", json={"version": "*", "status": "approved"}, headers=as_ivy)
    assert patched.json()["error"]["code"] == "invalid_input"
    assert http.post("/api/requests", json={}, headers=as_ivy).is_client_error
    assert http.delete("/api/requests/1", headers=as_ivy).is_client_error
    file = b"person,type,item,status\nIvy,equipment,Phone,approved\n"
    assert upload(http, file, as_ivy, kind="requests").json()["error"]["code"] == "invalid_input"
    assert (office.seen_by("IT"), office.stored(request)["status"]) == ([1], "open")


def test_an_erasure_takes_the_name_out_of_requests_and_their_messages(office, http):
    office.add_channels()
    office.data("create_records", kind="people", records=[{"name": "Zoë Quillfeather", "email": "zq@example.com"}])
    office.answer("IT", office.ask("Zoë Quillfeather"), "fulfil")
    erased = http.post(
        "/api/erasures", json={"person": "zq@example.com"}, headers=bearer(token_of(office, "Ivy", "admin"))
    )
    assert erased.is_success, erased.text
    kept = rows(office.db, "SELECT * FROM requests")
    assert kept[0]["status"] == "fulfilled"
    assert "Quillfeather" not in str([kept, rows(office.db, "SELECT * FROM queue")])
