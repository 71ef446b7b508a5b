from pathlib import Path

import pytest

from assetpilot.api.app import create_app
from assetpilot.api.body_limit import MAX_UPLOAD_BYTES
from assetpilot.domain.errors import Unavailable
from testkit.serving import serving
from tests.api.answers import bad_fields, data, error
from tests.api.callers import upload
from tests.support.sql import value

SITES = "name;city\nSklad;Łódź\n".encode("cp1250")


def test_import_then_export(serve):
    client = serve()
    for dry_run in (True, False):
        report = data(upload(client, SITES, encoding="cp1250", dry_run=dry_run))
        assert (report["kind"], report["created"], report["dry_run"]) == ("locations", 1, dry_run)
    exported = client.get("/api/exports/locations")
    assert exported.headers["content-type"] == "text/csv; charset=utf-8"
    lines = exported.text.splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("\ufeffname,city,parent", "Sklad,Łódź,", 14)
    assert data(client.get("/api/exports/locations?format=json"))[-1] == {
        "name": "Sklad",
        "city": "Łódź",
        "parent": None,
        "extra": {},
    }
    assert data(upload(client, client.get("/api/exports/assets").content))["unchanged"] == 506


def test_an_import_and_its_receipt_are_stored_together(serve, demo, monkeypatch):
    def fail(*_):
        raise Unavailable("Gone.")

    client, key = serve(), {"Idempotency-Key": "sites"}
    with monkeypatch.context() as patch:
        patch.setattr("assetpilot.store.idempotency.IdempotencyKey.record", fail)
        error(upload(client, SITES, key, encoding="cp1250"), 503, "unavailable")
    assert [data(upload(client, SITES, key, encoding="cp1250"))["created"] for _ in range(2)] == [1, 1]
    assert value(demo, "SELECT count(*) FROM change_sets WHERE operation = 'import'") == 1
    error(upload(client, b"tag\nA\n", key), 409, "idempotency_conflict")


def test_mistakes(shared):
    problem = error(upload(shared, b"tag,Cost\nA,cheap\n"), 422, "invalid_file")["details"]["errors"]["items"][0]
    assert (problem["row"], problem["column"]) == (2, "Cost")
    error(upload(shared, b""), 422, "invalid_file")
    error(upload(shared, SITES, encoding="nothing"), 422, "invalid_file")
    error(upload(shared, SITES, {"Content-Type": "text/csv"}), 415, "unsupported_media_type")
    assert bad_fields(upload(shared, SITES, dryrun=True, kind="cars")) == ["kind", "dryrun"]
    assert bad_fields(shared.get("/api/exports/tokens")) == ["kind"]


def test_a_server_with_a_bucket_takes_only_small_files_directly(make_agent, shared):
    rows = b"".join(b"T%d,%s\n" % (number, b"n" * 9000) for number in range(440))
    file = (b"tag,notes\n" + rows).ljust(MAX_UPLOAD_BYTES, b"\n")
    with serving(create_app(make_agent(), uploads=object())) as deployed:
        assert data(upload(deployed, file, dry_run=True))["created"] == 440
        assert "4,000,000 bytes" in error(upload(deployed, file + b"\n"), 413, "too_large")["message"]
    assert data(upload(shared, file + b"\n", dry_run=True))["created"] == 440
    error(shared.post("/api/uploads?size=1"), 422, "no_uploads")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_that_the_servers_disk_cannot_hold(shared, monkeypatch, format):
    monkeypatch.setattr("assetpilot.importing.whole_files.IN_MEMORY_BYTES", 1)
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: Path("/dev/full").open("w+b"))  # noqa: SIM115
    refusal = error(shared.get(f"/api/exports/assets?format={format}"), 507, "unwritable")
    assert "No space left" in refusal["message"]
