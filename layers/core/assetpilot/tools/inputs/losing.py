"""Records that an asset is lost."""

from assetpilot.domain.records import Checkout
from assetpilot.inventory import rules
from assetpilot.inventory.hooks.assets import warn_of_components
from assetpilot.store.inventory import editing
from assetpilot.tools.contract import ToolContext


def mark_lost(context: ToolContext, asset_id: int, loan: Checkout | None) -> list[str]:
    """Ends its loan, and keeps who had it last. Returns what followed, and what looks wrong."""
    tx = context.tx
    if loan:
        editing.update(tx, "checkouts", loan.id, {"in_at": max(loan.out_at, context.clock.now())})
    editing.update(tx, "assets", asset_id, {"status": "lost"})
    return [*rules.in_words(rules.enforce(tx, context.clock.local_now())), *warn_of_components(tx, [asset_id], "lost")]
