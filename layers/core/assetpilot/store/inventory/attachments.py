"""The statements of an upload and of a download."""

from uuid import UUID

from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.transaction import Row, Transaction

_ON_RECORD = """attachments a JOIN stored_files f ON f.key = a.file
    WHERE entity = :entity AND record_id = :record AND f.person_id IS NOT DISTINCT FROM CAST(:person AS integer)
        AND (shared OR f.person_id IS NULL)"""


def takes_files_from(tx: Transaction, kind: Kind, record_id: int, person_id: int) -> bool:
    if not (kind.own and kind.own.takes_files):
        return False
    test = kind.own.takes_files.format(t="t", me="CAST(:me AS integer)")
    return bool(tx.value(f"SELECT {test} FROM {kind.table} t WHERE id = :id", id=record_id, me=person_id))


def sent_to(tx: Transaction, kind: Kind, record_id: int, person_id: int | None) -> list[Row]:
    """The record's files from operators, or else that person's own that they still see. Others wait for us."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext(:entity), :record)", entity=kind.table, record=record_id)
    return tx.rows(f"SELECT a.* FROM {_ON_RECORD}", entity=kind.table, record=record_id, person=person_id)


def file_of(tx: Transaction, attachment_id: int) -> UUID | None:
    key: UUID | None = tx.value("SELECT file FROM attachments WHERE id = :id", id=attachment_id)
    return key
