"""A custom field that is declared as a date is stored as YYYY-MM-DD, since a search compares no other form."""

from collections.abc import Sequence
from contextlib import suppress

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import field_key
from assetpilot.domain.wording import count
from assetpilot.domain.written_dates import DoubtfulOrder, as_iso, column_order
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.store.inventory import custom_values, editing
from assetpilot.store.searching.custom_fields import custom_fields
from assetpilot.store.transaction import Row, Transaction


def read_edited_dates(context: WriteContext, edits: Sequence[Edit]) -> None:
    changing = [edit for edit in edits if "extra" in edit.columns]
    declared = custom_values.date_fields(context.tx, context.kind) if changing else set()
    if not declared:
        return
    for edit in changing:
        extra, stored = edit.columns["extra"], edit.current.get("extra", {})
        for key, value in list(extra.items()):
            if field_key(key) in declared and value not in (stored.get(key), None, ""):
                extra[key] = _edited_date(edit, key, str(value).strip())


def rewrite_stored_dates(tx: Transaction, kind: Kind, name: str) -> list[str]:
    """For when the field is declared. Says what was rewritten, and what could not be."""
    keys = custom_fields(tx, kind)[field_key(name)].keys
    records = custom_values.lock_with_other_than_dates(tx, kind, keys)
    texts = [str(record["extra"][key]) for record in records for key in keys if record["extra"].get(key)]
    order = column_order(texts)
    days: dict[str, str] = {}
    for text in set(texts):
        with suppress(ValueError):
            days[text] = as_iso(text, order) or text
    changes: dict[int, Row] = {}
    for record in records:
        own = record["extra"]
        if read := {key: days[str(own[key])] for key in keys if str(own.get(key)) in days}:
            changes[record["id"]] = {"extra": own | read}
    editing.update_all(tx, kind.table, changes)
    unread = sum(text not in days for text in texts)
    notes = []
    if changes:
        notes.append(
            f"{printable(name)} is now written as YYYY-MM-DD in {count(len(changes), kind.noun, kind.plural)}."
        )
    if unread:
        notes.append(
            f"{count(unread, 'value')} of {printable(name)} could be either of two dates, or none. "
            "A search by date leaves them out until they are edited or imported again."
        )
    return notes


def _edited_date(edit: Edit, key: str, text: str) -> str:
    try:
        return as_iso(text, None) or text
    except DoubtfulOrder:
        fault = "It could be day first or month first. Write it as YYYY-MM-DD."
    except ValueError as error:
        fault = f"It {error}"
    raise edit.refusal("invalid_input", f"{printable(key)} is declared as a date. {fault}")
