"""Which channel has been reminded of what."""

from collections.abc import Collection
from datetime import date, datetime

from assetpilot.store.transaction import Transaction


def count_changes(tx: Transaction, since: datetime) -> int:
    sql = "SELECT count(*) FROM change_sets WHERE at > :since AND operation NOT IN ('seed', 'migration')"
    return int(tx.value(sql, since=since))


def told_since(tx: Transaction, channel_id: int, event: str, day: date, current: Collection[str]) -> set[str]:
    """The subjects that were sent after that day. Those that are no longer current are forgotten."""
    params = {"channel": channel_id, "event": event}
    sql = "SELECT subject, sent_on FROM reminders WHERE channel_id = :channel AND event = :event"
    sent = {row["subject"]: row["sent_on"] for row in tx.rows(sql, **params)}
    if gone := list(sent.keys() - set(current)):
        tx.execute(
            "DELETE FROM reminders WHERE channel_id = :channel AND event = :event AND subject = ANY (:gone)",
            gone=gone,
            **params,
        )
    return {subject for subject, sent_on in sent.items() if sent_on > day}


def note_sent(tx: Transaction, channel_id: int, event: str, subjects: list[str], today: date) -> None:
    tx.execute(
        """INSERT INTO reminders SELECT :channel, :event, unnest(CAST(:subjects AS text[])), :today
           ON CONFLICT (channel_id, event, subject) DO UPDATE SET sent_on = excluded.sent_on""",
        channel=channel_id,
        event=event,
        subjects=subjects,
        today=today,
    )


def note_reminded(tx: Transaction, channel_id: int, now: datetime) -> None:
    tx.execute("UPDATE channels SET reminded_at = :now WHERE id = :id", id=channel_id, now=now)
