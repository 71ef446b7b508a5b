"""Sources' secrets in Secrets Manager, each under the deployment's prefix and its source's name.

Secrets Manager deletes in the background, even when forced, and keeps the name taken until then. So a secret is emptied
and scheduled for deletion instead, which can be taken back at once when its source is added again.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from botocore.exceptions import ClientError

from assetpilot.aws.clients import client, reaching
from assetpilot.domain.errors import Unavailable
from assetpilot.jobs.retrying import retry
from assetpilot.settings import FromEnvironment

SHORTEST_RECOVERY_DAYS = 7
# The pauses come to 15 seconds, which fits within API Gateway's 29.
ATTEMPTS, FIRST_PAUSE_SECONDS = 5, 1.0
# A secret's value cannot be empty.
_NO_SECRET = " "


class _Absent(Exception):
    """There is no secret of that name."""


class _BeingDeleted(Unavailable):
    def __init__(self) -> None:
        super().__init__("Secrets Manager is still deleting an earlier secret of this name. Try again in a minute.")


class SecretsVault(FromEnvironment):
    source_secret_prefix: str = ""
    source_secret_key: str | None = None

    def get(self, name: str) -> str | None:
        with suppress(_Absent, _BeingDeleted), _asking():
            answer = client("secretsmanager").get_secret_value(SecretId=self.source_secret_prefix + name)
            return str(answer.get("SecretString", "")).strip() or None
        return None

    def put(self, name: str, secret: str) -> None:
        """A deletion that was forced, by an earlier release or by hand, can only be waited for."""
        retry(
            lambda: self._put_once(self.source_secret_prefix + name, secret),
            on=_BeingDeleted,
            when=lambda _, failures: failures < ATTEMPTS,
            pause=lambda _, failures: FIRST_PAUSE_SECONDS * 2 ** (failures - 1),
        )

    def delete(self, name: str) -> None:
        secrets, id = client("secretsmanager"), self.source_secret_prefix + name
        with suppress(_Absent, _BeingDeleted), _asking():
            # Restoring it must not bring back a token that was meant for another host.
            secrets.put_secret_value(SecretId=id, SecretString=_NO_SECRET)
            secrets.delete_secret(SecretId=id, RecoveryWindowInDays=SHORTEST_RECOVERY_DAYS)

    def _put_once(self, id: str, secret: str) -> None:
        try:
            _replace(id, secret)
        except _Absent:
            key = {"KmsKeyId": self.source_secret_key} if self.source_secret_key else {}
            with _asking():
                client("secretsmanager").create_secret(Name=id, SecretString=secret, **key)


def _replace(id: str, secret: str) -> None:
    secrets = client("secretsmanager")
    try:
        with _asking():
            secrets.put_secret_value(SecretId=id, SecretString=secret)
    except _BeingDeleted:
        with _asking():
            secrets.restore_secret(SecretId=id)
            secrets.put_secret_value(SecretId=id, SecretString=secret)


@contextmanager
def _asking() -> Iterator[None]:
    with reaching("Secrets Manager"):
        try:
            yield
        except ClientError as error:
            code, message = error.response["Error"]["Code"], error.response["Error"].get("Message", "")
            if code == "ResourceNotFoundException":
                raise _Absent from None
            # Only the message tells a deletion from the other causes of this code.
            if code == "InvalidRequestException" and "delet" in message:
                raise _BeingDeleted from None
            raise
