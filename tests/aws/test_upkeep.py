"""What a deployment does to keep itself, and its account, in order."""

import json

import pytest

from assetpilot.aws.keep_active import KEEP_ACTIVE
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.access.grants import OPERATOR
from assetpilot.store.database import Database
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")


def test_keeping_a_function_active_needs_no_database(cloud, cold):
    one_of_each = [name for name in cloud.functions if not name.startswith(("tool-", "stream", "housekeeping"))]
    for name in (*one_of_each, "tool-find_records"):
        assert cold(name, DB_PORT="1").invoke(KEEP_ACTIVE) is None
    stream = cold("stream", DB_PORT="1")
    assert stream.serve().post(stream.environment["AWS_LWA_PASS_THROUGH_PATH"], json=KEEP_ACTIVE).status_code == 405


def test_the_accounts_logging_role_is_set_only_where_there_is_none(cloud):
    gateway, iam = cloud.account.client("apigateway"), cloud.account.client("iam")
    theirs, ours = (
        iam.create_role(RoleName=name, AssumeRolePolicyDocument="{}")["Role"]["Arn"] for name in ("theirs", "ours")
    )

    def offer(role):
        assert cloud.deploy_event("Create", cloud.functions["housekeeping"], LoggingRole=role)["Status"] == "SUCCESS"
        return gateway.get_account()["cloudwatchRoleArn"]

    assert (offer(theirs), offer(ours)) == (theirs, theirs)
    iam.delete_role(RoleName="theirs")
    assert offer(ours) == ours


def test_deleting_a_trial_clears_its_buckets_and_its_own_secrets(cloud, cold):
    s3, function = cloud.account.client("s3"), cold("housekeeping", AWS_ACCESS_KEY_ID="unchecked")
    s3.create_bucket(Bucket="trial")
    s3.put_object(Bucket="trial", Key="static/page.js", Body=b"")
    for name in ("A-trial/sources/netbox", "A-trial-2/sources/netbox"):
        cloud.secrets.create_secret(Name=name, SecretString="x")

    def left_after(kind):
        assert (
            cloud.deploy_event(kind, function, Buckets=["trial"], SecretPrefix="A-trial/sources/")["Status"]
            == "SUCCESS"
        )
        names = [each["Name"] for each in cloud.secrets.list_secrets()["SecretList"] if each["Name"].startswith("A-")]
        return s3.list_objects_v2(Bucket="trial")["KeyCount"], len(names)

    assert [left_after(kind) for kind in ("Create", "Update", "Delete")] == [(1, 2), (1, 2), (0, 1)]


def test_deleting_a_trial_clears_every_version_of_its_attachments(cloud, cold):
    s3, function = cloud.account.client("s3"), cold("housekeeping", AWS_ACCESS_KEY_ID="unchecked")
    s3.create_bucket(Bucket="versioned")
    s3.put_bucket_versioning(Bucket="versioned", VersioningConfiguration={"Status": "Enabled"})
    s3.put_object(Bucket="versioned", Key="files/a", Body=b"a")
    s3.delete_object(Bucket="versioned", Key="files/a")

    cloud.deploy_event("Delete", function, Buckets=[], VersionedBuckets=["versioned"], SecretPrefix="none/")
    assert not s3.list_object_versions(Bucket="versioned").keys() & {"Versions", "DeleteMarkers"}


def test_an_operator_reads_the_inventory_and_nothing_else_until_the_option_goes(cloud, cold):
    secret = cloud.secrets.create_secret(Name="operator", SecretString=json.dumps({"password": "Abc123"}))["ARN"]
    migrate = cold("migrate", OPERATOR_SECRET=secret, AWS_ACCESS_KEY_ID="unchecked")
    assert cloud.deploy_event("Update", migrate)["Status"] == "SUCCESS"
    with Database.at(url := cloud.aurora.url_as(f"{OPERATOR}:Abc123")) as db:
        assert value(db, "SELECT count(*) FROM assets") and value(db, "SELECT count(*) FROM audit_trail")
        for statement in (
            "UPDATE assets SET notes = 'x'",
            "SELECT FROM tokens",
            "SELECT FROM channels",
            "SELECT FROM runs",
        ):
            with pytest.raises(AssetPilotError, match="permission denied"):
                execute(db, statement)
    cloud.deploy_event("Update")
    with Database.at(url) as db, pytest.raises(AssetPilotError, match="refused"):
        value(db, "SELECT 1")
