"""A holder's answers about their own assets."""

from collections.abc import Sequence
from datetime import datetime

from assetpilot.domain.holdings import applying_terms, is_in_open_round, is_open_dispute, version_of
from assetpilot.store.query import LIVE, integer_array
from assetpilot.store.transaction import Row, Transaction

COPIED = "person_id, asset_id, person_name, email, tag, asset_name, serial"
COPIES = "p.id, a.id, p.name, p.email, a.tag, a.name, a.serial"
"""Of the person `p` and the asset `a`, for the columns in `COPIED`."""
_SUPERSEDED = "The holder has answered again since."
_THEIRS = "c.person_id = :person AND c.asset_id = :asset"


def holding(tx: Transaction, person_id: int, asset_id: int) -> Row | None:
    """The asset with its open loan and the terms that apply, if this person holds it."""
    terms = applying_terms("text", "a.category")
    return tx.row(
        f"""SELECT a.id, tag, a.name AS asset_name, serial, p.name AS person_name, loan.id AS loan_id,
                   accepted_at, accepted_terms, confirmed_at, {terms} AS terms, {version_of(terms)} AS terms_version
            FROM assets a JOIN people p ON p.id = custodian_id
            LEFT JOIN checkouts loan ON loan.asset_id = a.id AND in_at IS NULL
            WHERE a.id = :asset AND custodian_id = :person AND {LIVE}""",
        asset=asset_id,
        person=person_id,
    )


def held_by(tx: Transaction, person_id: int) -> list[Row]:
    sql = f"SELECT tag, name AS asset_name FROM assets WHERE custodian_id = :person AND {LIVE} ORDER BY tag"
    return tx.rows(sql, person=person_id)


def asked_of(tx: Transaction, person_id: int, ids: Sequence[int]) -> list[Row]:
    return tx.rows(
        f"""SELECT id, asset_id, tag, asset_name, {is_in_open_round("c")} AS is_open
            FROM confirmations c WHERE id = ANY (:ids) AND person_id = :person AND round_id IS NOT NULL ORDER BY id""",
        ids=integer_array(ids),
        person=person_id,
    )


def hold_rounds_open(tx: Transaction, person_id: int) -> None:
    """So that none of this person's rounds closes between finding it open and answering in it."""
    tx.execute(
        """SELECT FROM confirmation_rounds
           WHERE status = 'open' AND id IN (SELECT round_id FROM confirmations WHERE person_id = :person)
           ORDER BY id FOR SHARE""",
        person=person_id,
    )


def said_of(tx: Transaction, person_id: int, asset_id: int) -> list[Row]:
    """The latest answer comes first."""
    return tx.rows(
        f"""SELECT id, answer, answered_at, notes, {is_in_open_round("c")} AS is_open,
                   {is_open_dispute("c")} AS is_disputed
            FROM confirmations c WHERE {_THEIRS} ORDER BY answered_at DESC NULLS LAST, id DESC""",
        person=person_id,
        asset=asset_id,
    )


def answer_all(tx: Transaction, ids: Sequence[int], answer: str, notes: str | None, now: datetime) -> None:
    tx.execute(
        """UPDATE confirmations SET answer = :answer, notes = :notes, answered_at = :now, resolution = NULL
           WHERE id = ANY (:ids)""",
        ids=integer_array(ids),
        answer=answer,
        notes=notes,
        now=now,
    )


def add_unasked(tx: Transaction, person_id: int, asset_id: int, answer: str, notes: str | None, now: datetime) -> None:
    tx.execute(
        f"""INSERT INTO confirmations ({COPIED}, answer, notes, answered_at)
            SELECT {COPIES}, :answer, :notes, :now FROM people p, assets a WHERE p.id = :person AND a.id = :asset""",
        person=person_id,
        asset=asset_id,
        answer=answer,
        notes=notes,
        now=now,
    )


def supersede(tx: Transaction, ids: Sequence[int]) -> None:
    sql = "UPDATE confirmations SET resolution = :words WHERE id = ANY (:ids)"
    tx.execute(sql, ids=integer_array(ids), words=_SUPERSEDED)


def said_before_this_run(tx: Transaction) -> list[str] | None:
    """What the model has written in the earlier runs of this write's conversation. None if it is not a run's write."""
    run_id = tx.value("SELECT CAST(current_setting('assetpilot.change_set') AS jsonb) ->> 'run_id'")
    if run_id is None:
        return None
    contents = tx.column(
        """SELECT content FROM runs own JOIN runs earlier USING (conversation_id) JOIN run_steps ON run_id = earlier.id
           WHERE own.id = :run AND earlier.position < own.position AND kind = 'model' AND content IS NOT NULL""",
        run=run_id,
    )
    return ["".join(block["text"] for block in content if block["type"] == "text") for content in contents]
