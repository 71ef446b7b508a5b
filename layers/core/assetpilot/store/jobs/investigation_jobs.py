"""Investigations and invocations. Each has a budget, stores each step once, and gets one result."""

import json
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.sentences import advice
from assetpilot.domain.spending import Allowance
from assetpilot.store.incidents import incident_rows
from assetpilot.store.jobs import budgets, queue
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Row, Transaction

# A job that is alive ends itself within this time of its deadline.
GRACE_SECONDS = 60
_JOBS = "jobs JOIN budgets USING (id)"
_COLUMNS = "id, agent, caller_id, request, money_microdollars, deadline, created_at, started_at, finished_at, result"
_ALIVE = f"greatest(deadline, created_at) > clock_timestamp() - interval '{GRACE_SECONDS} seconds'"


@dataclass(frozen=True)
class Job:
    id: UUID
    agent: str | None
    """Set on an invocation."""
    caller_id: str
    request: Row
    money_microdollars: int
    deadline: datetime
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    result: Row | None


def take_turns_creating(tx: Transaction) -> None:
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('new job'))")


def create(
    tx: Transaction,
    caller_id: str,
    request: Row,
    allowance: Allowance,
    most_at_once: int,
    agent: str | None = None,
    key: str | None = None,
) -> Job:
    take_turns_creating(tx)
    if count_running(tx) >= most_at_once:
        setting = advice("see_setting", "INVESTIGATION_MAX_JOBS")
        message = f"{most_at_once} jobs are running, which is the most" + setting + ". Try again shortly."
        raise AssetPilotError("rate_limited", message)
    job_id = uuid4()
    budgets.open_budget(tx, job_id, allowance)
    tx.execute(
        "INSERT INTO jobs (id, agent, key, caller_id, request) VALUES (:id, :agent, :key, :caller, :request)",
        id=job_id,
        agent=agent,
        key=key,
        caller=caller_id,
        request=json.dumps(request),
    )
    return get(tx, job_id)


def get(tx: Transaction, job_id: UUID) -> Job:
    if (row := tx.row(f"SELECT {_COLUMNS} FROM {_JOBS} WHERE id = :id", id=job_id)) is None:
        raise no_such_job()
    return Job(**row)


def no_such_job() -> AssetPilotError:
    return AssetPilotError("not_found", "You have no such investigation.")


def find_invocation(tx: Transaction, agent: str, key: str) -> Job | None:
    row = tx.row(f"SELECT {_COLUMNS} FROM {_JOBS} WHERE agent = :agent AND key = :key", agent=agent, key=key)
    return Job(**row) if row else None


def list_investigations(tx: Transaction, caller_id: str | None, limit: int, offset: int) -> tuple[int, list[Job]]:
    where = Conditions()
    where.add("agent IS NULL")
    where.add("caller_id = :caller", caller=caller_id)
    page = page_of(tx, _COLUMNS, _JOBS, where, "created_at DESC", limit, offset)
    return page["total"], [Job(**row) for row in page["items"]]


def count_running(tx: Transaction) -> int:
    return int(tx.value(f"SELECT count(*) FROM {_JOBS} WHERE finished_at IS NULL AND {_ALIVE}"))


def overdue(tx: Transaction, agent: str | None) -> list[UUID]:
    """The jobs whose process is gone."""
    return tx.column(
        f"SELECT id FROM {_JOBS} WHERE finished_at IS NULL AND NOT {_ALIVE} AND agent IS NOT DISTINCT FROM :agent",
        agent=agent,
    )


def claim(tx: Transaction, job_id: UUID) -> bool:
    """True for the first to ask."""
    sql = "UPDATE jobs SET started_at = clock_timestamp() WHERE id = :id AND started_at IS NULL AND result IS NULL"
    return tx.execute(sql, id=job_id) == 1


def finish(tx: Transaction, job_id: UUID, result: Row) -> bool:
    """False if the job has a result already, which then stays."""
    queue.end(tx, job_id, "failed" if result.get("error") else "succeeded", error=result.get("error"))
    sql = "UPDATE jobs SET result = :result, finished_at = clock_timestamp() WHERE id = :id AND result IS NULL"
    is_first = tx.execute(sql, id=job_id, result=json.dumps(result)) == 1
    if is_first and get(tx, job_id).agent is None:
        incident_rows.note_result(tx, job_id, result)
    return is_first


def steps(tx: Transaction, job_id: UUID) -> dict[str, Row]:
    rows = tx.rows("SELECT name, outcome FROM job_steps WHERE job_id = :id ORDER BY name", id=job_id)
    return {row["name"]: row["outcome"] for row in rows}


def store_step(tx: Transaction, job_id: UUID, name: str, outcome: Row) -> None:
    tx.execute(
        "INSERT INTO job_steps VALUES (:id, :name, :outcome) ON CONFLICT DO NOTHING",
        id=job_id,
        name=name,
        outcome=json.dumps(outcome),
    )
