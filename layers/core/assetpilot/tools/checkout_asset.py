from pydantic import BaseModel, Field

from assetpilot.domain.fields import LongText, Text
from assetpilot.domain.records import AssetSummary, Checkout
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.loans import Term, borrower, lend
from assetpilot.tools.inputs.one_asset import OneAsset


class _Borrowed(OneAsset):
    person: Text = Field(description="A name, email or username.")


class Loan(Term, _Borrowed):
    notes: LongText | None = None


class CheckedOut(BaseModel):
    asset: AssetSummary
    checkout: Checkout


@tool(title="Check out an asset", effect=Effect.DESTRUCTIVE, toolset="core")
def checkout_asset(request: Loan, context: ToolContext) -> CheckedOut:
    """Lend an available asset to a person until a due date, or for good. Fails, naming the holder, if it is already
    out.
    """
    due_on, asset_id = request.due(context), resolve(context.tx, ASSET, request.asset)["id"]
    checkout = lend(context, asset_id, borrower(context, request.person), due_on, request.notes)
    return CheckedOut(asset=get_asset(context.tx, asset_id, context.clock), checkout=checkout)
