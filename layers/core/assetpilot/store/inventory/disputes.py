"""What lies behind a discrepancy: the source's value as it would be stored."""

from collections.abc import Iterable

from assetpilot.domain.custody import held_as
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction


def unsettled(tx: Transaction, ids: Iterable[int]) -> list[Row]:
    """A dispute of custody has a `said_status` and a `said_holder`, and any other has what was `said`."""
    return tx.rows(
        f"""SELECT d.id, asset_id, person_id, source, d.name, field, said, said_status, said_holder,
                   {held_as("a")} AS held_as
            FROM unsettled_disputes d LEFT JOIN assets a ON a.id = asset_id WHERE d.id = ANY (:ids) ORDER BY d.id""",
        ids=integer_array(ids),
    )
