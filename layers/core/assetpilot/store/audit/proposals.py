"""Proposals and the decisions on them. A run's are changed only under the run's lock."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.domain.writes import ApprovalPolicy, PlannedCall, Proposal, ProposalStatus, Takedown
from assetpilot.store import old_copies
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.transaction import Row, Transaction

_ALL = """(
    SELECT *, caller_name AS caller, CASE WHEN approved THEN 'approved' WHEN NOT approved THEN 'denied'
        ELSE coalesce(closed, CASE WHEN expires_at <= :now THEN 'expired' ELSE 'pending' END) END AS status
    FROM proposals LEFT JOIN decisions ON proposal_id = id) proposal"""


def add(
    tx: Transaction,
    caller: Caller,
    run_id: UUID | None,
    why: str,
    calls: Sequence[PlannedCall],
    now: datetime,
    policy: ApprovalPolicy,
    impact: Takedown | None = None,
) -> Proposal:
    """A caller who asks again for what is already pending gets the same proposal."""
    stored = json.dumps(
        [
            call.model_dump() | {"changes": [each.model_dump(exclude={"harm"}) for each in call.changes]}
            for call in calls
        ]
    )
    params = {"caller": caller.id, "run": run_id, "calls": stored, "now": now}
    params["impact"] = json.dumps(dict(impact)) if impact else None
    proposal_id = tx.value(
        f"""SELECT id FROM {_ALL} WHERE expires_at > :now AND status = 'pending' AND caller_id = :caller
                AND run_id IS NOT DISTINCT FROM CAST(:run AS uuid) AND CAST(calls AS text) = :calls
                AND CAST(impact AS text) IS NOT DISTINCT FROM :impact""",
        **params,
    ) or tx.value(
        """INSERT INTO proposals (run_id, caller_id, caller_name, face, why, calls, impact, created_at, expires_at)
           VALUES (:run, :caller, :name, :face, :why, :calls, :impact, :now, :expires) RETURNING id""",
        name=caller.name,
        face=caller.face,
        why=why,
        expires=now + policy.lifetime,
        **params,
    )
    return get(tx, proposal_id, now)


def get(tx: Transaction, proposal_id: UUID, now: datetime, *, lock: bool = False) -> Proposal:
    if lock:
        tx.execute("SELECT FROM proposals WHERE id = :id FOR NO KEY UPDATE", id=proposal_id)
    if row := tx.row(f"SELECT * FROM {_ALL} WHERE id = :id", id=proposal_id, now=now):
        return _proposal(tx, row)
    raise AssetPilotError("not_found", "There is no such proposal.")


def of_run(tx: Transaction, run_id: UUID, now: datetime) -> list[Proposal]:
    """The latest first. Only that one can be pending."""
    rows = tx.rows(f"SELECT * FROM {_ALL} WHERE run_id = :run ORDER BY position DESC", run=run_id, now=now)
    return [Proposal(**row) for row in old_copies.shown_rows(tx, rows)]


def burst_of(tx: Transaction, caller: Caller, since: datetime, now: datetime) -> Proposal | None:
    """The caller's latest pending proposal without a run, if it was made after `since`."""
    row = tx.row(
        f"""SELECT * FROM {_ALL} WHERE expires_at > :now AND status = 'pending' AND run_id IS NULL
                AND caller_id = :caller AND created_at > :since ORDER BY position DESC LIMIT 1""",
        caller=caller.id,
        since=since,
        now=now,
    )
    return _proposal(tx, row) if row else None


def last_denied(tx: Transaction, caller: Caller, now: datetime) -> Proposal | None:
    """Of the caller's proposals without a run that would still be waiting, had nobody answered."""
    row = tx.row(
        f"""SELECT * FROM {_ALL} WHERE expires_at > :now AND status = 'denied' AND run_id IS NULL
                AND caller_id = :caller ORDER BY position DESC LIMIT 1""",
        caller=caller.id,
        now=now,
    )
    return _proposal(tx, row) if row else None


def with_status(
    tx: Transaction, status: ProposalStatus, now: datetime, limit: int, offset: int = 0
) -> Bounded[Proposal]:
    where = Conditions()
    where.add("status = :status", status=status, now=now)
    if status == "pending":
        where.add("expires_at > :now")
    page = page_of(tx, "*", _ALL, where, "position DESC", limit, offset)
    return Bounded[Proposal](**page | {"items": old_copies.shown_rows(tx, page["items"])})


def runs_past_expiry(tx: Transaction, now: datetime) -> list[UUID]:
    return tx.column(
        f"""SELECT run_id FROM {_ALL} WHERE status = 'expired'
            AND run_id IN (SELECT id FROM runs WHERE finished_at IS NULL) LIMIT 20""",
        now=now,
    )


def decide(tx: Transaction, proposal_id: UUID, approved: bool, by: Caller, reason: str | None, now: datetime) -> None:
    tx.execute(
        "INSERT INTO decisions VALUES (:id, :approved, :decider, :name, :reason, :now)",
        id=proposal_id,
        approved=approved,
        decider=by.id,
        name=by.name,
        reason=reason,
        now=now,
    )


def supersede(tx: Transaction, proposal_id: UUID) -> None:
    tx.execute("UPDATE proposals SET closed = 'superseded' WHERE id = :id", id=proposal_id)


def close_for_run(tx: Transaction, run_id: UUID, as_: Literal["expired", "cancelled"]) -> None:
    tx.execute("UPDATE proposals SET closed = :closed WHERE run_id = :run", run=run_id, closed=as_)


def cancel_without_run(tx: Transaction, caller_id: str) -> None:
    """Those that the caller made over MCP. One that has been decided keeps its decision."""
    sql = "UPDATE proposals SET closed = 'cancelled' WHERE caller_id = :caller AND run_id IS NULL AND closed IS NULL"
    tx.execute(sql, caller=caller_id)


def keep_task_token(tx: Transaction, proposal_id: UUID, token: str) -> None:
    tx.execute("UPDATE proposals SET task_token = :token WHERE id = :id", id=proposal_id, token=token)


def _proposal(tx: Transaction, row: Row) -> Proposal:
    return Proposal(**old_copies.shown(tx, row, row["created_at"]))
