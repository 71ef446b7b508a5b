"""The records that are a person's own. A name in one of them is theirs, even if a namesake has it too."""

from collections.abc import Collection

from assetpilot.domain.erasing import Eraser
from assetpilot.domain.kinds import links_to
from assetpilot.inventory.erasure.sweep import Swept
from assetpilot.store import erasure
from assetpilot.store.transaction import Row, Transaction

# A loan or a request is its person's. An asset is only in someone's care.
PERSONAL = [kind for kind, link in links_to("people") if link.name == "person"]


def erase_in_own_records(tx: Transaction, person_ids: Collection[int], eraser: Eraser, swept: Swept) -> None:
    tables = erasure.tables(tx)
    for kind in PERSONAL:
        records: dict[str, Row] = {}
        for row in erasure.records_of(tx, kind.table, person_ids):
            erased = eraser.record(kind, row["state"])
            if changed := {column: value for column, value in erased.items() if value != row["state"][column]}:
                records[row["place"]] = changed
        history: dict[str, Row] = {}
        for row in erasure.versions_of_records_of(tx, kind.table, person_ids):
            sides = {side: eraser.record(kind, row[side]) for side in ("before", "after") if row[side]}
            if any(state != row[side] for side, state in sides.items()):
                history[row["place"]] = sides
        for table, changes in ((kind.table, records), ("audit_log", history)):
            if changes:
                erasure.write(tx, tables[table], changes)
                swept.erased[table] += len(changes)
