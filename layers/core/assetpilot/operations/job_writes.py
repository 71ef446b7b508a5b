"""How a job of the worker's own writes to the inventory."""

from collections.abc import Callable

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.writing import transact
from assetpilot.jobs.attempt import Attempt, TryLater
from assetpilot.store.transaction import Transaction

# With the runner's backoff, these outlast the longest import.
ATTEMPTS = 7


def write_or_try_later(attempt: Attempt, work: Callable[[Transaction], object]) -> None:
    def as_owner(tx: Transaction) -> None:
        attempt.require_own(tx)
        work(tx)

    try:
        transact(attempt.db, as_owner)
    except AssetPilotError as error:
        if error.code == "timeout":
            raise TryLater(error.message) from error
        raise
