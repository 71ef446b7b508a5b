"""Live sources, and their syncs."""

import json
from datetime import datetime
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.sources import LiveSource
from assetpilot.store import old_copies
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Row, Transaction

SYNC = "sync"


def save(
    tx: Transaction, name: str, type: str, url: str | None, settings: Row, every: int | None, by: str, now: datetime
) -> LiveSource:
    row = tx.one(
        """INSERT INTO sources (name, type, url, settings, every_seconds, created_by, created_at)
           VALUES (:name, :type, :url, :settings, :every, :by, :now) RETURNING *""",
        name=name,
        type=type,
        url=url,
        settings=json.dumps(settings),
        every=every,
        by=by,
        now=now,
    )
    return LiveSource(**row)


def update(
    tx: Transaction, old: LiveSource, url: str | None, settings: Row, every: int | None, now: datetime
) -> LiveSource:
    """It keeps its syncs and their conflicts. Those that were meant for it as it was are cancelled."""
    row = tx.one(
        "UPDATE sources SET url = :url, settings = :settings, every_seconds = :every WHERE id = :id RETURNING *",
        id=old.id,
        url=url,
        settings=json.dumps(settings),
        every=every,
    )
    if (url, settings, every) != (old.url, old.settings, old.every_seconds):
        # The next sync is booked from the time at which the last one was due.
        tx.execute(
            "UPDATE queue SET due_at = :now WHERE lane = :lane AND finished_at IS NULL AND due_at > :now",
            lane=old.lane,
            now=now,
        )
        queue.cancel_lane(tx, old.lane, AssetPilotError("cancelled", "Its source was edited.").body())
        queue.mark_new_work(tx)
    return LiveSource(**row)


def listed(tx: Transaction, *, lock: bool = False) -> list[LiveSource]:
    """With `lock`, no other source is added or edited until the transaction ends."""
    if lock:
        tx.execute("LOCK TABLE sources IN SHARE ROW EXCLUSIVE MODE")
    return [LiveSource(**row) for row in tx.rows("SELECT * FROM sources ORDER BY name")]


def named(tx: Transaction, name: str, *, lock: bool = False) -> LiveSource:
    known = listed(tx, lock=lock)
    wanted = name.lower().strip()
    found = [each for each in known if each.name == wanted] or [each for each in known if each.type == wanted]
    if len(found) != 1:
        choice = f"The sources are {', '.join(each.name for each in known)}." if known else "An admin can add one."
        raise AssetPilotError("not_found", f'There is no live source "{printable(name)}". {choice}')
    return found[0]


def remove(tx: Transaction, source: LiveSource) -> None:
    tx.execute("DELETE FROM sources WHERE id = :id", id=source.id)
    queue.cancel_lane(tx, source.lane, AssetPilotError("cancelled", "Its source was removed.").body())


def request_sync(tx: Transaction, source: LiveSource, caller: Caller, options: Row) -> UUID:
    job_id: UUID = tx.value(
        "SELECT request_sync(:source, :id, :name, :face, :options)",
        source=source.id,
        id=caller.id,
        name=caller.name,
        face=caller.face,
        options=json.dumps({"dry_run": False} | options),
    )
    return job_id


def last_sync(tx: Transaction, source: LiveSource, status: str | None = None) -> Row | None:
    row = tx.row(
        """SELECT id, status, finished_at, result, error FROM syncs
           WHERE source_id = :id AND NOT dry_run AND status IN ('succeeded', 'failed')
               AND status = coalesce(:status, status) ORDER BY finished_at DESC LIMIT 1""",
        id=source.id,
        status=status,
    )
    return row and old_copies.shown(tx, row, row["finished_at"])


def last_booked(tx: Transaction, source: LiveSource) -> Row | None:
    sql = "SELECT due_at, finished_at FROM syncs WHERE source_id = :id AND is_scheduled ORDER BY position DESC LIMIT 1"
    return tx.row(sql, id=source.id)
