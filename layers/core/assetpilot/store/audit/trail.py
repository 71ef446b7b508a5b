"""Change sets. Triggers write the audit rows; code only says who is writing, and why."""

import json
from datetime import MAXYEAR, MINYEAR, datetime, tzinfo
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import printable
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.writes import AuditEntry
from assetpilot.store import old_copies
from assetpilot.store.query import Conditions, page_of
from assetpilot.store.secrecy import shown_states
from assetpilot.store.transaction import Transaction

# What a blocked call was given is as private as the run that it came from.
_ENTRIES = """(
    SELECT * FROM audit_trail UNION ALL
    SELECT id, NULL, at, actor, face, 'guardrail_blocked', run_id, step, NULL, 'guardrail', 0, NULL,
           CASE WHEN :reader IN ('', caller_id) THEN details ELSE jsonb_build_object('tool', details -> 'tool') END,
           NULL, NULL
    FROM blocked_calls) entries"""


class RunOrigin(NamedTuple):
    """The call of an agent run that a write came from."""

    run_id: UUID
    step: int
    execution: str | None


def declare_change_set(
    tx: Transaction,
    caller: Caller,
    operation: str,
    at: datetime,
    origin: RunOrigin | None = None,
    approved_by: str | None = None,
) -> UUID:
    """Attribute the transaction's writes from here on. If there are none, nothing is stored."""
    change_set = uuid4()
    fields: dict[str, object] = {
        "id": str(change_set),
        "at": at.isoformat(),
        "actor": caller.name,
        "caller_id": caller.id,
        "approved_by": approved_by,
        "face": caller.face,
        "operation": operation,
    }
    if origin:
        fields |= origin._asdict() | {"run_id": str(origin.run_id)}
    tx.execute("SELECT declare_change_set(:fields)", fields=fields)
    return change_set


def record_blocked(
    tx: Transaction, caller: Caller, at: datetime, tool: str, arguments: Any, reason: str, origin: RunOrigin | None
) -> None:
    given = json.dumps(arguments, ensure_ascii=False, default=str)
    tx.execute(
        """INSERT INTO blocked_calls (at, actor, caller_id, face, run_id, step, details)
           VALUES (:at, :actor, :caller, :face, :run, :step, :details)""",
        caller=caller.id,
        at=at,
        actor=caller.name,
        face=caller.face,
        run=origin and origin.run_id,
        step=origin and origin.step,
        details={"tool": tool, "input": printable(redact(given), 2000), "reason": printable(redact(reason), 500)},
    )


def holds_demo(tx: Transaction) -> bool:
    """Whether the demo was seeded, with nothing loaded on top of it since, so that the replays still speak of it."""
    latest_load = tx.value("""
        SELECT operation FROM change_sets WHERE operation IN ('seed', 'import', 'create', 'sql')
        ORDER BY position DESC LIMIT 1""")
    return bool(latest_load == "seed")


def list_entries(
    tx: Transaction, filters: dict[str, Any], zone: tzinfo, limit: int, offset: int, confined_to: str | None = None
) -> Bounded[AuditEntry]:
    """Each filter is a column's value, or the time `since` or `until`."""
    clauses = {"since": "at >= :since", "until": "at < :until", "change_id": "change_set_id = :change_id"}
    where = Conditions()
    where.add("true", reader=confined_to or "")
    for name, value in filters.items():
        if isinstance(value, datetime):
            # In the first year and the last, an offset could carry a time out of the calendar.
            year = min(max(value.year, MINYEAR + 1), MAXYEAR - 1)
            value = value.replace(year=year, tzinfo=value.tzinfo or zone)
        where.add(clauses.get(name, f"{name} = :{name}"), **{name: value})
    page = page_of(tx, "*, change_set_id AS change_id", _ENTRIES, where, "id DESC", limit, offset)
    entries = shown_states(tx, page["items"])
    for entry in (each for each in entries if each["entity"] == "guardrail"):
        entry["after"] = old_copies.shown(tx, entry["after"], entry["at"])
    return Bounded[AuditEntry].model_validate({"total": page["total"], "items": entries})
