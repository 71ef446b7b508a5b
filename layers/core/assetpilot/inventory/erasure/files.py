"""Erasing the files that are about a person, or that they sent. Nothing reads what is in a file."""

from collections.abc import Collection

from assetpilot.domain.kinds import attachments, links_to
from assetpilot.inventory.erasure.sweep import Swept
from assetpilot.store import erasure
from assetpilot.store.inventory import attachments as stored
from assetpilot.store.inventory import editing, stored_files
from assetpilot.store.transaction import Row, Transaction

# A loan or a request is its person's. An asset is only in someone's care, so its files stay.
_PERSONAL = [kind.table for kind, link in links_to("people") if link.name == "person"]
_BLANK: Row = {"name": "Erased file", "sha256": ""}


def erase_files(tx: Transaction, person_ids: Collection[int], swept: Swept) -> None:
    """It marks their bytes to be destroyed, which can only be done once this has committed."""
    table, ids = attachments.KIND.table, stored.of_people(tx, person_ids, _PERSONAL)
    editing.delete_all(tx, table, ids)
    swept.files = stored_files.discard(tx, ids, person_ids)
    history = {
        row["place"]: {side: row[side] | _BLANK for side in ("before", "after") if row[side]}
        for row in erasure.versions_of(tx, table, ids)
    }
    erasure.write(tx, erasure.tables(tx)["audit_log"], history)
    swept.erased["audit_log"] += len(history)
