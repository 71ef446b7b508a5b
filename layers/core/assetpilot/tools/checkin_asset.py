from pydantic import BaseModel, Field

from assetpilot.domain.records import AssetSummary, Checkout, days_late
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory.checkouts import check_in
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.loans import OpenLoan


class CheckedIn(BaseModel):
    asset: AssetSummary
    checkout: Checkout
    days_late: int
    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)


@tool(title="Check in an asset", effect=Effect.DESTRUCTIVE, toolset="core")
def checkin_asset(request: OpenLoan, context: ToolContext) -> CheckedIn:
    """Take back an asset that is checked out. Says who had it and how many days late it came back."""
    tx, today = context.tx, context.clock.today()
    asset_id, loan, warnings = request.locked(context)
    checkout = check_in(tx, asset_id, context.clock.now()) or loan
    return CheckedIn(
        asset=get_asset(tx, asset_id, context.clock),
        checkout=checkout,
        days_late=days_late(checkout.due_on, today),
        warnings=warnings,
    )
