"""The statements of requests that no search can make."""

from datetime import datetime

from assetpilot.domain.kinds.requests import approver_of
from assetpilot.domain.requests import Party
from assetpilot.domain.rules import in_sql
from assetpilot.store.transaction import Transaction


def present_approver(tx: Transaction, person_id: int, now: datetime) -> Party | None:
    """The manager who answers the person's wishes, or None where IT does. `now` is in the inventory's zone."""
    sql = in_sql(f"SELECT id, name FROM people WHERE id = {approver_of(':person')}", "requests")
    row = tx.row(sql, person=person_id, today=now.date())
    return Party(**row) if row else None


def lock_requests_of(tx: Transaction, person_id: int) -> None:
    """Whoever else files one for this person waits, so that a limit holds and a repeat is seen."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot requests'), :person)", person=person_id)


def filed_since(tx: Transaction, person_id: int, since: datetime) -> int:
    sql = "SELECT count(*) FROM requests WHERE person_id = :person AND requested_at > :since"
    return int(tx.value(sql, person=person_id, since=since))
