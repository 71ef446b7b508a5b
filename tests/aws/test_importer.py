"""A large file: the real command, the presigned URL, and the importer function."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from testkit.serving import eventually
from tests.support.asking import writes
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")

LARGE = "Ref,name,notes\n" + "".join(f"L-{n},Büro-PC {n},{'x' * 2000}\n" for n in range(2500))


def uploaded(cloud):
    bucket = cloud.functions["importer"].environment["UPLOAD_BUCKET"]
    return [
        (bucket, item["Key"]) for item in cloud.account.client("s3").list_objects_v2(Bucket=bucket).get("Contents", ())
    ]


def announce_arrival(cloud):
    """What S3 and EventBridge do, here twice, as they may."""
    ((bucket, key),) = eventually(lambda: uploaded(cloud))
    rule = cloud.rule("ImporterArrived")
    assert rule["EventPattern"]["detail"] == {"bucket": {"name": [bucket]}}
    function = cloud.functions[rule["Targets"][0]["Arn"].rpartition(":")[2]]
    for _ in range(2):
        function.invoke(
            {"detail-type": "Object Created", "detail": {"bucket": {"name": bucket}, "object": {"key": key}}}
        )


def run_import(cloud, cli, gateway, path, *options):
    with ThreadPoolExecutor(1) as pool:
        arrival = pool.submit(announce_arrival, cloud)
        result = cli("import", path, "--map", "Ref=tag", "--json", *options, **gateway)
        arrival.result()
    return json.loads(result.stdout)


def test_the_command_uploads_a_large_file_and_waits_for_its_report(cloud, cli, gateway, aurora_db, tmp_path):
    (tmp_path / "big.csv").write_text(LARGE + f"L-bad,{'n' * 501},\n")
    refused = run_import(cloud, cli, gateway, tmp_path / "big.csv")
    assert (refused["error"]["details"]["errors"]["items"][0]["row"], writes(aurora_db)) == (2502, [])
    report = run_import(cloud, cli, gateway, tmp_path / "big.csv", "--skip-invalid")

    assert (report["created"], report["rejected"], writes(aurora_db), uploaded(cloud)) == (2500, 1, ["import"], [])
    assert "L-bad" in (tmp_path / "big.rejected.csv").read_text()
    assert value(aurora_db, "SELECT actor FROM change_sets WHERE id = :id", id=report["change_id"]) == "admin"
    assert {("api", "s3:PutObject"), ("importer", "s3:GetObject")} <= cloud.account.allowed


def test_the_url_is_signed_for_the_size_and_a_job_that_is_left_alone_fails(cloud, api, aurora_db):
    upload = api.post("/api/uploads?size=5").json()["data"]
    assert httpx2.URL(upload["upload_url"]).params["X-Amz-SignedHeaders"] == "content-length;host"
    assert cloud.streams.get(upload["status_url"]).json()["data"]["status"] == "awaiting_upload"
    execute(aurora_db, "UPDATE import_jobs SET deadline = now() - interval '1 s'")

    assert "never got its file" in cloud.streams.get(upload["status_url"]).json()["data"]["error"]["message"]
    assert api.post("/api/uploads?size=999999999").status_code == 422
