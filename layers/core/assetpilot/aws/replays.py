"""The replays, read from S3 once per process."""

from collections.abc import Iterator

from assetpilot.agent.replay.catalog import Catalog
from assetpilot.aws.clients import client, reaching
from assetpilot.settings import FromEnvironment


class _Environment(FromEnvironment):
    replay_bucket: str


def deployed_catalog() -> Catalog:
    bucket = _Environment.from_environment().replay_bucket
    return Catalog(lambda: _files(bucket))


def _files(bucket: str) -> Iterator[tuple[str, bytes]]:
    s3 = client("s3")
    with reaching("S3"):
        for item in s3.list_objects_v2(Bucket=bucket).get("Contents", ()):
            if item["Key"].endswith(".json"):
                yield item["Key"], s3.get_object(Bucket=bucket, Key=item["Key"])["Body"].read()
