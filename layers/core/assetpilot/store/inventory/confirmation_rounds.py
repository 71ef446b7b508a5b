"""Asking many holders at once. No statement here is repeated for each of them."""

from collections.abc import Sequence
from datetime import date, datetime

from assetpilot.domain.custody import held_as
from assetpilot.domain.holdings import awaits_answer, is_held
from assetpilot.domain.kinds.confirmation_rounds import RESULTS
from assetpilot.store.inventory.confirmations import COPIED, COPIES
from assetpilot.store.query import LIVE, integer_array
from assetpilot.store.transaction import Row, Transaction

_HELD = f"FROM people p JOIN assets a ON a.custodian_id = p.id WHERE p.id = ANY (:people) AND a.{LIVE}"
_WHY_LEFT_OUT = f"""CASE WHEN a.status = 'in_use' AND {held_as("a")} = 'installed' THEN 'installed'
    WHEN p.retired_on <= :today THEN 'of_leavers' WHEN a.status = 'maintenance' THEN 'in_repair' END"""
_MESSAGE = "CASE WHEN p.email IS NULL THEN 'no_email' WHEN :has_channel THEN 'sent' ELSE 'no_channel' END"


def departments(tx: Transaction) -> list[str]:
    return tx.column("SELECT DISTINCT department FROM people WHERE department IS NOT NULL ORDER BY 1")


def people_in(tx: Transaction, spellings: Sequence[str] | None) -> list[int]:
    """Those of a department, or everyone for None."""
    if spellings is None:
        return tx.value("SELECT json_agg(id) FROM people") or []
    return tx.value("SELECT json_agg(id) FROM people WHERE department = ANY (:names)", names=list(spellings)) or []


def count_holdings(tx: Transaction, people: Sequence[int], today: date) -> dict[str, int]:
    """How many of their assets would be `asked` about, and how many are left out for each reason."""
    sql = f"SELECT coalesce({_WHY_LEFT_OUT}, 'asked') AS fate, count(*) {_HELD} GROUP BY 1"
    return {row["fate"]: row["count"] for row in tx.rows(sql, people=integer_array(people), today=today)}


def add_questions(tx: Transaction, round_id: int, people: Sequence[int], now: datetime, has_channel: bool) -> None:
    """`now` is in the inventory's zone."""
    tx.execute(
        f"""INSERT INTO confirmations (round_id, {COPIED}, asked_at, message)
            SELECT :round, {COPIES}, :now, {_MESSAGE} {_HELD} AND {_WHY_LEFT_OUT} IS NULL
            ORDER BY lower(p.name), p.id, a.tag""",
        round=round_id,
        people=integer_array(people),
        now=now,
        today=now.date(),
        has_channel=has_channel,
    )


def retry_unreached(tx: Transaction, round_id: int, today: date, has_channel: bool) -> None:
    """An email or a channel may have been added since."""
    tx.execute(
        f"""UPDATE confirmations c SET message = {_MESSAGE}, email = p.email FROM people p
            WHERE p.id = c.person_id AND round_id = :round AND message NOT IN ('sent', {_MESSAGE})
                AND {awaits_answer("c")} AND (p.retired_on <= :today) IS NOT TRUE""",
        round=round_id,
        today=today,
        has_channel=has_channel,
    )


def note_delivery(tx: Transaction, round_name: str, person_id: int, event: str) -> None:
    """Their open questions have `failed` if no message about them has arrived or is on its way, by any channel."""
    sql = "SELECT id FROM confirmation_rounds WHERE lower(name) = lower(:name) AND status = 'open' FOR SHARE"
    if (round_id := tx.value(sql, name=round_name)) is None:
        return
    may_arrive = tx.value(
        """SELECT true FROM queue WHERE type = 'delivery' AND status NOT IN ('failed', 'cancelled')
               AND starts_with(title, :event) AND payload -> 'data' ->> 'round' = :name
               AND payload -> 'data' -> 'person' ->> 'id' = :person LIMIT 1""",
        event=event,
        name=round_name,
        person=str(person_id),
    )
    old, new = ("failed", "sent") if may_arrive else ("sent", "failed")
    tx.execute(
        """UPDATE confirmations SET message = :new
           WHERE round_id = :round AND person_id = :person AND answer = 'no_answer' AND message = :old""",
        round=round_id,
        person=person_id,
        old=old,
        new=new,
    )


def awaited(tx: Transaction, round_id: int, today: date) -> list[Row]:
    """The questions that somebody can still answer, by person."""
    return tx.json_rows(
        f"""SELECT c.id, person_id, tag, asset_name, serial FROM confirmations c JOIN people p ON p.id = person_id
            WHERE round_id = :round AND {awaits_answer("c")} AND (p.retired_on <= :today) IS NOT TRUE
            ORDER BY person_id, c.id""",
        round=round_id,
        today=today,
    )


def open_ones(tx: Transaction) -> list[Row]:
    return tx.rows("SELECT id, name FROM confirmation_rounds WHERE status = 'open' ORDER BY id")


def latest(tx: Transaction) -> int | None:
    found: int | None = tx.value("SELECT max(id) FROM confirmation_rounds")
    return found


def named(tx: Transaction, name: str) -> Row | None:
    return tx.row("SELECT id, status FROM confirmation_rounds WHERE lower(name) = lower(:name)", name=name)


def asks_about_all(tx: Transaction, round_id: int, people: Sequence[int], today: date) -> bool:
    """Whether a new round for these people would have no question that this one lacks."""
    return not tx.value(
        f"""SELECT true {_HELD} AND {_WHY_LEFT_OUT} IS NULL AND NOT EXISTS (
                SELECT FROM confirmations WHERE round_id = :round AND person_id = p.id AND asset_id = a.id) LIMIT 1""",
        round=round_id,
        people=integer_array(people),
        today=today,
    )


def tally(tx: Transaction, round_id: int) -> Row:
    """How many `people` and `assets` it has, how many assets have each result, and how many have `moved_on`.

    `of_leavers` counts the unanswered ones that are still with somebody who has left.
    """
    results = ", ".join(f"count(*) FILTER (WHERE {test}) AS {name}" for name, test in RESULTS.items())
    return tx.one(
        f"""SELECT count(DISTINCT person_id) AS people, count(*) AS assets, {results},
                   count(*) FILTER (WHERE answer = 'no_answer' AND NOT {is_held("c")}) AS moved_on,
                   count(*) FILTER (WHERE answer = 'no_answer' AND {is_held("c")} AND person_id IN (
                       SELECT id FROM people WHERE retired_on IS NOT NULL)) AS of_leavers
            FROM confirmations c WHERE round_id = :round""",
        round=round_id,
    )


def people_with(tx: Transaction, round_id: int, result: str, limit: int) -> Row:
    """`{total, items}` of the people who have an asset with that result."""
    rows = tx.rows(
        f"""SELECT min(person_name) AS person, count(*) AS assets, nullif(min(message), 'sent') AS why,
                   count(*) OVER () AS total
            FROM confirmations WHERE round_id = :round AND {RESULTS[result]}
            GROUP BY person_id ORDER BY min(id) LIMIT :limit""",
        round=round_id,
        limit=limit,
    )
    return {"total": rows[0]["total"] if rows else 0, "items": rows}
