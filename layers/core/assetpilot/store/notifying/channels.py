"""Channels, and the outbox."""

import json
from datetime import datetime
from uuid import UUID, uuid4

from assetpilot.domain.channels import Channel, ChannelType
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Row, Transaction

DELIVERY = "delivery"


def add(
    tx: Transaction,
    name: str,
    type: ChannelType,
    address: str,
    secret: str | None,
    events: list[str],
    by: str,
    check_ids: list[int] | None = None,
) -> Channel:
    row = tx.row(
        """INSERT INTO channels (name, type, address, secret, events, created_by, check_ids)
           VALUES (:name, :type, :address, :secret, :events, :by, :checks) ON CONFLICT DO NOTHING RETURNING *""",
        name=name,
        type=type,
        address=address,
        secret=secret,
        events=events,
        by=by,
        checks=check_ids,
    )
    if row is None:
        raise AssetPilotError("conflict", f'There is a channel "{name}" already. Edit it, or choose another name.')
    return Channel(**row)


def update(tx: Transaction, channel: Channel) -> None:
    """Its checks are looked at again, since it may now hear of others."""
    tx.execute(
        """UPDATE channels SET address = :address, secret = :secret, events = :events, check_ids = :checks,
               checked_state = NULL
           WHERE id = :id""",
        id=channel.id,
        address=channel.address,
        secret=channel.secret,
        events=channel.events,
        checks=channel.check_ids,
    )
    queue.mark_new_work(tx)


def listed(tx: Transaction, *, lock: bool = False) -> list[Channel]:
    sql = "SELECT * FROM channels ORDER BY lower(name)"
    return [Channel(**row) for row in tx.rows(f"{sql} FOR NO KEY UPDATE" if lock else sql)]


def find(tx: Transaction, channel_id: int) -> Channel | None:
    row = tx.row("SELECT * FROM channels WHERE id = :id", id=channel_id)
    return Channel(**row) if row else None


def named(tx: Transaction, name: str, *, lock: bool = False) -> Channel:
    sql = "SELECT * FROM channels WHERE lower(name) = lower(:name)"
    if row := tx.row(f"{sql} FOR NO KEY UPDATE" if lock else sql, name=name):
        return Channel(**row)
    raise AssetPilotError("not_found", f'There is no channel "{printable(name)}".')


def schedulable(tx: Transaction) -> list[str]:
    return tx.column("SELECT name FROM schedulable_channels ORDER BY lower(name)")


def remove(tx: Transaction, channel: Channel) -> None:
    tx.execute("DELETE FROM channels WHERE id = :id", id=channel.id)
    queue.cancel_lane(tx, channel.lane, AssetPilotError("cancelled", "Its channel was removed.").body())


def switch_off(tx: Transaction, channel: Channel, now: datetime, reason: str) -> None:
    """It also forgets what it was told of, since those messages may never have arrived."""
    tx.execute(
        """UPDATE channels SET off_since = coalesce(off_since, :now), off_reason = :why, reminded_at = NULL,
               checked_state = NULL
           WHERE id = :id""",
        id=channel.id,
        now=now,
        why=reason,
    )
    tx.execute("DELETE FROM reminders WHERE channel_id = :id", id=channel.id)
    tx.execute("DELETE FROM announced_matches WHERE channel_id = :id", id=channel.id)


def switch_on(tx: Transaction, channel: Channel) -> None:
    tx.execute("UPDATE channels SET off_since = NULL, off_reason = NULL WHERE id = :id", id=channel.id)


def deliveries(tx: Transaction) -> dict[str, Row]:
    """For each lane, how many messages are waiting, and how many have given up."""
    rows = tx.rows(
        """SELECT lane, count(*) FILTER (WHERE finished_at IS NULL) AS waiting,
                  count(*) FILTER (WHERE status = 'failed') AS failed
           FROM queue WHERE type = 'delivery' GROUP BY lane"""
    )
    return {row.pop("lane"): row for row in rows}


def send(tx: Transaction, channel: Channel, event: str, at: datetime, data: Row) -> UUID:
    """To this one channel, once the transaction commits."""
    about = f" for {data['person']['name']}" if "person" in data else ""
    payload, job_id = {"channel_id": channel.id, "type": event, "timestamp": at.isoformat(), "data": data}, uuid4()
    queue.add(tx, DELIVERY, f"{event}{about} to {channel.name}", payload, id=job_id, lane=channel.lane)
    return job_id


def announce(tx: Transaction, event: str, at: datetime, data: Row) -> None:
    """To every channel that wants this event, once the transaction commits."""
    tx.execute("SELECT announce(:event, :at, :data)", event=event, at=at, data=json.dumps(data, default=str))
