"""Swaps a broken device for a free one, in one step."""

from dataclasses import dataclass

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.records import Checkout
from assetpilot.domain.wording import count
from assetpilot.inventory import rules
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import checkouts, swaps
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.bookings import lock_calendar
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.inputs.loans import lend, open_loan


@dataclass(frozen=True)
class Swapped:
    checkout: Checkout
    """The loan of the replacement."""
    task_id: int
    """The repair, which has started."""
    seats_moved: int
    warnings: list[str]


def lock_for_swap(tx: Transaction, asset_id: int, replacement_id: int) -> None:
    """In the order of other writers, to avoid a deadlock: the calendar, the holder, and then the assets."""
    lock_calendar(tx)
    swaps.lock_holder(tx, asset_id)
    lock_assets(tx, [asset_id, replacement_id])


def swap(context: ToolContext, asset_id: int, replacement_id: int, notes: str | None = None) -> Swapped:
    """The asset comes back and goes to repair, with the notes. The replacement takes over its loan and its seats."""
    tx, clock = context.tx, context.clock
    if replacement_id == asset_id:
        raise invalid_fields([("replacement", "An asset cannot replace itself")])
    lock_for_swap(tx, asset_id, replacement_id)
    loan, warnings = open_loan(context, asset_id)
    broken = get_asset(tx, asset_id, clock)
    if broken.status == "lost":
        raise AssetPilotError("conflict", f"{broken.tag} is lost, so it cannot go to repair. Check out another asset.")
    checkout = lend(context, replacement_id, loan.person.id, loan.due_on)
    checkouts.check_in(tx, asset_id, clock.now())
    task_id = swaps.start_repair(tx, asset_id, clock.today(), notes)
    moved, released = swaps.move_seats(tx, asset_id, replacement_id)
    rules.enforce(tx, clock.local_now())  # The asset's status follows its task's.
    if released:
        warnings.append(f"{count(released, 'seat')} of {broken.tag} ended, as the replacement has the same licence.")
    if loan.due_on and loan.due_on < clock.today():
        warnings.append(f"The loan was due on {loan.due_on}, so the replacement is overdue too.")
    return Swapped(checkout, task_id, moved, warnings)
