from pydantic import BaseModel

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import AssetSummary, Checkout, days_late
from assetpilot.store.assets import get_asset, lock_assets
from assetpilot.store.checkouts import check_in
from assetpilot.store.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.get_asset import OneAsset


class CheckedIn(BaseModel):
    asset: AssetSummary
    checkout: Checkout
    days_late: int


@tool(title="Check in an asset", effect=Effect.DESTRUCTIVE)
def checkin_asset(request: OneAsset, context: ToolContext) -> CheckedIn:
    """Take back an asset that is checked out. Says who had it and how many days late it came back."""
    tx, today = context.tx, context.clock.today()
    asset_id = resolve(tx, ASSET, request.asset)["id"]
    lock_assets(tx, [asset_id])
    checkout = check_in(tx, asset_id, context.clock.now())
    asset = get_asset(tx, asset_id, today)
    if checkout is None:
        message = f"{asset.tag} is not checked out: its status is {asset.status}."
        raise AssetPilotError("not_checked_out", message, tag=asset.tag, status=asset.status)
    return CheckedIn(asset=asset, checkout=checkout, days_late=days_late(checkout.due_on, today))
