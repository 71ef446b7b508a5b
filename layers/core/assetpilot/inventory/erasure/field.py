"""Erasing a field: a custom one whole, or only the secrets that any field's text holds."""

from assetpilot.domain.erasing import Closeness, Eraser, Phrase
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.secrets import secrets_in
from assetpilot.domain.where import field_key
from assetpilot.domain.wording import listing
from assetpilot.inventory.erasure.sweep import Swept, sweep
from assetpilot.inventory.erasure.values import phrase_of
from assetpilot.store import erasure
from assetpilot.store.transaction import Transaction


def erase_field(tx: Transaction, kind: Kind, name: str, only_secrets: bool, swept: Swept) -> str:
    """Returns what was erased, in words. As in a search, `extra.` picks a custom field that a built-in one hides."""
    if own := next((each for each in kind.fields if each.stored and field_key(each.name) == field_key(name)), None):
        refusal = (
            f"{own.name} is built in, so only secrets can be erased from it, and it has never held one. "
            f'For a custom field of that name, write "{EXTRA_PREFIX}{own.name}".'
        )
        _erase_secrets(tx, erasure.column_values(tx, kind.table, own.column), refusal, swept)
        if not erasure.column_values(tx, kind.table, own.column):
            erasure.forget_spotted(tx, kind.table, own.column)
        return f"the secrets in the field {own.name} of {kind.name}"
    keys = _spellings_of(tx, kind, name)
    values, field = erasure.custom_values(tx, kind.table, keys), f'the field "{printable(keys[0])}" of {kind.name}'
    if only_secrets:
        _erase_secrets(tx, values, f"Nothing in {field} has a secret's shape.", swept)
        return f"the secrets in {field}"
    dropped = erasure.drop_custom_fields(tx, kind.table, keys)
    swept.erased.update({kind.table: dropped["records"], "audit_log": dropped["entries"]})
    in_use = erasure.in_use(tx, values)
    phrases = [Phrase(key, Closeness.NEVER, names_subject=True) for key in keys]
    phrases += [phrase_of(value, value in in_use) for value in values]
    sweep(tx, Eraser(phrases, fields=keys), swept)
    return field


def _spellings_of(tx: Transaction, kind: Kind, name: str) -> list[str]:
    known = erasure.custom_keys(tx, kind.table) if kind.has_extra else []
    if keys := [key for key in known if field_key(key) == field_key(name.removeprefix(EXTRA_PREFIX))]:
        return keys
    others = f" They have had {listing([printable(key) for key in known], shown=30)}." if known else ""
    raise AssetPilotError("not_found", f'No {kind.noun} has or had a custom field "{printable(name)}".{others}')


def _erase_secrets(tx: Transaction, texts: list[str], refusal: str, swept: Swept) -> None:
    secrets = {secret for text in texts for secret in secrets_in(text)}
    if not secrets:
        raise AssetPilotError("not_found", refusal)
    # One such as the 1234 of "PIN: 1234" is a secret only there, so the shapes go too.
    phrases = [phrase_of(secret, is_shared=False) for secret in sorted(secrets)]
    sweep(tx, Eraser(phrases, shapes=secrets), swept)
