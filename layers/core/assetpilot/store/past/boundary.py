"""Where a moment divides the audit trail."""

from datetime import datetime
from typing import NamedTuple

from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.query import text_array
from assetpilot.store.transaction import Transaction

# Writes that run at the same time mix their entries. No more than so many do, and none for longer than this.
_WRITES_AT_ONCE, _LONGEST_SHARED_WRITE = 10, "1 minute"


class Boundary(NamedTuple):
    first_entry: int | None
    """Of the changes that were made at the moment or after it. None if there are none."""
    stragglers: list[str]
    """The change sets that are dated before the moment, but may have entries after the first later one."""
    is_blurred: bool
    """One of them was even begun after a change that is dated later."""

    @property
    def later(self) -> str:
        """SQL for whether a row of `audit_log` is of a later change. Indexes alone can nearly always tell."""
        if self.first_entry is None:
            return "false"
        if self.stragglers:
            return f"id >= {self.first_entry:d} AND change_set_id <> ALL ('{text_array(self.stragglers)}')"
        return f"id >= {self.first_entry:d}"


def boundary_at(tx: Transaction, moment: datetime) -> Boundary:
    """Each change counts by its own time, whatever its place in the trail."""
    first = tx.one(
        f"""SELECT min(position) AS position, min(entry) AS entry FROM (
                SELECT position, (SELECT min(id + 0) FROM audit_log WHERE change_set_id = s.id) AS entry
                FROM (SELECT id, position FROM change_sets WHERE at >= :moment AND position > {LATEST_SEED}
                      ORDER BY position + 0) s
                WHERE EXISTS (SELECT FROM audit_log WHERE change_set_id = s.id OFFSET 0)
                LIMIT {_WRITES_AT_ONCE}) earliest""",
        moment=moment,
    )
    if first["entry"] is None:
        return Boundary(None, [], is_blurred=False)
    stragglers = tx.rows(
        f"""SELECT CAST(id AS text), position > :position AS is_out_of_order FROM change_sets
            WHERE at < :moment AND (position > :position
                OR at >= CAST(:moment AS timestamptz) - interval '{_LONGEST_SHARED_WRITE}')""",
        moment=moment,
        position=first["position"],
    )
    is_blurred = any(row["is_out_of_order"] for row in stragglers)
    return Boundary(first["entry"], [row["id"] for row in stragglers], is_blurred)
