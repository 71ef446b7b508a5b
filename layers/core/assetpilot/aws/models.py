"""The deployment's model key, which lives in Secrets Manager."""

import time
from collections.abc import Callable
from functools import lru_cache

from assetpilot.aws.clients import client, reaching, secret_value
from assetpilot.llm.providers import Models
from assetpilot.settings import FromEnvironment, Settings

# A new or rotated key is in use within this time.
FRESH_SECONDS = 60


class _Environment(FromEnvironment):
    model_key_secret: str | None = None


class SecretModels(Models):
    def __init__(self, settings: Settings, arn: str) -> None:
        super().__init__(settings)
        self._arn = arn

    def server_key(self) -> str | None:
        return _recent(secret_value, self._arn, time.monotonic() // FRESH_SECONDS)

    def has_server_model(self) -> bool:
        """Answered without reading the key, which the API may not."""
        return bool(_recent(_current_version, self._arn, time.monotonic() // FRESH_SECONDS))


def deployed_models(settings: Settings) -> Models:
    arn = _Environment.from_environment().model_key_secret
    return SecretModels(settings, arn) if arn else Models(settings)


@lru_cache(maxsize=2)
def _recent(fetch: Callable[[str], str | None], arn: str, period: float) -> str | None:
    return fetch(arn)


def _current_version(arn: str) -> str | None:
    with reaching("Secrets Manager"):
        versions = client("secretsmanager").describe_secret(SecretId=arn).get("VersionIdsToStages") or {}
    return next((version for version, stages in versions.items() if "AWSCURRENT" in stages), None)
