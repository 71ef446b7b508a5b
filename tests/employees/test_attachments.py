"""Files on records: what is taken, how it is given back, and how it follows its record."""

import json
from hashlib import sha256

import pytest

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.attached_files import MAX_BYTES
from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import LINKABLE
from assetpilot.store.transaction import ConstraintViolation
from tests.employees.attaching import PDF, desk_of
from tests.support.sql import execute, rows, value


@pytest.fixture
def desk(make_agent, demo, tmp_path):
    with desk_of(make_agent, demo, tmp_path / "home") as desk:
        yield desk


def error_of(response):
    return response.status_code, response.json()["error"]["message"]


def test_a_file_comes_back_as_it_was_sent_and_only_as_a_download(desk):
    page = b"<script>alert(1)</script>\xff"
    made = desk.attach(name="page.html", content=page)
    response = desk.http.get(made["download"])

    assert (made["kind"], made["record"], made["record_id"], made["shared"]) == ("assets", "AP-00009", 9, False)
    assert (made["size"], made["sha256"], made["added_by"]) == (len(page), sha256(page).hexdigest(), "local")
    assert response.content == page
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert response.headers["content-disposition"].startswith('attachment; filename="page.html"')
    assert desk.data("GET", f"/api/attachments/{made['id']}/link") == {"url": None}
    (file,) = desk.files()
    assert [each.stat().st_mode & 0o777 for each in (file, file.parent, file.parent.parent)] == [0o600, 0o700, 0o700]


def test_a_name_is_made_safe_and_keeps_its_letters(desk):
    for given, name, header in [
        ("../../etc/passwd", "passwd", "\"passwd\"; filename*=UTF-8''passwd"),
        ("C:\\Users\\ann\\a.pdf", "a.pdf", "\"a.pdf\"; filename*=UTF-8''a.pdf"),
        ('a"b\r\nX: 1;.pdf', 'a"b X: 1;.pdf', "\"a_b X_ 1_.pdf\"; filename*=UTF-8''a%22b%20X%3A%201%3B.pdf"),
        ("Mu\u0308ller 請.pdf", "Müller 請.pdf", "\"M_ller _.pdf\"; filename*=UTF-8''M%C3%BCller%20%E8%AB%8B.pdf"),
        ("photo\u202egnp.exe", "photognp.exe", "\"photognp.exe\"; filename*=UTF-8''photognp.exe"),
    ]:
        made = desk.attach(name=given)
        assert made["name"] == name
        assert desk.http.get(made["download"]).headers["content-disposition"] == f"attachment; filename={header}"
    assert desk.data("PATCH", "/api/attachments/1", json={"name": "../b\n.txt", "version": "*"})["name"] == "b .txt"


def test_what_is_refused_leaves_nothing_behind(desk):
    for given, status, words in [
        ({"content": b""}, 422, "empty"),
        ({"name": "folder/.."}, 422, "Give the file a name"),
        ({"name": "é" * 200}, 422, "at most 255 bytes"),
        ({"record": "AP-99999999"}, 404, "AP-99999999"),
        ({"kind": "attachments"}, 422, "can have files"),
        ({"kind": "discrepancies"}, 422, "can have files"),
        ({"kind": "locations", "record": "id:1", "shared": True}, 422, "No employee sees locations"),
        ({"share": True}, 422, "share"),
        ({"headers": {"Content-Type": "application/pdf"}}, 415, "application/octet-stream"),
        ({"headers": {"Content-Length": str(MAX_BYTES + 1)}}, 413, "25,000,000"),
        ({"headers": desk.token("viewer")}, 403, "Only an operator"),
        ({"kind": "field_types", "record": "1", "headers": desk.token("operator")}, 403, "Only an admin"),
    ]:
        found, message = error_of(desk.send(**given))
        assert (found, words in message) == (status, True), message
    assert (desk.files(), value(desk.db, "SELECT count(*) FROM stored_files")) == ([], 0)
    assert (
        "assetpilot attachments add"
        in desk.call("create_records", kind="attachments", records=[{"name": "a"}])["error"]["message"]
    )


