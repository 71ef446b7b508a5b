"""What must hold after writers have fought over the same records."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from assetpilot.store.transaction import Transaction

_NO_CYCLE = """WITH RECURSIVE up (id, above) AS (
    SELECT id, {link} FROM {table} UNION SELECT up.id, t.{link} FROM up JOIN {table} t ON t.id = above)
    SELECT id FROM up WHERE id = above"""
# Each gives the records that break it.
_RULES = {
    "is checked out with no open loan to its custodian": """SELECT id FROM assets a WHERE status = 'checked_out'
        AND NOT EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL AND person_id = custodian_id)""",
    "is available or retired, and on loan": """SELECT a.id FROM assets a JOIN checkouts ON asset_id = a.id
        WHERE in_at IS NULL AND status IN ('available', 'retired')""",
    "has left, and still holds a seat": """SELECT p.id FROM people p JOIN licence_seats ON person_id = p.id
        WHERE retired_on IS NOT NULL""",
    "has more seats in use than it has": """SELECT id FROM licences l
        WHERE seats < (SELECT count(*) FROM licence_seats WHERE licence_id = l.id)""",
    "overlaps another reservation": """SELECT a.id FROM reservations a JOIN reservations b USING (asset_id)
        WHERE a.id < b.id AND a.starts_on <= b.ends_on AND b.starts_on <= a.ends_on""",
    "is a location within itself": _NO_CYCLE.format(table="locations", link="parent_id"),
    "is a part of itself": _NO_CYCLE.format(table="assets", link="parent_id"),
    "is their own manager": _NO_CYCLE.format(table="people", link="manager_id"),
    # From the trail, so that it is also seen where a later write has mended it.
    "was on two loans at once": """SELECT DISTINCT asset FROM (
        SELECT asset, sum(step) OVER (PARTITION BY asset ORDER BY last) AS open FROM (
            SELECT asset, change_set_id, max(l.id) AS last, sum(step) AS step
            FROM audit_log l, LATERAL (VALUES (before, -1), (after, 1)) side (state, step),
                LATERAL (SELECT state ->> 'asset_id') link (asset)
            WHERE entity = 'checkouts' AND state IS NOT NULL AND state ->> 'in_at' IS NULL GROUP BY 1, 2) changes
        ) running WHERE open > 1""",
    "is an alert that was stored twice": "SELECT min(id) FROM alerts GROUP BY fingerprint HAVING count(*) > 1",
}


def broken_rules(tx: Transaction) -> Iterator[str]:
    return (f"record {id} {rule}" for rule, sql in _RULES.items() for id in tx.column(sql))


def unconfirmed_writes(tx: Transaction, confirmed: Collection[str]) -> Iterator[str]:
    """Clients repeat a request until it is answered, so the writes over HTTP are those that they were told of."""
    rows = tx.rows("SELECT CAST(id AS text) AS id, operation FROM change_sets WHERE face = 'http' AND run_id IS NULL")
    stored = {row["id"] for row in rows}
    # No client hears of an alert's change or a sync's, and the imports of files have a check of their own.
    answered = {row["id"] for row in rows if row["operation"] not in ("alert", "import")}
    yield from (f"change {id} was made, and no client was told" for id in answered - set(confirmed))
    yield from (f"change {id} was confirmed, and is not stored" for id in set(confirmed) - stored)


def unapproved_writes(tx: Transaction) -> Iterator[str]:
    """Each run asks for one write, which needs approval."""
    runs = tx.rows(
        """SELECT id, status, error ->> 'code' AS code,
               (SELECT count(*) FROM change_sets WHERE run_id = r.id) AS writes,
               (SELECT count(*) FROM proposals p JOIN decisions d ON d.proposal_id = p.id
                WHERE run_id = r.id AND approved) AS approvals
           FROM runs r"""
    )
    for run in runs:
        # A proposal lasts a day, and a killed server wakes a day later.
        if run["status"] != "succeeded" and run["code"] != "approval_expired":
            yield f"run {run['id']} is {run['status']}: {run['code']}"
        if run["writes"] > min(run["approvals"], 1):
            yield f"run {run['id']} wrote {run['writes']} times on {run['approvals']} approvals"


def unannounced(tx: Transaction, deliveries: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    """Every change but an alert's reaches the webhook, under one id however often it arrives."""
    ids = Counter(each["data"]["change_id"] for each in dict(deliveries).values() if each["type"] == "record.changed")
    changes = tx.rows(
        """SELECT CAST(s.id AS text) AS id, operation, concat_ws(' ', q.status, q.error) AS job
           FROM change_sets s LEFT JOIN queue q ON q.payload -> 'data' ->> 'change_id' = CAST(s.id AS text)
           WHERE operation NOT IN ('seed', 'alert') AND EXISTS (SELECT FROM audit_log WHERE change_set_id = s.id)"""
    )
    for change in changes:
        if (count := ids[change["id"]]) != 1:
            yield f"{change['operation']} {change['id']} came under {count} ids; its delivery: {change['job']}"
