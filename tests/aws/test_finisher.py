"""An undo, an export and an erasure as jobs: the finisher function, its bucket, and the real command."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from starlette.requests import Request
from starlette.responses import Response

from assetpilot.store.database import Database
from testkit.serving import create_run, eventually, serving, stream
from testkit.stub_model import turn
from tests.api.answers import data, error
from tests.privacy.looking import post_file, tables_with
from tests.support.asking import writes
from tests.support.aws.cloud import ADMIN_TOKEN
from tests.support.aws.functions import FunctionError
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")

AT_ONCE = {"Prefer": "respond-async, wait=0"}


@pytest.fixture(autouse=True)
def empty_bucket(cloud):
    yield
    for key in waiting_files(cloud):
        cloud.account.client("s3").delete_object(Bucket=bucket_of(cloud), Key=key)


def bucket_of(cloud):
    return cloud.functions["finisher"].environment["EXPORT_BUCKET"]


def waiting_files(cloud):
    listed = cloud.account.client("s3").list_objects_v2(Bucket=bucket_of(cloud))
    return [item["Key"] for item in listed.get("Contents", ())]


def finished(cloud, api, accepted):
    """Lambda may deliver an event twice."""
    job = data(accepted, 202)
    cloud.deliver_events()
    cloud.functions["finisher"].invoke({"job_id": job["id"]})
    return data(api.get(f"/api/jobs/{job['id']}"))


def test_the_command_gets_a_large_export_from_the_bucket(cloud, api, cli):
    async def gateway(scope, receive, send):
        if scope["type"] == "http":
            incoming = Request(scope, receive)
            headers = dict(incoming.headers) | {"prefer": AT_ONCE["Prefer"]}
            answer = cloud.answer(httpx2.Request("GET", str(incoming.url), headers=headers))
            await Response(answer.content, answer.status_code, media_type="application/json")(scope, receive, send)

    direct = api.get("/api/exports/assets").text
    with serving(gateway) as client, ThreadPoolExecutor(1) as pool:
        delivery = pool.submit(eventually, cloud.deliver_events)
        result = cli("export", "assets", ASSETPILOT_URL=str(client.base_url), ASSETPILOT_TOKEN=ADMIN_TOKEN)
        delivery.result()

    assert "\ufeff" + result.stdout == direct
    assert {("finisher", "s3:PutObject"), ("api", "s3:GetObject")} <= cloud.account.allowed


@pytest.mark.parametrize(("format", "start"), [("xlsx", b"PK"), ("labels", b"<!")])
def test_a_file_is_fetched_by_a_short_lived_url(cloud, api, format, start):
    job = finished(cloud, api, api.get(f"/api/exports/assets?format={format}&q=Host", headers=AT_ONCE))
    redirect = api.get(f"/api/jobs/{job['id']}/file")
    url = httpx2.URL(redirect.headers["Location"])
    file = httpx2.get(url, trust_env=False)

    assert (redirect.status_code, url.params["X-Amz-Expires"]) == (303, "60")
    assert (file.content[:2], len(file.content)) == (start, job["result"]["size"])
    assert file.headers["Content-Disposition"] == f'attachment; filename="{job["result"]["filename"]}"'


def test_an_undo_is_made_once(cloud, api, aurora_db):
    change = data(post_file(api, "tag,name,custodian\nN-1,New,Nia New\nAP-00009,Renamed,\n"))["change_id"]
    job = finished(cloud, api, api.post(f"/api/changes/{change}/undo", headers=AT_ONCE))

    assert (job["error"], job["result"]["undone"], writes(aurora_db)) == (None, [change], ["import", "undo"])


def test_an_erasure_reaches_every_table_and_the_waiting_files(cloud, api, aurora_db, stub):
    stub.turns(turn("Shannon Kuhn has it."))
    run = create_run(api, "Who has AP-00009?")
    stream(cloud.streams, run)
    cloud.ended(run["execution"])
    email = value(aurora_db, "SELECT email FROM people WHERE name = 'Shannon Kuhn'")
    data(api.post("/api/tokens", json={"name": email, "role": "viewer"}), 201)
    data(post_file(api, "tag,Safe\nAP-00009,Canary-4711x\n"))
    execute(aurora_db, "UPDATE assets SET notes = 'password: Hunter-4711x' WHERE id = 9")
    execute(aurora_db, "SELECT spot_secrets(NULL)")

    for subject in (
        {"kind": "assets", "field": "Safe"},
        {"kind": "assets", "field": "notes"},
        {"person": "Shannon Kuhn"},
    ):
        finished(cloud, api, api.get("/api/exports/assets", headers=AT_ONCE))
        assert len(waiting_files(cloud)) == 1
        job = finished(
            cloud,
            api,
            api.post("/api/erasures", json=subject, headers=AT_ONCE | {"Idempotency-Key": json.dumps(subject)}),
        )
        assert (job["error"], waiting_files(cloud)) == (None, [])
    assert job["result"]["tokens_revoked"] == 1
    assert tables_with(aurora_db, "Canary-4711x", "Hunter-4711x", "Shannon Kuhn", email) == {}


def test_an_erasure_within_its_request_removes_the_waiting_files_too(cloud, api):
    export = finished(cloud, api, api.get("/api/exports/people", headers=AT_ONCE))
    data(api.post("/api/erasures", json={"person": "Shannon Kuhn"}))

    assert waiting_files(cloud) == []
    error(api.get(f"/api/jobs/{export['id']}/link"), 404, "not_found")


def test_a_job_fails_at_once_if_the_finisher_cannot_be_started(cloud, api, aurora_db):
    cloud.account.broken.add("lambda:InvokeFunction")
    error(api.post("/api/erasures", json={"person": "Shannon Kuhn"}, headers=AT_ONCE), 503, "unavailable")
    assert value(aurora_db, "SELECT status FROM queue") == "failed"


def test_an_event_is_kept_until_its_job_has_ended_and_the_worker_leaves_the_job_alone(cloud, api, aurora_db):
    job = data(api.get("/api/exports/people", headers=AT_ONCE), 202)
    cloud.functions["worker"].invoke({})
    assert value(aurora_db, "SELECT attempts FROM queue") == 0
    execute(aurora_db, "INSERT INTO run_leases VALUES (:id, 1, now() + interval '1 hour')", id=job["id"])
    with pytest.raises(FunctionError):
        cloud.functions["finisher"].invoke({"job_id": job["id"]})
    execute(aurora_db, "UPDATE run_leases SET expires_at = now()")
    cloud.deliver_events()
    assert value(aurora_db, "SELECT status FROM queue") == "succeeded"


def test_a_role_beside_which_a_model_runs_cannot_ask_for_an_erasure(cloud, aurora_db):
    with Database.at(cloud.aurora.url_as("assetpilot_stream")) as db:
        execute(db, "INSERT INTO queue (type, title, payload) VALUES ('erasure', '', '{}')")
        job_id = value(db, "SELECT id FROM queue")
        for table in ("long_requests", "long_exports"):
            sql = f"INSERT INTO {table} VALUES (:id, 'erasure', 'a', 'a', 'admin', 'http', '{{}}')"
            with pytest.raises(Exception, match=r"permission denied|violates check option"):
                execute(db, sql, id=job_id)
    cloud.functions["finisher"].invoke({"job_id": str(job_id)})
    assert (value(aurora_db, "SELECT status FROM queue"), writes(aurora_db)) == ("failed", [])


def test_the_bucket_lets_its_files_expire_and_starts_no_import(dev):
    bucket = dev.named("Exports")
    assert bucket["LifecycleConfiguration"]["Rules"] == [{"ExpirationInDays": 1, "Status": "Enabled"}]
    assert not {"NotificationConfiguration", "CorsConfiguration", "VersioningConfiguration"} & set(bucket)


def test_an_export_that_became_a_job_still_names_its_asker(cloud, api):
    path = "/api/exports/assets?format=json&words=Host&provenance=true"
    job = finished(cloud, api, api.get(path, headers=AT_ONCE))
    file = httpx2.get(api.get(f"/api/jobs/{job['id']}/file").headers["Location"], trust_env=False).json()

    assert file["meta"]["exported_by"] == api.get(path).json()["meta"]["exported_by"] != ""
    assert (file["meta"]["question"]["query"], file["meta"]["matches"]) == ("Host", len(file["data"]))
