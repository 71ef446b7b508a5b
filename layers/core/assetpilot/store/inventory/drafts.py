"""Judges the records that a link could point to, by trying each in a draft that is never written."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from assetpilot.domain.kinds import POLICIES
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import After, Policy, in_sql
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction


@dataclass(frozen=True)
class Draft:
    """A record as a form has it so far, and the link that is being chosen."""

    kind: Kind
    link: Field
    columns: Row
    """A new record has the id 0."""
    stored_link: int | None = None
    """To keep it is no change, and so wakes no rule."""

    @property
    def is_complete(self) -> bool:
        needed = (each.column for each in self.kind.fields if each.required and each.stored and each != self.link)
        return all(self.columns.get(column) is not None for column in needed)


def refusals(tx: Transaction, draft: Draft, ids: Sequence[int], now: datetime) -> dict[int, str]:
    """For each of the ids that the link would be refused, the first reason."""
    rows = tx.rows(
        f"""SELECT chosen.id, coalesce({", ".join([*_faults(draft), "NULL"])}) AS fault
            FROM unnest(CAST(:ids AS integer[])) chosen (id), jsonb_populate_record(
                CAST(NULL AS {draft.kind.table}),
                CAST(:columns AS jsonb) || jsonb_build_object('{draft.link.column}', chosen.id)) draft""",
        ids=integer_array(ids),
        columns=json.dumps(draft.columns, default=str),
        today=now.date(),
        now=now,
    )
    return {row["id"]: row["fault"] for row in rows if row["fault"] and row["id"] != draft.stored_link}


def closed(tx: Transaction, kind: Kind, ids: Sequence[int]) -> dict[int, str]:
    """For each of the ids whose record can be given nothing at all, the reason."""
    if not (stage := kind.closed):
        return {}
    sql = f"SELECT id, {stage.refusal} AS fault FROM {kind.table} WHERE id = ANY (:ids) AND {stage.is_reached}"
    return {row["id"]: row["fault"] for row in tx.rows(sql, ids=integer_array(ids))}


def _faults(draft: Draft) -> Iterator[str]:
    kind, link = draft.kind, draft.link
    if link.to == kind.table:
        yield f"CASE WHEN draft.id = chosen.id THEN 'That is this {kind.noun}.' END"
        if link.column == "parent_id":
            yield _lies_within(kind)
    for fault in link.refusals:
        yield in_sql(fault, kind.table, "draft")
    for other, policy in POLICIES:
        if other.table == kind.table and _wakes(policy, After(link.column)):
            yield in_sql(policy.foreseen or policy.fault, kind.table, "draft")
        elif draft.is_complete and _wakes(policy, After(link.column, table=kind.table)):
            yield _of_linked(kind, other, policy)


def _wakes(policy: Policy, change: After) -> bool:
    return any((after.table, after.column) == (change.table, change.column) for after in policy.after)


def _of_linked(kind: Kind, linked: Kind, policy: Policy) -> str:
    """The linked record's policy reads the draft's table, and is shown one that has the draft in it."""
    return f"""(WITH {kind.table} AS NOT MATERIALIZED (
                    SELECT * FROM {kind.table} WHERE id <> draft.id UNION ALL SELECT draft.*)
                SELECT {in_sql(policy.fault, linked.table)} FROM {linked.table} t WHERE t.id = chosen.id)"""


def _lies_within(kind: Kind) -> str:
    return f"""(WITH RECURSIVE above (id) AS (
                    SELECT chosen.id
                    UNION SELECT (SELECT parent_id FROM {kind.table} t WHERE t.id = above.id) FROM above)
                SELECT 'It lies within this {kind.noun}.' FROM above WHERE above.id = draft.id)"""
