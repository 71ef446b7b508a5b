"""Attachments in a deployment: the bucket, its signed URLs, and who may touch it."""

import json

import httpx2
import pytest

from tests.api.answers import data, error
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")

HER = "nadia.karim@example.com"
PHOTO = bytes(range(256)) * 30_000
RAW = {"Content-Type": "application/octet-stream"}


@pytest.fixture
def bucket(cloud):
    name, s3 = cloud.functions["api"].environment["ATTACHMENT_BUCKET"], cloud.account.client("s3")
    s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    for each in versions(cloud, name):
        s3.delete_object(Bucket=name, Key=each["Key"], VersionId=each["VersionId"])
    return name


def versions(cloud, bucket):
    listed = cloud.account.client("s3").list_object_versions(Bucket=bucket)
    return [*listed.get("Versions", ()), *listed.get("DeleteMarkers", ())]


def attach(api, kind="people", record=HER):
    place = {"kind": kind, "record": record, "name": "Büro.html"}
    return data(api.post("/api/attachments", params=place, content=b"<p>\xff", headers=RAW), 201)


def test_a_small_file_goes_through_the_api_and_comes_back_from_the_bucket_as_a_download(cloud, api, bucket):
    made = attach(api)
    redirect = api.get(made["download"])
    url = httpx2.URL(redirect.headers["Location"])
    file = httpx2.get(url, trust_env=False)

    assert (redirect.status_code, url.params["X-Amz-Expires"], file.content) == (303, "60", b"<p>\xff")
    assert file.headers["Content-Type"] == "application/octet-stream"
    assert file.headers["Content-Disposition"].endswith("filename*=UTF-8''B%C3%BCro.html")

    cloud.account.client("s3").delete_object(Bucket=bucket, Key=versions(cloud, bucket)[0]["Key"])
    error(api.get(made["download"]), 500, "file_missing")


def test_the_command_sends_and_gets_a_large_file_by_signed_urls(cloud, cli, gateway, bucket, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(PHOTO)
    made = json.loads(
        cli("attachments", "add", "assets", "AP-00009", tmp_path / "photo.jpg", "--json", **gateway).stdout
    )
    cli("attachments", "get", made["id"], "--output", tmp_path / "copy", **gateway)

    assert (tmp_path / "copy").read_bytes() == PHOTO
    assert [each["Key"].partition("/")[0] for each in versions(cloud, bucket)] == ["files"]


def test_an_employees_upload_is_attached_once_and_cannot_be_replaced(cloud, api, bucket, aurora_db):
    hers = cloud.api(
        data(api.post("/api/tokens", json={"name": "n", "role": "employee", "person": HER}), 201)["secret"]
    )
    request = hers.post("/api/tools/create_request", json={"type": "equipment", "item": "Monitor"}).json()["data"]["id"]
    place = {"kind": "requests", "record": request, "name": "photo.jpg"}
    error(hers.post("/api/attachments/uploads", params=place | {"size": 25_000_001}), 413, "too_large")
    upload = data(hers.post("/api/attachments/uploads", params=place | {"size": 5}), 201)
    assert httpx2.URL(upload["upload_url"]).params["X-Amz-SignedHeaders"] == "content-length;host"

    error(hers.post(upload["finish_url"]), 409, "conflict")
    httpx2.put(upload["upload_url"], content=b"first", trust_env=False).raise_for_status()
    error(api.post(upload["finish_url"]), 404, "not_found")
    made = data(hers.post(upload["finish_url"]), 201)
    httpx2.put(upload["upload_url"], content=b"later", trust_env=False).raise_for_status()

    assert data(hers.post(upload["finish_url"]), 201) == made
    url = data(hers.get(f"/api/attachments/{made['id']}/link"))["url"]
    assert httpx2.get(url, trust_env=False).content == b"first"
    assert value(aurora_db, "SELECT count(*) FROM attachments") == 1


def test_the_worker_destroys_an_upload_that_was_never_finished(cloud, api, bucket, aurora_db):
    place = {"kind": "assets", "record": "AP-00009", "name": "a.pdf", "size": 1}
    httpx2.put(
        data(api.post("/api/attachments/uploads", params=place), 201)["upload_url"], content=b"a", trust_env=False
    )
    execute(aurora_db, "UPDATE stored_files SET created_at = now() - interval '2 hours'")
    assert len(versions(cloud, bucket)) == 1

    cloud.functions["worker"].invoke({})
    assert (versions(cloud, bucket), value(aurora_db, "SELECT count(*) FROM stored_files")) == ([], 0)


@pytest.mark.parametrize("headers", [{}, {"Prefer": "respond-async, wait=0"}])
def test_an_erasure_destroys_every_version(cloud, api, bucket, headers):
    attach(api)
    s3, key = cloud.account.client("s3"), versions(cloud, bucket)[0]["Key"]
    s3.delete_object(Bucket=bucket, Key=key)
    s3.put_object(Bucket=bucket, Key=key, Body=b"restored")
    kept = attach(api, "assets", "AP-00009")

    assert api.post("/api/erasures", json={"person": HER}, headers=headers).is_success
    cloud.deliver_events()
    assert [each["Size"] for each in versions(cloud, bucket)] == [kept["size"]]


def test_the_bucket_keeps_versions_as_long_as_the_database_and_only_the_api_reads_it(cloud, dev, bucket):
    properties = dev.named("Attachments")
    days = properties["LifecycleConfiguration"]["Rules"][0]["NoncurrentVersionExpiration"]["NoncurrentDays"]
    readers = [
        name
        for name in dev.functions()
        if dev.allows(dev.function(name)["Role"], "s3:GetObject", f"arn:aws:s3:::{bucket}/files/a")
    ]

    assert (properties["VersioningConfiguration"], readers) == ({"Status": "Enabled"}, ["api"])
    assert days == dev.only("RDS::DBCluster")["BackupRetentionPeriod"]
