"""The handlers, each on its own layers, role, environment and database user."""

import json
import ssl
from datetime import UTC, datetime

import botocore.auth
import botocore.session
import pytest
from pg8000.exceptions import DatabaseError

from assetpilot.aws import clients, database, migrate_function
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.execution.registry import BUILT_IN
from assetpilot.store.database import Database
from testkit.serving import PATIENCE, create_run, events_in, named, shown_text, stream
from testkit.stub_model import Gate, call, turn
from tests.support.asking import LOAN, writes
from tests.support.aws.aurora import certificate
from tests.support.aws.cloud import ADMIN_TOKEN
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")

OWN_KEY = {"x-anthropic-key": "sk-ant-own-0123456789"}


def test_every_handler_imports_on_its_own_layers_and_tools_stay_light(cloud):
    imported = {name: function.modules() for name, function in cloud.functions.items()}

    assert all("assetpilot" in modules for modules in imported.values())
    for tool in BUILT_IN:
        assert cloud.templates.layers(f"tool-{tool}") == ["base", "core"]
        assert not imported[f"tool-{tool}"] & {"anthropic", "mcp", "fastapi", "starlette", "asyncio"}


def test_only_the_health_check_is_open(cloud):
    stranger = cloud.api(token=None)

    assert stranger.get("/healthz").status_code == 200
    for path in ("/api/assets", "/openapi.json", "/api/agent/replays"):
        assert stranger.get(path).status_code == 401
    assert cloud.streams.get("/api/exports/assets", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_the_api_reads_writes_and_manages_tokens(cloud, api, aurora_db):
    viewer = cloud.api(api.post("/api/tokens", json={"name": "vera", "role": "viewer"}).json()["data"]["secret"])
    found = viewer.get("/api/assets", params={"q": "DB-Server", "status": "in_use"}).json()

    assert [asset["tag"] for asset in found["data"]] == ["AP-00502"]
    assert viewer.post("/api/impact", json={"nodes": ["DB-Server"]}).json()["data"]["counts"]["services"] == 6
    assert viewer.post("/api/tools/checkout_asset", json=LOAN).status_code == 403
    for _ in range(2):
        assert api.post("/api/tools/checkout_asset", json=LOAN, headers={"Idempotency-Key": "k"}).json()["ok"]
    assert writes(aurora_db) == ["checkout_asset"]
    assert api.delete("/api/tokens/vera").is_success
    assert viewer.get("/api/assets").status_code == 401


def test_a_file_goes_in_through_the_api_and_out_through_the_stream(cloud, api):
    file = "tag,name,custodian,location\nX-1,Büro-PC,Zoë Müller,Köln\n".encode("utf-16")
    response = api.post("/api/imports", content=file, headers={"Content-Type": "application/octet-stream"})

    assert response.is_success, response.text
    assert "X-1,Büro-PC,,checked_out,,,,Köln,Zoë Müller" in cloud.streams.get("/api/exports/assets").text


def test_the_stream_function_compresses_a_download_and_the_buffered_one_leaves_it_to_the_gateway(cloud, api):
    packed, plain = (
        cloud.streams.get("/api/exports/assets", headers={"Accept-Encoding": accepted})
        for accepted in ("gzip, deflate, br, zstd", "identity")
    )
    buffered = api.get("/api/assets", headers={"Accept-Encoding": "gzip"})

    assert (packed.headers["Content-Encoding"], packed.content) == ("gzip", plain.content)
    assert not any("Content-Encoding" in each.headers for each in (plain, buffered))
    assert len(buffered.content) > 4096


def test_the_stream_function_really_streams_a_run_on_an_own_key(cloud, api, aurora_db, stub):
    gate = Gate()
    stub.turns(turn(call("checkout_asset", LOAN)), turn("Lent", gate, " to her."))
    run = create_run(api, "Lend it", OWN_KEY)
    events = []
    with cloud.streams.stream("GET", run["stream_url"], headers=OWN_KEY) as response:
        assert "gzip" in response.request.headers["Accept-Encoding"] and "Content-Encoding" not in response.headers
        for event in events_in(response):
            events.append(event)
            if event.name == "text":
                assert gate.reached.wait(PATIENCE)
                gate.opened.set()

    assert (shown_text(events), run["execution"], writes(aurora_db)) == ("Lent to her.", None, ["checkout_asset"])
    assert not any(OWN_KEY["x-anthropic-key"] in f.log.read_text() for f in cloud.functions.values() if f.log.exists())


def test_without_a_key_replays_come_from_s3(cloud, cold, monkeypatch):
    s3, secrets = cloud.account.client("s3"), cloud.secrets
    replay = json.load(s3.get_object(Bucket=cloud.replay_bucket, Key="fleet-summary.json")["Body"])
    replay |= {"slug": "only-in-s3", "prompt": "Only in S3", "aliases": []}
    s3.put_object(Bucket=cloud.replay_bucket, Key="only-in-s3.json", Body=json.dumps(replay))
    empty = secrets.create_secret(Name="Empty")["ARN"]
    monkeypatch.setitem(cloud.templates.physical, (cloud.templates.id_of("ModelKey"), "Ref"), empty)
    run = create_run(cloud.api(function=cold("api", MODEL_KEY_SECRET=empty)), "only in s3!")
    streams = cold("stream").serve()
    events = stream(streams, run, params={"speed": 1000}, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
    s3.delete_object(Bucket=cloud.replay_bucket, Key="only-in-s3.json")

    assert (run["replay"], named(events, "done")[0]["recorded"]) == ("only-in-s3", "synthetic")


def test_the_api_answers_503_while_the_database_is_away_and_then_reconnects(cloud, api):
    assert api.get("/api/locations").status_code == 200
    cloud.aurora.postgres.stop()
    try:
        away, health = api.get("/api/locations"), api.get("/healthz")
    finally:
        cloud.aurora.postgres.start()

    assert (away.status_code, away.headers["Retry-After"], health.status_code) == (503, "5", 200)
    assert api.get("/api/locations").status_code == 200


def test_a_connection_has_an_iam_token_and_verifies_the_server(cloud, tmp_path, monkeypatch):
    aurora = {
        "db_host": "localhost",
        "db_port": cloud.aurora.port,
        "db_name": "assetpilot",
        "db_user": "assetpilot_api",
    }
    (tmp_path / "other.pem").write_bytes(certificate("localhost")[0])
    for wrong in ({"db_ca_bundle": str(tmp_path / "other.pem")}, {"db_host": "127.0.0.1"}):
        connect = database.Aurora(**aurora | {"db_ca_bundle": str(cloud.aurora.roots)} | wrong).connect
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"), Database(connect).snapshot():
            pass

    monkeypatch.setattr(database, "open_connection", dict)
    sent = database.Aurora(**aurora).connect()
    assert sent["password"].startswith(f"localhost:{cloud.aurora.port}/?Action=connect&DBUser=assetpilot_api&")
    assert sent["ssl_context"].verify_mode is ssl.CERT_REQUIRED


@pytest.mark.parametrize("session_token", [None, "a/b+c="])
def test_a_database_token_is_the_one_that_an_rds_client_signs(monkeypatch, session_token):
    session = botocore.session.get_session()
    session.set_credentials("dummy", "dummy", session_token)
    session.set_config_variable("region", "eu-west-3")
    monkeypatch.setattr(clients, "_session", lambda: session)
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: datetime(2026, 1, 2, tzinfo=UTC))
    place = ("db.example.com", 5432, "assetpilot_api")

    assert clients.database_token(*place) == session.create_client("rds").generate_db_auth_token(*place)


def test_a_redeploy_keeps_the_data_and_a_revoked_admin_token_revoked(cloud, api, aurora_db):
    successor = cloud.api(api.post("/api/tokens", json={"name": "ada", "role": "admin"}).json()["data"]["secret"])
    api.post("/api/tools/checkout_asset", json=LOAN)
    successor.delete("/api/tokens/admin")

    assert [cloud.deploy_event(kind)["Status"] for kind in ("Update", "Delete")] == ["SUCCESS", "SUCCESS"]
    assert value(aurora_db, "SELECT status FROM assets WHERE tag = 'AP-00009'") == "checked_out"
    assert (api.get("/api/assets").status_code, successor.get("/api/assets").status_code) == (401, 200)


def test_a_failed_migration_fails_the_deploy_and_a_rollback_does_not(cloud, aurora_db):
    execute(aurora_db, "INSERT INTO assetpilot_migrations VALUES (9999, 'from a later release')")
    assert cloud.deploy_event("Update")["Status"] == "SUCCESS"
    execute(aurora_db, "DELETE FROM assetpilot_migrations WHERE version IN (3, 9999)")
    answer = cloud.deploy_event("Update")

    assert (answer["Status"], "0003_runs" in answer["Reason"]) == ("FAILED", True)


def test_a_migration_that_cannot_end_in_time_fails_the_deploy_before_its_function_is_stopped(cloud, aurora_db):
    execute(aurora_db, "DELETE FROM assetpilot_migrations WHERE version = 3")
    with aurora_db.transaction() as another_migration:
        another_migration.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot migrations'))")
        answer = cloud.deploy_event("Update", seconds=migrate_function.WRAP_UP_SECONDS + 1)

    assert (answer["Status"], "was stopped after" in answer["Reason"]) == ("FAILED", True)


def test_migrate_turns_to_iam_once_the_owners_password_is_refused(monkeypatch):
    passwords = []

    def connect(aurora, password=None):
        passwords.append(password)
        raise DatabaseError({"C": "28000" if password else "3D000", "M": "PAM authentication failed"})

    for name in ("DB_HOST", "DB_NAME", "DB_USER", "DATABASE_SECRET", "ADMIN_TOKEN_SECRET"):
        monkeypatch.setenv(name, "any")
    monkeypatch.setattr(database.Aurora, "connect", connect)
    monkeypatch.setattr(migrate_function, "observe", lambda: None)
    monkeypatch.setattr(migrate_function, "secret_value", lambda arn: '{"password": "stored"}')
    with pytest.raises(AssetPilotError):
        migrate_function.migrate_handler()({}, None)

    assert passwords == ["stored", None]
