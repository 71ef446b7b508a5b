"""Erasing the files that are about a person, or that they sent. Nothing reads what is in a file."""

from collections.abc import Collection

from assetpilot.domain.erasing import Closeness, Phrase
from assetpilot.domain.kinds import attachments
from assetpilot.inventory.erasure.own_records import PERSONAL
from assetpilot.inventory.erasure.sweep import Swept
from assetpilot.store import erasure
from assetpilot.store.inventory import attachments as stored
from assetpilot.store.inventory import editing, stored_files
from assetpilot.store.transaction import Row, Transaction

_BLANK: Row = {"name": "Erased file", "sha256": ""}


def erase_files(tx: Transaction, person_ids: Collection[int], swept: Swept) -> list[Row]:
    """Returns every state that they have had. Their bytes are only marked, and are destroyed after the commit."""
    table, ids = attachments.KIND.table, stored.of_people(tx, person_ids, [kind.table for kind in PERSONAL])
    editing.delete_all(tx, table, ids)
    swept.files = stored_files.discard(tx, ids, person_ids)
    versions = erasure.versions_of(tx, table, ids)
    history = {
        row["place"]: {side: row[side] | _BLANK for side in ("before", "after") if row[side]} for row in versions
    }
    erasure.write(tx, erasure.tables(tx)["audit_log"], history)
    swept.erased["audit_log"] += len(history)
    return [state for row in versions for state in (row["before"], row["after"]) if state and state["sha256"]]


def phrases_of_files(files: list[Row]) -> list[Phrase]:
    """Anybody may have an invoice.pdf, so these go only where something else shows whose file is meant."""
    names, checksums = (sorted({file[key] for file in files}) for key in ("name", "sha256"))
    return [
        *(Phrase(name, Closeness.CONVERSATION, _BLANK["name"], is_reported=True) for name in names),
        *(Phrase(checksum, Closeness.CONVERSATION) for checksum in checksums),
    ]
