"""Ties a caller to a person of the inventory. Someone who has left is tied to nobody, and so is no employee."""

from dataclasses import replace
from datetime import date

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.transaction import Transaction

_HAS_NOT_LEFT = "(least(retired_on, leaves_on) <= :today) IS NOT TRUE"


def tied_by_id(tx: Transaction, caller: Caller, person_id: int, today: date) -> Caller:
    sql = f"SELECT id FROM people WHERE id = :id AND {_HAS_NOT_LEFT}"
    return _tied(caller, tx.value(sql, id=person_id, today=today))


def tied_by_email(tx: Transaction, caller: Caller, verified_email: str | None, today: date) -> Caller:
    """Only a person's present address counts, since a former one may have been given to somebody else."""
    sql = f"SELECT id FROM people WHERE lower(email) = lower(:email) AND {_HAS_NOT_LEFT}"
    tied = _tied(caller, tx.value(sql, email=verified_email, today=today) if verified_email else None)
    # The same account may have had a higher role, or been someone else's. Its runs from then stay out of reach.
    return replace(tied, id=f"{tied.id} as person {tied.person_id}") if tied.is_employee else tied


def _tied(caller: Caller, person_id: int | None) -> Caller:
    if person_id is None and caller.is_employee:
        message = "The inventory has no present employee with your verified email address or your token. Ask IT."
        raise AssetPilotError("forbidden", message)
    return replace(caller, person_id=person_id)
