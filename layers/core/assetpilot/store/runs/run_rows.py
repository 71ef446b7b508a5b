"""Runs. Whatever moves a run on locks its row first, which also orders its events."""

import json
from dataclasses import fields
from typing import Any, Literal
from uuid import UUID

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.runs import Block, Run, RunStatus
from assetpilot.store.transaction import Row, Transaction

_OWN_FIELDS = [field.name for field in fields(Run) if field.name != "caller"]
_COLUMNS = ", ".join([*_OWN_FIELDS, "caller_id", "caller_name", "caller_role", "caller_person", "face"])


class LeaseLost(Unavailable):
    def __init__(self) -> None:
        super().__init__("Another driver has taken over this run.")


def no_such_run() -> AssetPilotError:
    return AssetPilotError("not_found", "There is no such run.")


def insert(tx: Transaction, run: Run) -> None:
    given = ("id", "conversation_id", "prompt", "mode", "credentials", "model", "replay", "recorded", "execution")
    values = {name: getattr(run, name) for name in given} | {
        "opening": json.dumps(run.opening),
        "caller_id": run.caller.id,
        "caller_name": run.caller.name,
        "caller_role": run.caller.role.value,
        "caller_person": run.caller.person_id,
        "face": run.caller.face,
    }
    tx.execute(f"INSERT INTO runs ({', '.join(values)}) VALUES (:{', :'.join(values)})", **values)


def find(tx: Transaction, run_id: UUID) -> Run | None:
    row = tx.row(f"SELECT {_COLUMNS} FROM runs WHERE id = :id", id=run_id)
    return _run(row) if row else None


def get(tx: Transaction, run_id: UUID) -> Run:
    if run := find(tx, run_id):
        return run
    raise no_such_run()


def driven_by(tx: Transaction, execution: str) -> Run | None:
    """The newest, since Step Functions lets a name be used again after 90 days."""
    row = tx.row(f"SELECT {_COLUMNS} FROM runs WHERE execution = :arn ORDER BY position DESC LIMIT 1", arn=execution)
    return _run(row) if row else None


def lock(tx: Transaction, run_id: UUID, fence: int | None = None) -> Run:
    """With a fence, only for the holder of the newest lease."""
    row = tx.row(f"SELECT {_COLUMNS} FROM runs WHERE id = :id FOR NO KEY UPDATE", id=run_id)
    if row is None:
        raise no_such_run()
    if fence is not None and fence != tx.value("SELECT fence FROM run_leases WHERE run_id = :id", id=run_id):
        raise LeaseLost
    return _run(row)


def of_conversation(tx: Transaction, conversation_id: UUID, *, lock: bool = False) -> list[Run]:
    """With `lock`, no one else can add a run to it until the transaction ends."""
    if lock:
        tx.execute("SELECT pg_advisory_xact_lock(hashtextextended(:id, 0))", id=str(conversation_id))
    rows = tx.rows(f"SELECT {_COLUMNS} FROM runs WHERE conversation_id = :id ORDER BY position", id=conversation_id)
    return [_run(row) for row in rows]


def unfinished_of(tx: Transaction, caller_id: str) -> list[UUID]:
    return tx.column("SELECT id FROM runs WHERE caller_id = :caller AND finished_at IS NULL", caller=caller_id)


def reword(tx: Transaction, run_id: UUID, prompt: str, opening: list[Block]) -> None:
    sql = "UPDATE runs SET prompt = :prompt, opening = :opening WHERE id = :id"
    tx.execute(sql, id=run_id, prompt=prompt, opening=json.dumps(opening))


def mark_status(tx: Transaction, run_id: UUID, status: Literal["running", "awaiting_approval"]) -> None:
    tx.execute(
        """UPDATE runs SET status = :status, touched_at = now(), started_at = coalesce(started_at, clock_timestamp())
           WHERE id = :id""",
        id=run_id,
        status=status,
    )


def mark_finished(
    tx: Transaction,
    run_id: UUID,
    status: RunStatus,
    stop_reason: str | None,
    error: dict[str, Any] | None,
    duration_ms: int | None,
) -> None:
    tx.execute(
        """UPDATE runs SET status = :status, stop_reason = :stop_reason, error = :error,
               finished_at = clock_timestamp(), duration_ms = coalesce(:duration, milliseconds_since(started_at))
           WHERE id = :id""",
        id=run_id,
        status=status,
        stop_reason=stop_reason,
        error=error,
        duration=duration_ms,
    )


def orphans(tx: Transaction, grace_seconds: float, live: bool, limit: int) -> list[Run]:
    """Unfinished runs that have no driver and need no caller's key."""
    rows = tx.rows(
        f"""SELECT {_COLUMNS} FROM runs LEFT JOIN run_leases ON run_id = id
            WHERE finished_at IS NULL AND status <> 'awaiting_approval' AND execution IS NULL
                AND (credentials = 'none' OR (credentials = 'server' AND :live))
                AND coalesce(expires_at, created_at + make_interval(secs => :grace)) < clock_timestamp()
            ORDER BY created_at LIMIT {limit:d}""",
        grace=grace_seconds,
        live=live,
    )
    return [_run(row) for row in rows]


def lock_abandoned(tx: Transaction, idle_hours: int, unstarted_minutes: int) -> list[Run]:
    """Unfinished runs that nothing has driven for that long, or whose execution has not begun by then."""
    rows = tx.rows(
        f"""SELECT {_COLUMNS} FROM runs LEFT JOIN run_leases ON run_id = id
            WHERE finished_at IS NULL AND status <> 'awaiting_approval'
                AND greatest(created_at, touched_at, expires_at) < now() - CASE
                    WHEN status = 'queued' AND execution IS NOT NULL
                    THEN interval '{unstarted_minutes:d} minutes' ELSE interval '{idle_hours:d} hours' END
            LIMIT 20 FOR NO KEY UPDATE OF runs SKIP LOCKED"""
    )
    return [_run(row) for row in rows]


def _run(row: Row) -> Run:
    caller = Caller(
        row["caller_id"], row["caller_name"], Role(row["caller_role"]), row["face"], person_id=row["caller_person"]
    )
    return Run(caller=caller, **{name: row[name] for name in _OWN_FIELDS})
