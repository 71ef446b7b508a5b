"""Budgets and the holds on them. Whoever holds a budget's lock is alone in spending from it."""

import json
from datetime import date
from uuid import UUID

from assetpilot.domain.spending import Allowance, Cost
from assetpilot.store.transaction import Row, Transaction

# No call lasts longer, so an older hold will never be settled.
_UNDER_WAY = "NOT settled AND made_at > clock_timestamp() - interval '15 minutes'"
_DAY = f"""SELECT coalesce(sum(microdollars) FILTER (WHERE NOT ({_UNDER_WAY})), 0) AS spent,
                  coalesce(sum(microdollars) FILTER (WHERE {_UNDER_WAY}), 0) AS held
           FROM budget_holds WHERE billed_on = :day"""
_BUDGET = "SELECT *, extract(epoch FROM deadline - clock_timestamp()) AS seconds_left FROM budgets WHERE id = :id"


def open_budget(tx: Transaction, budget_id: UUID, allowance: Allowance) -> None:
    """Harmless to repeat."""
    tx.execute(
        """INSERT INTO budgets (id, money_microdollars, model_calls, queries, deadline)
           VALUES (:id, :money_microdollars, :model_calls, :queries, :deadline) ON CONFLICT DO NOTHING""",
        id=budget_id,
        **allowance._asdict(),
    )


def read(tx: Transaction, budget_id: UUID, *, lock: bool = False) -> Row:
    return tx.one(f"{_BUDGET} FOR NO KEY UPDATE" if lock else _BUDGET, id=budget_id)


def cost(tx: Transaction, budget_id: UUID, share: str | None = None) -> Cost:
    """Of the whole job, or the money and calls of one share."""
    return Cost(
        **tx.one(
            """SELECT coalesce(sum(microdollars), 0) AS money_microdollars, count(*) AS model_calls,
                      count(*) FILTER (WHERE NOT settled) AS unsettled_calls,
                      coalesce(sum(input_tokens), 0) AS input_tokens, coalesce(sum(output_tokens), 0) AS output_tokens,
                      (SELECT queries_made FROM budgets WHERE id = :id) AS queries
               FROM budget_holds WHERE budget_id = :id AND (share = :share OR CAST(:share AS text) IS NULL)""",
            id=budget_id,
            share=share,
        )
    )


def lock_day(tx: Transaction, day: date) -> tuple[int, int]:
    """What the day has cost so far, and what calls that are under way have held back."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('daily cost'))")
    row = tx.one(_DAY, day=day)
    return int(row["spent"]), int(row["held"])


def day_of_employees(tx: Transaction, day: date, person_id: int | None = None) -> tuple[int, int]:
    """The same for one employee's runs, or for those of all of them. Take the day's lock first."""
    row = tx.one(
        f"""{_DAY} AND budget_id IN (
                SELECT id FROM runs
                WHERE caller_role = 'employee' AND caller_person = coalesce(:person, caller_person))""",
        day=day,
        person=person_id,
    )
    return int(row["spent"]), int(row["held"])


def reserve(tx: Transaction, budget_id: UUID, share: str | None, billed_on: date | None, microdollars: int) -> int:
    return int(
        tx.value(
            """INSERT INTO budget_holds (budget_id, share, billed_on, microdollars)
               VALUES (:id, :share, :billed_on, :microdollars) RETURNING id""",
            id=budget_id,
            share=share,
            billed_on=billed_on,
            microdollars=microdollars,
        )
    )


def settle(tx: Transaction, reservation_id: int, microdollars: int, input_tokens: int, output_tokens: int) -> None:
    tx.execute(
        """UPDATE budget_holds SET settled = true, microdollars = :microdollars, input_tokens = :input,
               output_tokens = :output WHERE id = :id AND NOT settled""",
        id=reservation_id,
        microdollars=microdollars,
        input=input_tokens,
        output=output_tokens,
    )


def lower_latest(tx: Transaction, budget_id: UUID, microdollars: int) -> None:
    """Only if it is unsettled, which it stays, so that a call that is still alive can yet put in its price."""
    tx.execute(
        """UPDATE budget_holds SET microdollars = least(microdollars, :microdollars)
           WHERE id = (SELECT max(id) FROM budget_holds WHERE budget_id = :id) AND NOT settled""",
        id=budget_id,
        microdollars=microdollars,
    )


def count_query(tx: Transaction, budget_id: UUID) -> None:
    tx.execute("UPDATE budgets SET queries_made = queries_made + 1 WHERE id = :id", id=budget_id)


def stop(tx: Transaction, budget_id: UUID, refusal: Row) -> None:
    tx.execute(
        "UPDATE budgets SET refusal = :refusal WHERE id = :id AND refusal IS NULL",
        id=budget_id,
        refusal=json.dumps(refusal),
    )
