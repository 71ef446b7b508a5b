"""The queue. A running job belongs to whoever holds its lease, and only under that lease's fence."""

import json
from collections.abc import Collection
from dataclasses import fields
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.jobs import AT_ONCE, JobStatus, QueuedJob
from assetpilot.store import old_copies
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Row, Transaction

_COLUMNS = ", ".join(field.name for field in fields(QueuedJob))
_HELD = "EXISTS (SELECT FROM run_leases WHERE run_id = {}.id AND expires_at > clock_timestamp())"
_FREE = f"finished_at IS NULL AND NOT {_HELD.format('queue')}"


def add(
    tx: Transaction,
    type: str,
    title: str,
    payload: Row,
    *,
    id: UUID | None = None,
    caller: Caller | None = None,
    key: str | None = None,
    lane: str | None = None,
    due_at: datetime | None = AT_ONCE,
    deadline: datetime | None = None,
) -> UUID | None:
    """None if there is a job with this key already."""
    values = {"id": id or uuid4(), "type": type, "title": title, "payload": json.dumps(payload, default=str)}
    values |= {"key": key, "lane": lane, "due_at": due_at, "deadline": deadline}
    if caller:
        values |= {"caller_id": caller.id, "caller_name": caller.name, "face": caller.face}
    added: UUID | None = tx.value(
        f"""INSERT INTO queue ({", ".join(values)}) VALUES (:{", :".join(values)})
            ON CONFLICT (key) DO NOTHING RETURNING id""",
        **values,
    )
    return added


def get(tx: Transaction, job_id: UUID, *, lock: bool = False) -> QueuedJob:
    sql = f"SELECT {_COLUMNS} FROM queue WHERE id = :id"
    if lock:
        sql += " FOR NO KEY UPDATE"
    if row := tx.row(sql, id=job_id):
        return QueuedJob(**row)
    raise no_such_job()


def visible_to(tx: Transaction, caller: Caller, job_id: UUID, *, lock: bool = False) -> QueuedJob:
    """Someone else's job is answered just as one that does not exist."""
    job = get(tx, job_id, lock=lock)
    if not caller.may_see(job.caller_id):
        raise no_such_job()
    return job


def result_of(tx: Transaction, job_id: UUID) -> Row | None:
    row = tx.row("SELECT result, created_at FROM queue WHERE id = :id", id=job_id)
    return row and old_copies.shown(tx, row["result"], row["created_at"])


def no_such_job() -> AssetPilotError:
    return AssetPilotError("not_found", "You have no such job.")


def listed(
    tx: Transaction, caller_id: str | None, status: JobStatus | None, type: str | None, limit: int, offset: int
) -> tuple[int, list[QueuedJob]]:
    where = Conditions()
    where.add("caller_id = :caller", caller=caller_id)
    where.add("status = :status", status=status)
    where.add("type = :type", type=type)
    page = page_of(tx, _COLUMNS, "queue", where, "position DESC", limit, offset)
    return page["total"], [QueuedJob(**row) for row in page["items"]]


def lock_next(tx: Transaction, types: Collection[str], now: datetime, only: UUID | None) -> QueuedJob | None:
    """A job that is due and that nobody is working on. With `only`, that job, due or not."""
    # Without this, two workers could each find the same lane free.
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('claim a job'))")
    busy_lanes = f"SELECT lane FROM queue q WHERE status = 'running' AND lane IS NOT NULL AND {_HELD.format('q')}"
    wanted = "id = :only" if only else f"due_at <= :now AND (lane IS NULL OR lane NOT IN ({busy_lanes}))"
    row = tx.row(
        f"""SELECT {_COLUMNS} FROM queue WHERE {wanted} AND {_FREE} AND type = ANY (:ours)
                AND coalesce(deadline, 'infinity') > clock_timestamp()
            ORDER BY due_at, position LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED""",
        ours=list(types),
        **({"only": only} if only else {"now": now}),
    )
    return QueuedJob(**row) if row else None


def lock_overdue(tx: Transaction) -> list[QueuedJob]:
    rows = tx.rows(
        f"SELECT {_COLUMNS} FROM queue WHERE {_FREE} AND deadline <= clock_timestamp() FOR NO KEY UPDATE SKIP LOCKED"
    )
    return [QueuedJob(**row) for row in rows]


