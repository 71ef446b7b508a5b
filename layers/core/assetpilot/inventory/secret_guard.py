"""Refuses a write that would store a secret. It reads the write's audit rows, so it binds every tool and route."""

from uuid import UUID

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.secrecy import Secrecy, secret_refusal
from assetpilot.domain.secrets import secrets_in
from assetpilot.store import secrecy as stored
from assetpilot.store.transaction import Row, Transaction


def refuse_new_secrets(tx: Transaction, change_set: UUID) -> None:
    """A secret that is stored already may move, as it does in a merge or to the repeat of a task."""
    secrecy = stored.secrecy_of(tx)
    suspects = [row for row in stored.texts_written(tx, change_set) if _secrets_of(row, secrecy)]
    if not suspects:
        return
    known = {secret for row in stored.texts_replaced(tx, change_set) for secret in _secrets_of(row, secrecy)}
    for row in suspects:
        if not known.issuperset(_secrets_of(row, secrecy)):
            raise secret_refusal(row["field"])


def _secrets_of(text: Row, secrecy: Secrecy) -> list[tuple[str, str]]:
    """Each with its field."""
    kind, field = kind_of(text["entity"]), text["field"]
    if field.startswith(EXTRA_PREFIX):
        key = field.removeprefix(EXTRA_PREFIX)
        if secrecy.is_cleared(kind, key):
            return []
        if secrecy.is_secret(kind, key):
            return [(field, text["value"])]
    return [(field, secret) for secret in secrets_in(text["value"])]
