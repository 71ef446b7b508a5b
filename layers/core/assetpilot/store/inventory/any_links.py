"""The records that link to a record of any kind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from assetpilot.domain.kinds import LINKING_TO_ANY
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction


def count_on(tx: Transaction, table: str, ids: Iterable[int]) -> Counter[str]:
    """By their own table, how many link to these records."""
    sql = "SELECT count(*) FROM {} WHERE entity = :table AND record_id = ANY (:ids)"
    given = {"table": table, "ids": integer_array(ids)}
    return +Counter({kind.table: tx.value(sql.format(kind.table), **given) for kind in LINKING_TO_ANY})


def repoint(tx: Transaction, table: str, heirs: Mapping[int, int]) -> Counter[str]:
    """From each of the records to its heir. Returns how many moved, by kind."""
    sql = """UPDATE {} SET record_id = heir
             FROM unnest(CAST(:old AS integer[]), CAST(:new AS integer[])) moves (gone, heir)
             WHERE entity = :table AND record_id = gone"""
    given = {"table": table, "old": integer_array(heirs), "new": integer_array(heirs.values())}
    return Counter({kind.name: tx.execute(sql.format(kind.table), **given) for kind in LINKING_TO_ANY})


def lost_by_undo(tx: Transaction, undo: UUID, undone: Sequence[UUID]) -> Row | None:
    """The `entity` and `state` of one that the undo has taken away with its record, though another change made it."""
    return tx.row(
        """SELECT entity, before AS state FROM audit_log gone
           WHERE change_set_id = :undo AND entity = ANY (:tables) AND after IS NULL AND NOT EXISTS (
               SELECT FROM audit_log WHERE (entity, entity_id) = (gone.entity, gone.entity_id) AND before IS NULL
                   AND change_set_id = ANY (:undone))
           LIMIT 1""",
        undo=undo,
        undone=list(undone),
        tables=[kind.table for kind in LINKING_TO_ANY],
    )