def test_a_repeat_attaches_nothing_more(desk):
    key = {"Idempotency-Key": "once"}
    first = desk.attach(headers=key)

    assert desk.attach(headers=key) == first
    assert desk.attach() == first | {"change_id": None}
    assert desk.send(headers=key, content=b"other").status_code == 409
    assert len(desk.files()) == 1
    assert desk.attach(shared=True)["id"] == first["id"]
    assert desk.attach(content=b"corrected")["id"] != first["id"]


def test_a_record_of_every_kind_takes_files_with_it_when_it_goes(desk):
    sql = "SELECT CAST(CAST(tgrelid AS regclass) AS text) AS name FROM pg_trigger WHERE tgname = 'cascade_to_any'"
    assert {row["name"] for row in rows(desk.db, sql)} >= set(LINKABLE)
    made = [desk.attach(kind, "id:1") for kind in ("licence_seats", "maintenance", "checkouts", "people")]
    assert [each["kind"] for each in made] == ["licence_seats", "maintenance", "checkouts", "people"]

    execute(desk.db, "DELETE FROM licence_seats WHERE id = 1")
    assert [each["kind"] for each in desk.data("GET", "/api/attachments")] == ["maintenance", "checkouts", "people"]
    with pytest.raises(ConstraintViolation):
        execute(desk.db, "UPDATE attachments SET record_id = 999999")


def test_undoing_a_removal_brings_back_the_record_with_its_files(desk):
    made = desk.attach(record="GPU-01")
    removed = desk.tool("remove_records", kind="assets", records=["GPU-01"])
    desk.prune()

    assert "Removed too, unless this is undone: 1 attachment." in removed["warnings"]
    assert desk.http.get(made["download"]).status_code == 404
    assert desk.undo(desk.last_change()).is_success
    assert desk.http.get(made["download"]).content == PDF


def test_a_preview_names_the_record_whose_file_would_go(desk):
    desk.attach()
    given = {"kind": "attachments", "records": ["invoice.pdf"]}
    (change,) = desk.http.post("/api/tools/remove_records?preview=true", json=given).json()["changes"]
    assert "; record AP-00009; " in change["summary"]


def test_a_file_cannot_return_to_a_record_that_has_gone(desk):
    desk.attach(record="GPU-01")
    removal = desk.data("DELETE", "/api/attachments/1")["change_id"]
    desk.tool("remove_records", kind="assets", records=["GPU-01"])

    assert error_of(desk.undo(removal))[0] == 409
    assert desk.listed() == []


def test_undoing_a_record_is_refused_while_it_has_a_later_file(desk):
    created = desk.data("POST", "/api/services", json={"name": "Kiosk"})
    made = desk.attach("services", "Kiosk")

    status, message = error_of(desk.undo(created["change_id"]))
    assert (status, 'the attachment "invoice.pdf"' in message) == (409, True)
    assert desk.undo(made["change_id"]).is_success
    assert desk.undo(created["change_id"]).is_success
    desk.prune()
    assert desk.files() == []


def test_files_follow_a_merge_even_from_a_seat_that_it_drops(desk):
    desk.tool("create_records", kind="people", records=[{"name": "Ann One"}, {"name": "Ann Two"}])
    desk.tool("create_records", kind="licences", records=[{"name": "Paint", "seats": 2}])
    seats = [{"licence": "Paint", "person": name} for name in ("Ann One", "Ann Two")]
    kept, dropped = (
        each["id"] for each in desk.tool("create_records", kind="licence_seats", records=seats)["created"]["items"]
    )
    desk.attach("people", "Ann Two", "form.pdf")
    desk.attach("licence_seats", str(dropped), "order.pdf")
    before = desk.listed()

    assert desk.tool("merge_records", kind="people", keep="Ann One", drop="Ann Two")["moved"] == {"attachments": 1}
    assert desk.listed() == [("Ann One", "form.pdf"), (f"seat {kept}", "order.pdf")]
    assert desk.undo(desk.last_change()).is_success
    assert desk.listed() == before


