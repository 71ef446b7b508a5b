"""The Slack app's secrets, which live in Secrets Manager as one JSON object."""

import json

from assetpilot.aws.clients import secret_value
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import FromEnvironment


class _Environment(FromEnvironment):
    slack_secret: str | None = None


def slack_secret(key: str) -> str | None:
    if not (arn := _Environment.from_environment().slack_secret):
        return None
    try:
        return str(json.loads(secret_value(arn) or "")[key]).strip()
    except (ValueError, KeyError, TypeError):
        raise AssetPilotError("invalid_setting", f'slack_secret must be a JSON object with "{key}".') from None
