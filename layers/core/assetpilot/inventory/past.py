"""The day from which a search looks at the records."""

from dataclasses import dataclass
from datetime import date

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.transaction import Transaction


@dataclass(frozen=True)
class Viewpoint:
    tx: Transaction
    """Every statement of the search goes through it."""
    clock: Clock

    def notes(self) -> list[str]:
        """What cannot be known of that day. It is asked after the search's statements have run."""
        return []


def viewpoint_of(tx: Transaction, kind: Kind, clock: Clock, as_of: date | None) -> Viewpoint:
    if as_of:
        raise invalid_fields([("as_of", "The past cannot be searched yet")])
    return Viewpoint(tx, clock)
