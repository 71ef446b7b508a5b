"""AWS clients, and their failures as ours."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import botocore.session
from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from assetpilot.domain.errors import Unavailable

# Three tries fit within API Gateway's 29 seconds.
_CONFIG = Config(connect_timeout=2, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 3})

log = logging.getLogger(__name__)


@cache
def _session() -> Any:
    return botocore.session.get_session()


@cache
def client(service: str) -> Any:
    style = {} if os.environ.get("AWS_ENDPOINT_URL") else {"addressing_style": "virtual"}
    # By default a presigned URL gets the old signature and the global address, which new buckets do not answer.
    s3 = Config(signature_version="s3v4", s3={"us_east_1_regional_endpoint": "regional"} | style)
    return _session().create_client(service, config=_CONFIG.merge(s3) if service == "s3" else _CONFIG)


def database_token(host: str, port: int, user: str) -> str:
    """What an RDS client's `generate_db_auth_token` gives, without waiting for the client to load all of RDS's API."""
    session = _session()
    request = AWSRequest("GET", f"https://{host}:{port}/", params={"Action": "connect", "DBUser": user})
    credentials, region = session.get_credentials(), session.get_config_variable("region")
    if not credentials:
        raise NoCredentialsError
    if not region:
        raise NoRegionError
    SigV4QueryAuth(credentials.get_frozen_credentials(), "rds-db", region, expires=900).add_auth(request)
    return str(request.url).removeprefix("https://")


@contextmanager
def reaching(service: str) -> Iterator[None]:
    """AWS's own messages name accounts and roles, so they go to the log alone."""
    try:
        yield
    except (BotoCoreError, ClientError):
        log.exception("A call to %s failed", service)
        raise Unavailable(f"{service} could not be reached.") from None


def secret_value(arn: str) -> str | None:
    """None for a secret that has been given no value."""
    secrets = client("secretsmanager")
    with reaching("Secrets Manager"):
        try:
            return str(secrets.get_secret_value(SecretId=arn).get("SecretString", "")).strip() or None
        except secrets.exceptions.ResourceNotFoundException:
            return None


def start_function(name: str, event: dict[str, Any]) -> None:
    """Lambda keeps the event, and delivers it again if the function is killed."""
    with reaching("Lambda"):
        client("lambda").invoke(FunctionName=name, InvocationType="Event", Payload=json.dumps(event))


def empty_bucket(name: str) -> None:
    s3 = client("s3")
    for page in s3.get_paginator("list_objects_v2").paginate(Bucket=name):
        for file in page.get("Contents", ()):
            s3.delete_object(Bucket=name, Key=file["Key"])


def destroy_versions(bucket: str, prefix: str = "") -> None:
    """In a bucket that keeps versions, a plain deletion only hides an object."""
    s3 = client("s3")
    listed = s3.get_paginator("list_object_versions").paginate(Bucket=bucket, Prefix=prefix).build_full_result()
    for version in (*listed.get("Versions", ()), *listed.get("DeleteMarkers", ())):
        s3.delete_object(Bucket=bucket, Key=version["Key"], VersionId=version["VersionId"])
