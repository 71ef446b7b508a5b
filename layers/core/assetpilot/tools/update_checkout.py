from typing import Literal

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.records import AssetSummary, Checkout, is_none
from assetpilot.domain.sentences import choice
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import checkouts, editing
from assetpilot.store.inventory.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.loans import OpenLoan, Term, borrower, lend
from assetpilot.tools.inputs.losing import mark_lost
from assetpilot.tools.inputs.swapping import lock_for_swap, swap


class LoanChange(Term, OpenLoan):
    action: Literal["extend", "transfer", "lost", "note", "swap"]
    person: Text | None = Field(None, description="For a transfer: who gets it.")
    replacement: Text | None = Field(None, description="For a swap: a free asset's tag.")


class Changed(BaseModel):
    asset: AssetSummary
    checkout: Checkout = Field(description="After a transfer or a swap, the new one.")
    before: Checkout
    warnings: list[str]
    replacement: AssetSummary | None = Field(None, exclude_if=is_none)
    task_id: int | None = Field(None, description="Of a swap's repair.", exclude_if=is_none)
    seats_moved: int | None = Field(None, exclude_if=is_none)


@tool(title="Change a loan", effect=Effect.DESTRUCTIVE, toolset="people")
def update_checkout(request: LoanChange, context: ToolContext) -> Changed:
    """Change an open loan: give it a new due date or make it permanent (`extend`), pass it to another person
    (`transfer`, with the same due date unless one is given), end it as `lost`, or add a `note`. A `swap` sends a
    broken asset to repair, and the replacement takes over its loan and seats.
    """
    tx, action, today = context.tx, request.action, context.clock.today()
    has_term = bool(request.due_on or request.permanent)
    if (action == "transfer") != bool(request.person):
        raise invalid_fields([("person", "Give it for a transfer, and only then")])
    if (action == "swap") != bool(request.replacement):
        raise invalid_fields([("replacement", "Give it for a swap, and only then")])
    if action in ("lost", "note", "swap") and has_term:
        raise invalid_fields([("due_on", "It goes only with extend and transfer")])
    if action == "note" and not request.notes:
        raise invalid_fields([("notes", "Give the note")])
    if request.replacement:
        return _swap(request, request.replacement, context)
    heir = borrower(context, request.person) if request.person else None
    asset_id, before, warnings = request.locked(context)
    asset, checkout_id = get_asset(tx, asset_id, context.clock), before.id
    if action == "extend":
        editing.update(tx, "checkouts", before.id, {"due_on": request.due(context)})
    elif action == "lost":
        warnings += mark_lost(context, asset_id, before)
    elif heir:
        if heir == before.person.id or asset.status != "checked_out":
            state = (
                f"with {before.person.name} already"
                if heir == before.person.id
                else choice(asset.status) + ", and cannot be passed on"
            )
            raise AssetPilotError("conflict", f"{asset.tag} is " + state + ".")
        if not has_term and before.due_on and before.due_on < today:
            raise invalid_fields(
                [("due_on", f"The loan was due on {before.due_on}. Give a new date, or permanent: true")]
            )
        checkouts.check_in(tx, asset_id, context.clock.now())
        checkout_id = lend(context, asset_id, heir, request.due(context) if has_term else before.due_on).id
    return Changed(
        asset=get_asset(tx, asset_id, context.clock),
        checkout=checkouts.get_checkout(tx, checkout_id),
        before=before,
        warnings=warnings,
    )


def _swap(request: LoanChange, replacement: str, context: ToolContext) -> Changed:
    tx = context.tx
    asset_id, replacement_id = (resolve(tx, ASSET, each)["id"] for each in (request.asset, replacement))
    lock_for_swap(tx, asset_id, replacement_id)
    _, before, warnings = request.locked(context)
    swapped = swap(context, asset_id, replacement_id, request.notes)
    return Changed(
        asset=get_asset(tx, asset_id, context.clock),
        checkout=swapped.checkout,
        before=before,
        warnings=warnings + swapped.warnings,
        replacement=get_asset(tx, replacement_id, context.clock),
        task_id=swapped.task_id,
        seats_moved=swapped.seats_moved,
    )
