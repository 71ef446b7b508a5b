"""The ledger of the files whose bytes are kept outside the database."""

from collections.abc import Collection
from uuid import UUID

from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

UPLOAD_HOURS = 1
# Undoing the change that attached a file is final. The file of a removed attachment stays, since undo has no deadline.
_UNWANTED = f"""(is_discarded OR attachment_id IS NULL AND created_at < now() - interval '{UPLOAD_HOURS} hours'
    OR change_set_id IN (SELECT change_set_id FROM undone))"""


def reserve(tx: Transaction, size: int, caller_id: str, person_id: int | None) -> UUID:
    sql = "INSERT INTO stored_files (size, caller_id, person_id) VALUES (:size, :caller, :person) RETURNING key"
    key: UUID = tx.value(sql, size=size, caller=caller_id, person=person_id)
    return key


def find(tx: Transaction, key: UUID, caller_id: str, *, lock: bool = False) -> Row | None:
    """Its `size` and `attachment_id`, if it is the caller's and still wanted."""
    sql = f"""SELECT size, attachment_id FROM stored_files
              WHERE key = :key AND caller_id = :caller AND {_UNWANTED} IS NOT TRUE"""
    return tx.row(f"{sql} FOR UPDATE" if lock else sql, key=key, caller=caller_id)


def keep(tx: Transaction, key: UUID, attachment_id: int, change_set: UUID) -> None:
    sql = "UPDATE stored_files SET attachment_id = :attachment, change_set_id = :change WHERE key = :key"
    tx.execute(sql, key=key, attachment=attachment_id, change=change_set)


def discard_unless_attached(tx: Transaction, key: UUID) -> bool:
    sql = "UPDATE stored_files SET is_discarded = true WHERE key = :key AND attachment_id IS NULL"
    return bool(tx.execute(sql, key=key))


def discard(tx: Transaction, attachment_ids: Collection[int], person_ids: Collection[int]) -> int:
    """The files of these attachments, and whatever these people have sent. Returns how many."""
    return tx.execute(
        """UPDATE stored_files SET is_discarded = true
           WHERE NOT is_discarded AND (attachment_id = ANY (:attachments) OR person_id = ANY (:people))""",
        attachments=integer_array(attachment_ids),
        people=integer_array(person_ids),
    )


def next_unwanted(tx: Transaction) -> UUID | None:
    """It is locked, so that no upload can attach it while its bytes are destroyed."""
    key: UUID | None = tx.value(
        f"""SELECT key FROM stored_files WHERE {_UNWANTED} AND NOT EXISTS (SELECT FROM attachments WHERE file = key)
            ORDER BY is_discarded DESC LIMIT 1 FOR UPDATE SKIP LOCKED"""
    )
    return key


def count_discarded(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM stored_files WHERE is_discarded"))


def forget(tx: Transaction, key: UUID) -> None:
    tx.execute("DELETE FROM stored_files WHERE key = :key", key=key)


def wanted(tx: Transaction) -> list[UUID]:
    """Those that are attached, or that an undo could attach again."""
    return tx.column(f"SELECT key FROM stored_files WHERE attachment_id IS NOT NULL AND {_UNWANTED} IS NOT TRUE")


def sent_in_a_day(tx: Transaction, person_id: int, besides: UUID) -> Row:
    """How many `files` and `bytes`, with the uploads under way. Whoever else asks for this person waits for us."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot files'), :person)", person=person_id)
    return tx.one(
        """SELECT count(*) AS files, coalesce(sum(size), 0) AS bytes FROM stored_files
           WHERE person_id = :person AND key <> :key AND created_at > now() - interval '1 day'
               AND (attachment_id IS NOT NULL OR NOT is_discarded)""",
        person=person_id,
        key=besides,
    )


def folder(tx: Transaction) -> Row | None:
    """The `id` and the `place` of the folder that has this database's files, once it has one."""
    return tx.row("SELECT id, place FROM file_folder")


def claim_folder(tx: Transaction, folder_id: UUID, place: str) -> bool:
    sql = "INSERT INTO file_folder (id, place) VALUES (:id, :place) ON CONFLICT DO NOTHING"
    return bool(tx.execute(sql, id=folder_id, place=place))
