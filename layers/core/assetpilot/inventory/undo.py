"""Undoing a run, or a single change from any face, as a new change."""

from collections.abc import Sequence
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.sentences import advice, choice
from assetpilot.domain.writes import SHOWN_CHANGES, Undone
from assetpilot.inventory import rules
from assetpilot.inventory.narration import changes_of
from assetpilot.inventory.writing import Write, apply, in_our_words, transact
from assetpilot.store.audit import undo as reversing
from assetpilot.store.audit.changes import count_changes, declared_change_set
from assetpilot.store.database import Database
from assetpilot.store.idempotency import Receipt
from assetpilot.store.inventory import any_links, checkouts, sightings
from assetpilot.store.transaction import ConstraintViolation, Row, Transaction

_TOUCH_SIGHTINGS = ("import", "delete", "remove_records", "merge_records")
FINAL = {
    # It would bring back a real inventory that still counted as the demo.
    "seed": "Seeding cannot be undone.",
    "undo": "An undo cannot be undone. Make the change again.",
    "migration": "An upgrade cannot be undone.",
    "erase": "An erasure cannot be undone.",
}


def undo_changes(
    db: Database,
    change_sets: Sequence[UUID],
    caller: Caller,
    clock: Clock,
    seconds: float | None = None,
    receipt: Receipt | None = None,
) -> Undone:
    """Those that are already undone are passed over."""
    caller.require_operator("undo")
    terms = Write(caller, "undo", clock.local_now(), alone=True, seconds=seconds)
    return Undone(**transact(db, lambda tx: _undo(tx, change_sets, terms, clock).model_dump(mode="json"), receipt))


def _undo(tx: Transaction, change_sets: Sequence[UUID], terms: Write, clock: Clock) -> Undone:
    (undo_id, ids), _ = apply(tx, terms, lambda change_set: (change_set, reverse(tx, change_sets, terms.caller, clock)))
    changes = changes_of(tx, undo_id, clock, SHOWN_CHANGES)
    return Undone(change_id=undo_id, undone=ids, total_changes=count_changes(tx, undo_id), changes=changes)


def reverse(tx: Transaction, change_sets: Sequence[UUID], caller: Caller, clock: Clock) -> list[UUID]:
    """The work of an undo, within a write that is alone."""
    found = reversing.find(tx, change_sets)
    ids = _undoable(tx, found, caller, clock)
    try:
        for change_set in ids:
            checkouts.clear_way_for_undo(tx, change_set)
            reversing.reverse(tx, change_set)
        tx.check_constraints()
    except ConstraintViolation as error:
        message = "Nothing was undone, as it clashes with later data: " + in_our_words(error).message
        raise AssetPilotError("undo_conflict", message) from None
    rules.check_restored(tx, ids, clock.local_now())
    if lost := any_links.lost_by_undo(tx, declared_change_set(tx), ids):
        kind, linked = kind_of(lost["entity"]), kind_of(lost["state"]["entity"])
        name = printable(str(lost["state"][kind.title or "id"]))
        message = f'Nothing was undone: it would remove the {linked.noun} that now has the {kind.noun} "{name}".'
        raise AssetPilotError("undo_conflict", f"{message} Remove that first.")
    reversing.mark_undone(tx, ids, declared_change_set(tx))
    if any(row["operation"] in _TOUCH_SIGHTINGS for row in found):
        sightings.take_back_undone(tx)
    return ids


def _undoable(tx: Transaction, found: list[Row], caller: Caller, clock: Clock) -> list[UUID]:
    if not found:
        raise AssetPilotError("not_found", "There is no such run or change.")
    if any(row["run_id"] and not caller.may_see(row["caller_id"]) for row in found):
        raise AssetPilotError("forbidden", "This is part of someone else's run. Only they or an admin can undo it.")
    if final := next((FINAL[row["operation"]] for row in found if row["operation"] in FINAL), None):
        raise AssetPilotError("conflict", final)
    if not (ids := [row["id"] for row in found if not row["undone"]]):
        raise AssetPilotError("already_undone", "This has already been undone.")
    if tables := reversing.beyond_reach(tx, ids):
        message = f"Nothing was undone: this also wrote to {', '.join(tables)}, which cannot be restored."
        raise AssetPilotError("undo_conflict", message, tables=tables)
    if later := reversing.later_change(tx, ids):
        kind, state = kind_of(later["entity"]), later.pop("state")
        record = state.get(kind.title or "name") or f"{kind.noun} {later['entity_id']}"
        message = (
            f"Nothing was undone: {record} was changed later, by {later['actor']} with "
            + choice(later["operation"])
            + f" at {clock.in_words(later['at'])}"
            + advice("see_change", str(later["change_id"]))
            + ". Undo that first."
        )
        raise AssetPilotError("undo_conflict", message, **later)
    return ids
