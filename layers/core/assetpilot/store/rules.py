"""Runs the kinds' rules over the records that the write under way has changed, which its audit rows name."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from assetpilot.domain.kinds import CONSEQUENCES, links_to
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.rules import After, Consequence, Policy, in_sql
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

_OWN = "change_set_id = (SELECT CAST(CAST(current_setting('assetpilot.change_set') AS jsonb) ->> 'id' AS uuid))"
# OFFSET makes this a range of ids. By its change set, each batch of an import would read all the earlier ones.
_WRITTEN = f"SELECT * FROM (SELECT * FROM audit_log WHERE id > :since AND id <= :until OFFSET 0) recent WHERE {_OWN}"

_UNJUDGED_RULES = ", ".join(f"'{rule.name}'" for _, rule in CONSEQUENCES if not rule.is_judged)


class Stretch(NamedTuple):
    """The write's audit rows that have ids above `since` and up to `until`, and the tables that they are about."""

    since: int
    until: int
    tables: Sequence[str]


def mark_judged(tx: Transaction) -> None:
    """No rule is to look at what has been written so far. A rollback takes the mark back, as it does the rows."""
    tx.execute("SELECT set_config('assetpilot.judged', CAST(coalesce(max(id), 0) AS text), true) FROM audit_log")


def take_unjudged(tx: Transaction) -> Stretch | None:
    """What has been written since the mark, which moves past it."""
    since = int(tx.value("SELECT current_setting('assetpilot.judged')"))
    last_ids = tx.rows(
        f"SELECT entity, max(id) AS id FROM ({_WRITTEN}) written GROUP BY entity", since=since, until=2**63 - 1
    )
    if not last_ids:
        return None
    mark_judged(tx)
    return Stretch(since, max(row["id"] for row in last_ids), [row["entity"] for row in last_ids])


def woken(
    tx: Transaction, stretch: Stretch, rules: Sequence[tuple[Kind, Consequence | Policy]], now: datetime
) -> dict[str, set[int]]:
    """For the name of each rule that the stretch wakes, the ids of the records that it is to look at."""
    wakings = [
        (rule.name, _waking(kind, rule, after))
        for kind, rule in rules
        for after in rule.after
        if (after.table or kind.table) in stretch.tables
    ]
    if not wakings:
        return {}
    # One pass over the rows, in which each meets every test.
    lists = ", ".join(f"{sql} AS waking_{number}" for number, (_, sql) in enumerate(wakings))
    row = tx.one(f"SELECT {lists} FROM ({_WRITTEN}) written", since=stretch.since, until=stretch.until, **_time(now))
    found: dict[str, set[int]] = {}
    for (name, _), ids in zip(wakings, row.values(), strict=True):
        if records := set(ids or ()) - {None}:
            found.setdefault(name, set()).update(records)
    return found


def follow(
    tx: Transaction, kind: Kind, rule: Consequence, ids: Collection[int], stretch: Stretch | None, now: datetime
) -> int:
    """Returns how many records it changed. Their audit rows name the rule."""
    tx.execute("SELECT set_config('assetpilot.rule', :name, true)", name=rule.name)
    steps = "".join(f", {name} AS ({query})" for name, query in rule.steps.items())
    changed = tx.execute(
        f"""WITH written AS ({_WRITTEN} AND entity = :table AND entity_id = ANY (:ids))
            {in_sql(f"{steps} {rule.statement}", kind.table)}""",
        since=stretch.since if stretch else 0,
        until=stretch.until if stretch else 0,
        table=rule.after[0].table or kind.table,
        ids=integer_array(ids),
        **_time(now),
    )
    tx.execute("SELECT set_config('assetpilot.rule', '', true)")
    return changed


def just_changed_by(tx: Transaction, rule: Consequence) -> list[int]:
    """The ids of the records that it has changed since the mark."""
    since = int(tx.value("SELECT current_setting('assetpilot.judged')"))
    sql = f"SELECT DISTINCT entity_id FROM ({_WRITTEN}) written WHERE rule = :name"
    return tx.column(sql, since=since, until=2**63 - 1, name=rule.name)


def lock_subjects(tx: Transaction, kind: Kind, policy: Policy, ids: Collection[int]) -> None:
    lock = "NO KEY UPDATE" if policy.is_exclusive else "SHARE"
    tx.execute(
        f"""SELECT FROM {kind[policy.about].to or kind.table}
            WHERE id = ANY (ARRAY(SELECT {policy.about} FROM {kind.table} WHERE id = ANY (:ids)))
            ORDER BY id FOR {lock}""",
        ids=integer_array(ids),
    )


def faults(tx: Transaction, kind: Kind, policy: Policy, ids: Collection[int], now: datetime) -> list[Row]:
    """Of each record that breaks the policy: its `id`, the id of the record that this is `about`, and the `fault`."""
    return tx.rows(
        f"""SELECT * FROM (SELECT t.id, t.{policy.about} AS about, {in_sql(policy.fault, kind.table)} AS fault
                           FROM {kind.table} t WHERE t.id = ANY (:ids) OFFSET 0) judged
            WHERE fault IS NOT NULL ORDER BY id""",
        ids=integer_array(ids),
        **_time(now),
    )


def touched_after(
    tx: Transaction, change_sets: Sequence[UUID], table: str, ids: Collection[int], wakings: Sequence[After] = ()
) -> set[int]:
    """Those of the records that another write has changed, or linked something to, since the first of these.

    So are those that a later change bears on, by one of the `wakings`.
    """
    records = ["entity_id", *(each.judges for each in wakings if each.judges)]
    mentions = [f"(CASE entity WHEN '{table}' THEN {record} END)" for record in records]
    mentions += [
        f"(CASE entity WHEN '{kind.table}' THEN CAST(after ->> '{link.column}' AS integer) END)"
        for kind, link in links_to(table)
    ]
    touched = tx.column(
        f"""SELECT DISTINCT mentioned.id
            FROM (SELECT id FROM change_sets WHERE id <> ALL (:change_sets) AND position > (
                      SELECT min(position) FROM change_sets WHERE id = ANY (:change_sets)) OFFSET 0) later,
                LATERAL (SELECT * FROM audit_log WHERE change_set_id = later.id AND NOT {_OWN} OFFSET 0) written,
                LATERAL (VALUES {", ".join(mentions)}) mentioned (id)
            WHERE mentioned.id = ANY (:ids)""",
        change_sets=list(change_sets),
        ids=integer_array(ids),
    )
    return set(touched)


def _waking(kind: Kind, rule: Consequence | Policy, after: After) -> str:
    old, new = f"(before ->> '{after.column}')", f"(after ->> '{after.column}')"
    # A policy judges records of its own kind, to which another table's column links.
    record = f"CAST({new} AS integer)" if after.table and isinstance(rule, Policy) else "entity_id"
    counts = f"(rule IN ({_UNJUDGED_RULES})) IS NOT TRUE" if isinstance(rule, Policy) else "true"
    return f"""json_agg({after.judges or record}) FILTER (WHERE
        CASE WHEN entity = '{after.table or kind.table}' AND {counts} AND {old} IS DISTINCT FROM {new}
        THEN (SELECT {in_sql(after.test, kind.table)} FROM (SELECT {old} AS old, {new} AS new) change) END)"""


def _time(now: datetime) -> Row:
    return {"today": now.date(), "now": now}
