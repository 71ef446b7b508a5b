"""What an edit of assets must respect, and what retiring one brings with it."""

from collections.abc import Iterator, Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.secrets import redact
from assetpilot.domain.serials import identifies
from assetpilot.domain.wording import count, listing
from assetpilot.inventory.edit import Desk, Edit
from assetpilot.store.inventory import checkouts, editing, leftovers, loading
from assetpilot.store.transaction import Row


def prepare(desk: Desk, edits: Sequence[Edit]) -> None:
    _require_free_tags(desk, [edit for edit in edits if edit.changes("tag")])
    held = (edit.id for edit in edits if edit.current.get("custodian_id"))
    loans = {loan["asset_id"]: loan for loan in loading.open_checkouts(desk.tx, held)}
    for edit in edits:
        if (
            edit["parent_id"]
            and edit.changes("parent_id")
            and "status" not in edit.given
            and edit["status"] in (None, "available")
        ):
            edit.columns["status"] = "in_use"
        status, loan = edit["status"] or "available", loans.get(edit.id)
        if _is_retired_by(edit) and (desk.ends_loans or not loan):
            edit.columns.setdefault("custodian_id", None)
        elif loan:
            if status not in ("checked_out", "maintenance", "lost") or edit["custodian_id"] != loan["person_id"]:
                raise _still_out(desk, edit.current)
        elif status == "checked_out":
            raise edit.refusal("invalid_input", "status: Check an asset out with the tool checkout_asset.")
        elif status == "available":
            if edit.columns.get("custodian_id"):
                raise edit.refusal(
                    "invalid_input", "custodian_id: An available asset has none. Set the status to in_use."
                )
            edit.columns["custodian_id"] = None


def finish(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    yield from _clear_up(desk, [edit.id for edit in edits if _is_retired_by(edit)])
    serials = [edit for edit in edits if "serial" in edit.given and identifies(edit["serial"])]
    alike = editing.assets_with(desk.tx, "serial", (edit["serial"] for edit in serials)) if serials else {}
    for edit in serials:
        if twins := [each["tag"] for each in alike[edit["serial"]] if each["id"] != edit.id][:5]:
            yield f"The serial {redact(edit['serial'])} is also that of {', '.join(twins)}."
    restored = [edit.id for edit in edits if edit.current and edit.given.get("status") in ("available", "in_use")]
    for task in loading.tasks_of(desk.tx, restored) if restored else ():
        if task["status"] == "in_progress" and task["takes_down"]:
            yield f"Task {task['id']} is still in progress on {'one of them' if edits[1:] else 'it'}."


def check_removal(desk: Desk, assets: Sequence[Row]) -> None:
    if not desk.ends_loans:
        for loan in loading.open_checkouts(desk.tx, (asset["id"] for asset in assets)):
            raise _still_out(desk, next(asset for asset in assets if asset["id"] == loan["asset_id"]))


def _is_retired_by(edit: Edit) -> bool:
    return bool(edit.current) and edit["status"] == "retired" and edit.changes("status")


def _require_free_tags(desk: Desk, edits: Sequence[Edit]) -> None:
    taken = editing.assets_with(desk.tx, "tag", (edit["tag"] for edit in edits)) if edits else {}
    given: dict[str, str] = {}
    for edit in edits:
        tag = edit["tag"]
        twins = [each["tag"] for each in taken.get(tag, ()) if each["id"] != edit.id]
        if twins := twins or ([given[tag.lower()]] if tag.lower() in given else []):
            apart = "" if tag in twins else f" Only case tells it from {twins[0]}."
            raise edit.refusal("conflict", f"Another asset has this tag.{apart}")
        given[tag.lower()] = tag


def _clear_up(desk: Desk, retired: list[int]) -> Iterator[str]:
    if not retired:
        return
    tx = desk.tx
    done = {
        ("loan", "ended"): leftovers.end_loans(tx, retired, desk.clock.now()),
        ("task", "cancelled"): leftovers.cancel_tasks(tx, retired),
        ("licence seat", "released"): leftovers.release_seats(tx, "asset_id", retired),
        ("reservation", "released"): leftovers.release_reservations(tx, "asset_id", retired, desk.clock.today()),
    }
    if told := [f"{verb} {count(number, noun)}" for (noun, verb), number in done.items() if number]:
        yield f"Retiring also {listing(told, shown=len(told))}."
    # Dropping these with it would make what needs it look whole.
    if dependents := leftovers.still_needing(tx, retired):
        yield (
            f"What was retired no longer counts as up, but is still needed by {listing(dependents, shown=5)}. "
            "Remove or replace those dependencies."
        )
    if components := leftovers.components_of(tx, retired):
        yield f"Its components are not retired: {listing(components, shown=5)}."


def _still_out(desk: Desk, asset: Row) -> AssetPilotError:
    loan = checkouts.open_checkout(desk.tx, asset["id"])
    message = f"{asset['tag']} is checked out to {loan.person.name if loan else 'someone'}. Check it in first."
    return AssetPilotError("already_checked_out", message)
