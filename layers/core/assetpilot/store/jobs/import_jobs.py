"""Imports that run apart from their request, and are polled. Each is a job in the queue."""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store import old_copies
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Row, Transaction

TYPE = "import"
_GONE = "status IN ('awaiting_upload', 'running') AND deadline < now()"


def add(tx: Transaction, caller: Caller, options: dict[str, Any], patience: timedelta) -> UUID:
    job_id, deadline = uuid4(), datetime.now(UTC) + patience
    title = "Import of an uploaded file"
    queue.add(tx, TYPE, title, options, id=job_id, caller=caller, due_at=None, deadline=deadline)
    return job_id


def find(tx: Transaction, job_id: UUID) -> Row | None:
    row = tx.row(f"SELECT *, {_GONE} AS overdue FROM import_jobs WHERE id = :id", id=job_id)
    return row and old_copies.shown(tx, row, tx.value("SELECT created_at FROM queue WHERE id = :id", id=job_id))


def abandoned(was_running: bool) -> AssetPilotError:
    cause = "ran out of time or memory. Split the file" if was_running else "never got its file"
    return AssetPilotError("timeout", f"Nothing was changed: the import {cause}.")


def end(tx: Transaction, job_id: UUID, *, report: Row | None = None, error: Row | None = None) -> None:
    queue.end(tx, job_id, "failed" if error else "succeeded", report, error)
