"""What must hold once the runs are over, judged from the tables and from what the clients saw."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from assetpilot.domain.kinds import CONTENT_TABLES
from assetpilot.store.database import Database
from assetpilot.store.runs import run_events
from assetpilot.store.transaction import Transaction
from soak.client import Seen
from testkit.serving import named, shown_text
from testkit.workload import WRITES, answer_for, prompt_for


def violations(db: Database, clients: Sequence[Seen]) -> list[str]:
    with db.snapshot() as tx:
        found = [
            f"{seen.tag}: {fault}"
            for seen in clients
            for check in (_ending, _writes, _events)
            for fault in check(tx, seen)
        ]
        return [*found, *audit_against_tables(tx), *_audit_against_calls(tx)]


def _ending(tx: Transaction, seen: Seen) -> Iterator[str]:
    yield from seen.refusals
    runs = tx.rows("SELECT status, error, finished_at FROM runs WHERE prompt = :prompt", prompt=prompt_for(seen.tag))
    if len(runs) != 1:
        yield f"one request made {len(runs)} runs"
    for run in runs:
        if run["finished_at"] is None:
            yield f"run left unfinished, as {run['status']}"
        elif run["status"] != "succeeded":
            yield f"run ended as {run['status']}: {run['error']}"


def _writes(tx: Transaction, seen: Seen) -> Iterator[str]:
    made = tx.one(
        """SELECT (SELECT count(*) FROM checkouts WHERE asset_id = a.id) AS checkout_asset,
                  (SELECT count(in_at) FROM checkouts WHERE asset_id = a.id) AS checkin_asset,
                  (SELECT count(*) FROM maintenance_tasks WHERE asset_id = a.id) AS schedule_maintenance
           FROM assets a WHERE tag = :tag""",
        tag=seen.tag,
    )
    for name in WRITES:
        if made[name] != 1:
            yield f"write {'repeated' if made[name] else 'lost'}: {name} took effect {made[name]} times"
    # A call that ran twice may be refused or skipped the second time, and then only its result shows it.
    results = named(seen.events, "tool_result")
    confirmed = [each["name"] for each in results if not each["is_error"] and not each["output"]["data"].get("skipped")]
    if seen.done and (len(results), confirmed) != (len(WRITES), list(WRITES)):
        yield f"of {len(results)} calls, the client was told of changes by {confirmed}"


def _events(tx: Transaction, seen: Seen) -> Iterator[str]:
    stored = run_events.after(tx, UUID(seen.run_id), 0, limit=10**6) if seen.run_id else []
    ids = [event.id for event in seen.events]
    if missing := sorted(set(range(1, max([len(stored), *ids]) + 1)) - set(ids)):
        yield f"events missing: {missing}"
    elif len(ids) > len(set(ids)):
        yield f"events doubled: {sorted({each for each in ids if ids.count(each) > 1})}"
    elif seen.events != stored:
        yield "the events received are not the stored ones"
    if not seen.done or len(named(seen.events, "done")) != 1:
        yield "the stream did not end with one `done`"
    elif (shown := shown_text(seen.events)) != answer_for(seen.tag):
        yield f"the client shows {shown!r}"


def audit_against_tables(tx: Transaction) -> Iterator[str]:
    """Played from the start, the trail must have no gap, and must end in the tables as they are."""
    gaps = tx.rows(
        """SELECT entity, entity_id FROM (
               SELECT *, lag(after) OVER (PARTITION BY entity, entity_id ORDER BY id) AS previous FROM audit_log) l
           WHERE before IS DISTINCT FROM previous AND entity = ANY (:tables)""",
        tables=list(CONTENT_TABLES),
    )
    yield from (f"audit: the trail of {gap['entity']} {gap['entity_id']} has a gap" for gap in gaps)
    for table in CONTENT_TABLES:
        differing = tx.column(
            f"""SELECT coalesce(t.id, l.entity_id) FROM {table} t FULL JOIN (
                    SELECT DISTINCT ON (entity_id) entity_id, after FROM audit_log WHERE entity = :table
                    ORDER BY entity_id, id DESC) l ON l.entity_id = t.id
                WHERE l.after IS DISTINCT FROM to_jsonb(t)""",
            table=table,
        )
        yield from (f"audit: {table} {each} is not as the trail left it" for each in differing)


def _audit_against_calls(tx: Transaction) -> Iterator[str]:
    """Each confirmed call has its own change set, and no run has another."""
    unmatched = tx.rows(
        """SELECT run_id, step FROM (
               SELECT run_id, step, operation FROM change_sets s
               WHERE run_id IS NOT NULL AND EXISTS (SELECT FROM audit_log WHERE change_set_id = s.id)
               UNION ALL
               SELECT run_id, number, name FROM run_steps WHERE output ->> 'ok' = 'true') both_sides
           GROUP BY run_id, step, operation HAVING count(*) <> 2"""
    )
    yield from (f"audit: step {row['step']} of run {row['run_id']} and its change set disagree" for row in unmatched)
