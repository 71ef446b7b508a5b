from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.domain.records import AssetDetail
from assetpilot.store.assets import asset_detail
from assetpilot.store.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool

LIST_LIMIT = 25


class OneAsset(ToolInput):
    asset: Text = Field(description="The asset's tag, serial or full name.")


@tool(title="Get an asset", effect=Effect.READ)
def get_asset(request: OneAsset, context: ToolContext) -> AssetDetail:
    """Everything about one asset: its custodian, open checkout, maintenance tasks, what it directly needs
    (`dependencies`) and what directly needs it (`dependents`). For what would break, use impact_analysis.
    """
    asset = resolve(context.tx, ASSET, request.asset)
    return asset_detail(context.tx, asset["id"], context.clock.today(), LIST_LIMIT)
