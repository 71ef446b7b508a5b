"""Which channel has been told of which matches of which check."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from assetpilot.store.query import integer_array
from assetpilot.store.searching.selection import Order, Selection
from assetpilot.store.transaction import Transaction


class Announced(NamedTuple):
    of_kind: str
    record_ids: frozenset[int] = frozenset()
    is_broken: bool = False


def state_of_inventory(tx: Transaction, now: datetime) -> str:
    """It differs after each change, and each hour, since matches also follow the day and what is not audited.

    Changes are counted, because a slow one may commit after one with a later position.
    """
    return f"{now:%Y-%m-%dT%H} {tx.value('SELECT count(*) FROM change_sets')}"


def matching_ids(selection: Selection, order: Sequence[Order]) -> list[int]:
    ordered = selection.order_by(order)
    sql = f"SELECT json_agg(id) FROM (SELECT t.id {selection.sql} {ordered}) found"
    return selection.columns.tx.value(sql, **selection.columns.params) or []


def take_turns(tx: Transaction) -> None:
    """So that two workers do not both find a match unannounced."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot announcing matches'))")


def announced_to(tx: Transaction, channel_id: int) -> dict[int, Announced]:
    """By check."""
    rows = tx.rows(
        """SELECT check_id, of_kind, to_json(record_ids) AS ids, is_broken FROM announced_matches
           WHERE channel_id = :channel""",
        channel=channel_id,
    )
    return {row["check_id"]: Announced(row["of_kind"], frozenset(row["ids"]), row["is_broken"]) for row in rows}


def note_announced(tx: Transaction, channel_id: int, check_id: int, announced: Announced) -> None:
    tx.execute(
        """INSERT INTO announced_matches VALUES (:channel, :check, :kind, CAST(:ids AS bigint[]), :is_broken)
           ON CONFLICT (channel_id, check_id) DO UPDATE
           SET (of_kind, record_ids, is_broken) = (excluded.of_kind, excluded.record_ids, excluded.is_broken)""",
        channel=channel_id,
        check=check_id,
        kind=announced.of_kind,
        ids=integer_array(sorted(announced.record_ids)),
        is_broken=announced.is_broken,
    )


def note_checked(tx: Transaction, channel_id: int, state: str, existing_checks: Collection[int]) -> None:
    tx.execute("UPDATE channels SET checked_state = :state WHERE id = :id", id=channel_id, state=state)
    tx.execute(
        "DELETE FROM announced_matches WHERE channel_id = :id AND check_id <> ALL (CAST(:checks AS integer[]))",
        id=channel_id,
        checks=integer_array(existing_checks),
    )
