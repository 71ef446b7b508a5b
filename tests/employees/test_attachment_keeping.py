"""Attachments in erasures, in backups and at the terminal."""

import json
from zipfile import ZipFile

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.attaching.folder import FileFolder
from assetpilot.local.backups import back_up, restore
from assetpilot.store.access import own_views
from tests.employees.attaching import PDF, desk_of
from tests.privacy.looking import tables_with
from tests.support.sql import rows, value

HER = "nadia.karim@example.com"


@pytest.fixture
def desk(make_agent, demo, tmp_path):
    with desk_of(make_agent, demo, tmp_path / "home") as desk:
        yield desk


def test_an_erasure_destroys_a_persons_files_and_no_others(desk):
    sql = """SELECT c.id, asset_id FROM checkouts c JOIN people p ON p.id = person_id WHERE email = :her"""
    loan, employee = rows(desk.db, sql, her=HER)[0], desk.token("employee", HER)
    request = str(desk.tool("create_request", employee, type="equipment", item="Monitor")["id"])
    desk.tool("create_records", kind="people", records=[{"name": "N. Karim"}])
    removed = desk.attach("people", HER, "zqpassport.pdf")
    hers = [
        desk.attach("people", "N. Karim", "zqtwin.pdf"),
        desk.attach("checkouts", str(loan["id"]), "zqform.pdf"),
        desk.attach("requests", request, "zqphoto.jpg", headers=employee),
    ]
    desk.tool("merge_records", kind="people", keep=HER, drop="N. Karim")
    removal = desk.data("DELETE", f"/api/attachments/{removed['id']}")["change_id"]
    kept = desk.attach("assets", f"id:{loan['asset_id']}", "Invoice for Nadia Karim.pdf", content=b"An invoice")

    preview = desk.data("POST", "/api/erasures", json={"person": HER, "dry_run": True})
    assert (preview["files_removed"], len(desk.files())) == (4, 5)
    done = desk.data("POST", "/api/erasures", json={"person": HER})

    assert (done["files_removed"], done["files_waiting"]) == (4, False)
    assert any("contents of attached files" in each for each in done["not_reached"])
    assert [file.read_bytes() for file in desk.files()] == [b"An invoice"]
    assert [name for _, name in desk.listed()] == [f"Invoice for {done['placeholder']}.pdf"]
    assert desk.http.get(kept["download"]).is_success
    assert tables_with(desk.db, removed["sha256"], removed["name"], *(each["name"] for each in hers)) == {}
    assert desk.undo(removal).status_code == 409


def test_files_that_an_erasure_could_not_destroy_are_owned_up_to_and_destroyed_later(desk, monkeypatch):
    def fail(*_):
        raise AssetPilotError("unwritable", "The disk has gone.")

    made = desk.attach("people", HER)
    with monkeypatch.context() as patch:
        patch.setattr(FileFolder, "destroy", fail)
        done = desk.data("POST", "/api/erasures", json={"person": HER})

    assert done["files_waiting"]
    assert (desk.http.get(made["download"]).status_code, len(desk.files())) == (404, 1)
    desk.prune()
    assert desk.files() == []


def test_a_machine_without_the_files_cannot_erase_them(desk, make_agent, tmp_path):
    desk.attach("people", HER)
    with desk_of(make_agent, desk.db, tmp_path / "laptop") as elsewhere:
        assert "keeps its files in" in elsewhere.http.post("/api/erasures", json={"person": HER}).text
    assert desk.listed() == [("Nadia Karim", "invoice.pdf")]


def test_a_backup_has_the_files_and_a_restored_copy_has_its_own(desk, demo_url, empty, empty_url, make_agent, tmp_path):
    made = desk.attach("people", HER, shared=True)
    removal = desk.data("DELETE", f"/api/attachments/{desk.attach(content=b'removed')['id']}")["change_id"]
    file = tmp_path / "backup"
    assert back_up(demo_url, file, desk.home)[:2] == (2, 0)
    with ZipFile(file) as zipped:
        assert own_views.SCHEMA.encode() not in zipped.read("database.dump")

    whole = file.read_bytes()
    for spoilt in (whole[:-100], whole.replace(PDF, PDF.upper())):
        file.write_bytes(spoilt)
        with pytest.raises(AssetPilotError, match="not a whole backup"):
            restore(empty_url, file, desk.home)
    assert (len(desk.files()), value(empty, "SELECT count(*) FROM assets")) == (2, 0)

    file.write_bytes(whole)
    restore(empty_url, file, desk.home)
    empty.close()
    with desk_of(make_agent, empty, desk.home) as copy:
        assert copy.http.get(made["download"], headers=copy.token("employee", HER)).content == PDF
        assert copy.undo(removal).is_success
        assert copy.http.get("/api/attachments/2/file").content == b"removed"
        copy.data("POST", "/api/erasures", json={"person": HER})
    assert desk.http.get(made["download"]).content == PDF


def test_the_commands_add_list_get_and_remove_and_a_backup_says_what_it_lacks(cli, demo_url, tmp_path):
    def run(*arguments, home="home"):
        return cli(*arguments, url=demo_url, ASSETPILOT_HOME=str(tmp_path / home))

    (file := tmp_path / "Büro.pdf").write_bytes(PDF)
    (out := tmp_path / "out").mkdir()
    assert "Attached Büro.pdf (24 bytes) to AP-00009" in run("attachments", "add", "asset", "AP-00009", file).stdout
    assert "Büro.pdf" in run("attachments", "list", "assets", "AP-00009").stdout
    assert json.loads(run("attachments", "list", "people", "id:9", "--json").stdout) == []
    assert run("attachments", "get", 1, "--output", out).returncode == 0
    assert (out / "Büro.pdf").read_bytes() == PDF
    assert "exists already" in run("attachments", "get", 1, "--output", out).stderr
    assert "assetpilot undo" in run("attachments", "remove", 1).stdout

    lacking = run("db", "backup", tmp_path / "backup", home="laptop")
    assert (lacking.returncode, "lacks 1 attached file" in lacking.stderr) == (1, True)


def test_an_erased_files_name_goes_from_stored_results_and_anothers_stays(desk):
    for key, kind, record in (("hers", "people", HER), ("other", "assets", "AP-00009")):
        desk.attach(kind, record, "zqscan.pdf", headers=desk.token("operator") | {"Idempotency-Key": key})
    desk.data("POST", "/api/erasures", json={"person": HER})

    stored = rows(desk.db, "SELECT key FROM idempotency_keys k WHERE CAST(k AS text) LIKE '%zqscan%'")
    assert stored == [{"key": "other"}]
    assert [name for _, name in desk.listed()] == ["zqscan.pdf"]
