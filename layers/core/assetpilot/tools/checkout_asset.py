from datetime import timedelta

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Day, Text
from assetpilot.domain.records import Asset, AssetSummary, Checkout
from assetpilot.store.assets import get_asset, lock_assets
from assetpilot.store.checkouts import check_out
from assetpilot.store.editing import require_active
from assetpilot.store.references import ASSET, PERSON, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.due_dates import require_between
from assetpilot.tools.get_asset import OneAsset

LONGEST_LOAN = timedelta(days=180)


class Loan(OneAsset):
    person: Text = Field(description="The borrower's name, email or username.")
    due_on: Day = Field(description="When it is due back: 1 to 180 days from today.")


class CheckedOut(BaseModel):
    asset: AssetSummary
    checkout: Checkout


@tool(title="Check out an asset", effect=Effect.DESTRUCTIVE)
def checkout_asset(request: Loan, context: ToolContext) -> CheckedOut:
    """Lend an available asset to a person until a due date. Fails, naming the holder, if it is already out."""
    tx, today = context.tx, context.clock.today()
    require_between(request.due_on, today + timedelta(days=1), today + LONGEST_LOAN)
    asset_id = resolve(tx, ASSET, request.asset)["id"]
    person_id = resolve(tx, PERSON, request.person)["id"]
    require_active(tx, person_id)
    lock_assets(tx, [asset_id])
    checkout = check_out(tx, asset_id, person_id, request.due_on, context.clock.now())
    asset = get_asset(tx, asset_id, today)
    if checkout is None:
        raise _conflict(asset)
    return CheckedOut(asset=asset, checkout=checkout)


def _conflict(asset: Asset) -> AssetPilotError:
    details = asset.model_dump(include={"tag", "name", "status", "category", "model"})
    if asset.status == "checked_out" and asset.custodian:
        due = f", due back on {asset.due_on}" if asset.due_on else ""
        message = f"{asset.tag} is already checked out to {asset.custodian.name}{due}."
        return AssetPilotError("already_checked_out", message, **details, holder=asset.custodian, due_on=asset.due_on)
    message = f"{asset.tag} has the status {asset.status}. Only an available asset can be checked out."
    return AssetPilotError("not_available", message, **details)