def test_no_file_turns_up_on_a_record_that_a_seed_gave_the_same_id(desk, clock):
    desk.attach()
    desk.attach(name="kept.pdf")
    removal = desk.data("DELETE", "/api/attachments/1")["change_id"]
    seed_demo(desk.db, clock, local_caller("cli"), force=True)

    status, message = error_of(desk.undo(removal))
    assert (status, "destroyed for good" in message) == (409, True)
    desk.prune()
    assert (desk.listed(), desk.files()) == ([], [])


def test_searches_history_and_a_record_show_its_files_and_not_those_of_the_same_id(desk):
    desk.attach(record="id:1")
    desk.attach("people", "id:2", "form.pdf")
    tag = value(desk.db, "SELECT tag FROM assets WHERE id = 1")

    found = desk.tool("find_records", kind="assets", where=[{"has": "attachments"}], fields=["attachments.count"])
    assert found["records"] == [{"id": 1, "attachments.count": 1}]
    (listed,) = desk.tool("find_records", kind="attachments", where=[{"field": "record", "value": tag}])["records"]
    assert listed["download"] == "/api/attachments/1/file"
    assert [each["name"] for each in desk.data("GET", "/api/assets/1")["related"]["attachments"]["items"]] == [
        "invoice.pdf"
    ]
    assert "related" not in desk.data("GET", "/api/assets/2") or not desk.data("GET", "/api/assets/2")["related"]
    history = json.dumps(desk.tool("get_history", node=tag))
    assert "The file invoice.pdf of " in history
    assert "form.pdf" not in history


def test_an_earlier_day_has_the_files_of_that_day(desk, make_agent):
    desk.attach()
    with desk_of(
        lambda db, **given: make_agent(db, assetpilot_now="2026-11-08T10:00:00Z", **given), desk.db, desk.home
    ) as later:
        later.data("DELETE", "/api/attachments/1")
        later.tool("update_records", kind="assets", records=["AP-00009"], values={"tag": "NEW-9"})
        later.tool("create_records", kind="incidents", records=[{"title": "Outage"}])
        found = later.tool("find_records", kind="attachments", as_of="2026-11-06")

    assert [(each["record"], each["name"]) for each in found["records"]] == [("AP-00009", "invoice.pdf")]
    assert not any("incident" in note for note in found["notes"])


def test_the_bytes_of_an_upload_that_never_committed_are_cleared_away(desk, monkeypatch):
    def fail(*_):
        raise AssetPilotError("unavailable", "The process died.")

    with monkeypatch.context() as patch:
        patch.setattr("assetpilot.inventory.writing.refuse_new_secrets", fail)
        patch.setattr("assetpilot.store.inventory.stored_files.discard_unless_attached", fail)
        assert desk.send().status_code == 503
    desk.prune()
    assert (len(desk.files()), desk.listed()) == (1, [])

    execute(desk.db, "UPDATE stored_files SET created_at = now() - interval '2 hours'")
    desk.prune()
    assert (desk.files(), value(desk.db, "SELECT count(*) FROM stored_files")) == ([], 0)


def test_a_machine_without_the_folder_says_so_and_forgets_no_file(desk, make_agent, tmp_path):
    made = desk.attach()
    desk.undo(desk.attach(name="mistake.pdf")["change_id"])

    with desk_of(make_agent, desk.db, tmp_path / "laptop") as elsewhere:
        for response in (elsewhere.send(name="b.pdf"), elsewhere.http.get(made["download"])):
            assert f"keeps its files in {desk.files()[0].parent}" in error_of(response)[1]
        with pytest.raises(AssetPilotError, match="keeps its files in"):
            elsewhere.prune()
    desk.prune()
    assert len(desk.files()) == 1


def test_a_damaged_or_missing_file_is_not_passed_off_as_whole(desk):
    made = desk.attach()
    (file,) = desk.files()
    file.write_bytes(PDF[:-1])
    assert "damaged" in error_of(desk.http.get(made["download"]))[1]
    file.unlink()
    assert "No such file" in error_of(desk.http.get(made["download"]))[1]
