"""Callers who are tied to a person."""

from assetpilot.domain.caller import Caller, Role
from assetpilot.store.inventory.references import PERSON, resolve


def caller_for(db, person, role=Role.EMPLOYEE, face="http"):
    with db.snapshot() as tx:
        found = resolve(tx, PERSON, person)
    return Caller(f"test:{found['id']} {role} {face}", found["name"], role, face, person_id=found["id"])
