from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.domain.records import AssetDetail
from assetpilot.store.assets import asset_detail
from assetpilot.store.references import ASSET, resolve
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.fitting import Page, Paged, more


class OneAsset(ToolInput):
    asset: Text = Field(description="The asset's tag, serial or full name.")


class AssetLookup(Paged, OneAsset):
    pass


class AssetPage(Page, AssetDetail):
    pass


@tool(title="Get an asset", effect=Effect.READ)
def get_asset(request: AssetLookup, context: ToolContext) -> AssetPage:
    """Everything about one asset: its custodian, open checkout, maintenance tasks, what it directly needs
    (`dependencies`) and what directly needs it (`dependents`). For what would break, use impact_analysis.
    """
    asset = resolve(context.tx, ASSET, request.asset)
    found = asset_detail(context.tx, asset["id"], context.clock.today(), context.list_limit, request.offset)
    rest = more(request.offset, dependencies=found.dependencies, dependents=found.dependents, tasks=found.maintenance)
    return AssetPage(**dict(found), more=rest)
