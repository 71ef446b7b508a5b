"""The statements of an upload, a download and an erasure."""

from collections.abc import Collection
from uuid import UUID

from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.query import integer_array, text_array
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


def of_people(tx: Transaction, person_ids: Collection[int], personal_tables: Collection[str]) -> list[int]:
    """Those that they sent, and those of their own records, even if the attachment or its record has been removed."""
    return tx.column(
        f"""WITH last AS (
                SELECT DISTINCT ON (entity_id) entity_id AS id, coalesce(after, before) ->> 'entity' AS of_entity,
                    CAST(coalesce(after, before) ->> 'record_id' AS integer) AS record
                FROM audit_log l JOIN change_sets s ON s.id = change_set_id
                WHERE entity = 'attachments' AND position > {LATEST_SEED} ORDER BY entity_id, l.id DESC)
            SELECT id FROM last
            WHERE id IN (SELECT attachment_id FROM stored_files WHERE person_id = ANY (:people))
                OR of_entity = 'people' AND record = ANY (:people)
                OR of_entity = ANY (CAST(:tables AS text[])) AND (
                    SELECT CAST(coalesce(after, before) ->> 'person_id' AS integer) FROM audit_log
                    WHERE entity = of_entity AND entity_id = record ORDER BY id DESC LIMIT 1) = ANY (:people)""",
        people=integer_array(person_ids),
        tables=text_array(personal_tables),
    )