def start(tx: Transaction, job_id: UUID, *, only_if_waiting: bool = False) -> None:
    sql = "UPDATE queue SET status = 'running', attempts = attempts + 1 WHERE id = :id"
    if only_if_waiting:
        sql += " AND status = 'waiting'"
    tx.execute(sql, id=job_id)


def lock_own(tx: Transaction, job_id: UUID, fence: int) -> bool:
    """False once the job has been cancelled or taken over."""
    is_running = get(tx, job_id, lock=True).status == "running"
    return is_running and fence == tx.value("SELECT fence FROM run_leases WHERE run_id = :id", id=job_id)


def note(tx: Transaction, job_id: UUID, progress: str | None = None, state: Row | None = None) -> None:
    tx.execute(
        """UPDATE queue SET progress = coalesce(:progress, progress), state = state || CAST(:state AS jsonb)
           WHERE id = :id AND finished_at IS NULL""",
        id=job_id,
        progress=progress,
        state=json.dumps(state or {}),
    )


def set_deadline(tx: Transaction, job_id: UUID, seconds: float) -> None:
    sql = "UPDATE queue SET deadline = clock_timestamp() + make_interval(secs => :seconds) WHERE id = :id"
    tx.execute(sql, id=job_id, seconds=seconds)


def end(
    tx: Transaction,
    job_id: UUID,
    status: Literal["succeeded", "failed", "cancelled"],
    result: Row | None = None,
    error: Row | None = None,
) -> None:
    """A job that has ended stays as it is."""
    tx.execute(
        """UPDATE queue SET status = :status, result = :result, error = :error, finished_at = clock_timestamp()
           WHERE id = :id AND finished_at IS NULL""",
        id=job_id,
        status=status,
        result=result,
        error=error,
    )


def wait_until(tx: Transaction, job_id: UUID, due_at: datetime, error: Row) -> None:
    sql = "UPDATE queue SET status = 'waiting', due_at = :due, error = :error WHERE id = :id"
    tx.execute(sql, id=job_id, due=due_at, error=error)


def hold_lane(tx: Transaction, lane: str, until: datetime) -> None:
    sql = "UPDATE queue SET due_at = :until WHERE lane = :lane AND status = 'waiting' AND due_at < :until"
    tx.execute(sql, lane=lane, until=until)


def cancel_lane(tx: Transaction, lane: str, error: Row) -> None:
    tx.execute(
        """UPDATE queue SET status = 'cancelled', error = :error, finished_at = clock_timestamp()
           WHERE lane = :lane AND finished_at IS NULL""",
        lane=lane,
        error=error,
    )


def reopen(tx: Transaction, job_id: UUID) -> None:
    tx.execute(
        """UPDATE queue SET status = 'waiting', due_at = 'epoch', attempts = 0, error = NULL, finished_at = NULL
           WHERE id = :id""",
        id=job_id,
    )


def count_lately_failed(tx: Transaction) -> int:
    return int(
        tx.value("SELECT count(*) FROM queue WHERE status = 'failed' AND finished_at > now() - interval '1 day'")
    )


def next_due(tx: Transaction) -> datetime | None:
    due_at: datetime | None = tx.value("SELECT min(due_at) FROM queue WHERE finished_at IS NULL")
    return due_at


def leased_seconds(tx: Transaction) -> float | None:
    """How long it takes to learn whether the holders of the workers' running jobs are alive. None if none runs."""
    seconds = tx.value(
        """SELECT extract(epoch FROM max(expires_at) - clock_timestamp()) FROM queue JOIN run_leases ON run_id = id
           WHERE status = 'running' AND due_at IS NOT NULL"""
    )
    return None if seconds is None else max(float(seconds), 0)


def mark_new_work(tx: Transaction) -> None:
    """For a change that no trigger watches."""
    tx.execute("SELECT set_config('assetpilot.new_work', 'on', true)")


def has_new_work(tx: Transaction) -> bool:
    """Whether this transaction has given a worker something to do."""
    return bool(tx.value("SELECT current_setting('assetpilot.new_work', true) = 'on'"))
