"""Hides secrets in what was stored before they were hidden: conversations, approvals and the results of jobs."""

from datetime import datetime
from typing import TypeVar, cast

from assetpilot.domain.erasing import Closeness, Eraser, Phrase, strings_in
from assetpilot.domain.secrets import REDACTED, secrets_in
from assetpilot.store import secrecy
from assetpilot.store.transaction import Row, Transaction

Stored = TypeVar("Stored")

# A shorter value is hidden only under its field's name, since it is just as likely to be something else.
_SHORTEST_QUOTE = 4


def may_quote_secrets(tx: Transaction, stored_at: datetime | None) -> bool:
    """Newer text is shown as it is. Otherwise a reader could type guesses, and see which of them get hidden."""
    return stored_at is not None and stored_at < secrecy.hidden_since(tx)


def shown(tx: Transaction, stored: Stored, stored_at: datetime | None) -> Stored:
    """`stored` is JSON, or rows that hold some."""
    return without_secrets(tx, stored) if may_quote_secrets(tx, stored_at) else stored


def without_secrets(tx: Transaction, stored: Stored) -> Stored:
    if not stored:
        return stored
    text, keys = "\n".join(strings_in(stored)).replace("\0", " "), secrecy.secret_keys(tx)
    shapes = set(secrets_in(text))
    if not (keys or shapes):
        return stored
    quoted = secrecy.quoted_in(tx, text.encode(errors="replace").decode(), keys) if keys else []
    phrases = [Phrase(value, Closeness.TEXT, REDACTED) for value in quoted if len(value) >= _SHORTEST_QUOTE]
    eraser = Eraser(phrases, fields=[key for _, key in keys], shapes=shapes, blank=REDACTED)
    return cast(Stored, eraser.copy(stored, Closeness.TEXT))


def shown_rows(tx: Transaction, rows: list[Row], stored_at: str = "created_at") -> list[Row]:
    """`stored_at` is the column that has each row's time."""
    if not rows:
        return rows
    since = secrecy.hidden_since(tx)
    old = iter(without_secrets(tx, [row for row in rows if row[stored_at] < since]))
    return [next(old) if row[stored_at] < since else row for row in rows]
