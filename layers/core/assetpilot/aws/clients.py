"""AWS clients, and their failures as ours."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from assetpilot.domain.errors import Unavailable

# Three tries fit within API Gateway's 29 seconds.
_CONFIG = Config(connect_timeout=2, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 3})

log = logging.getLogger(__name__)


@cache
def _session() -> Any:
    return botocore.session.get_session()


@cache
def client(service: str) -> Any:
    return _session().create_client(service, config=_CONFIG)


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
