"""The custom fields that are declared as dates, and their stored values."""

import json
from collections.abc import Sequence

from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import field_key
from assetpilot.store.transaction import Row, Transaction


def date_fields(tx: Transaction, kind: Kind) -> set[str]:
    """The `field_key` of each."""
    names = tx.column("SELECT field FROM field_types WHERE lower(of_kind) = :kind AND type = 'date'", kind=kind.name)
    return set(map(field_key, names))


def lock_with_other_than_dates(tx: Transaction, kind: Kind, keys: Sequence[str]) -> list[Row]:
    """The `id` and `extra` of each record in which one of the keys has a value that a search cannot read as a date."""
    return tx.rows(
        f"""SELECT id, extra FROM {kind.table} WHERE EXISTS (
                SELECT FROM jsonb_array_elements_text(:keys) key
                WHERE extra ->> key <> '' AND as_date(extra ->> key) IS NULL)
            ORDER BY id FOR NO KEY UPDATE""",
        keys=json.dumps(list(keys)),
    )
