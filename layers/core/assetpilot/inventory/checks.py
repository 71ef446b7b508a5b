"""The saved questions that should have no matches."""

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import Clause
from assetpilot.store.transaction import Transaction


def conditions_of(tx: Transaction, kind: Kind, name: str) -> tuple[Clause, ...]:
    for check in kind.checks:
        if check.title.casefold() == name.casefold():
            return tuple(check.where)
    raise invalid_fields([("check", f"No check of {kind.name} has this name")])
