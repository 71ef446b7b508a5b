"""Imports that run apart from their request, and are polled."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.store.transaction import Row, Transaction

_GONE = "status IN ('awaiting_upload', 'running') AND deadline < now()"


def add(tx: Transaction, caller: Caller, options: dict[str, Any], patience: timedelta) -> UUID:
    job_id: UUID = tx.value(
        """INSERT INTO import_jobs (caller_id, caller_name, face, options, deadline)
           VALUES (:id, :name, :face, :options, now() + :patience) RETURNING id""",
        id=caller.id,
        name=caller.name,
        face=caller.face,
        options=options,
        patience=patience,
    )
    return job_id


def find(tx: Transaction, job_id: UUID) -> Row | None:
    return tx.row(f"SELECT *, {_GONE} AS overdue FROM import_jobs WHERE id = :id", id=job_id)


def start(tx: Transaction, job_id: UUID, patience: timedelta) -> Row | None:
    """None unless it was waiting for its file, so that a second event or upload loads nothing."""
    return tx.row(
        """UPDATE import_jobs SET status = 'running', deadline = now() + :patience
           WHERE id = :id AND status = 'awaiting_upload' AND deadline >= now() RETURNING *""",
        id=job_id,
        patience=patience,
    )


def note_progress(tx: Transaction, job_id: UUID, stage: str) -> None:
    tx.execute("UPDATE import_jobs SET progress = :stage WHERE id = :id", id=job_id, stage=stage)


def end(tx: Transaction, job_id: UUID, *, report: Row | None = None, error: Row | None = None) -> None:
    tx.execute(
        """UPDATE import_jobs SET status = :status, report = :report, error = :error
           WHERE id = :id AND status = 'running'""",
        id=job_id,
        status="failed" if error else "succeeded",
        report=report,
        error=error,
    )
