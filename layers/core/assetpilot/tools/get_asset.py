from assetpilot.domain.records import AssetDetail
from assetpilot.inventory.views import asset_detail
from assetpilot.store.inventory.references import ASSET, resolve
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.one_asset import OneAsset


class AssetLookup(Paged, OneAsset):
    pass


class AssetPage(Page, AssetDetail):
    pass


@tool(title="Get an asset", effect=Effect.READ, toolset="core")
def get_asset(request: AssetLookup, context: ToolContext) -> AssetPage:
    """Look up one asset by its tag: who holds it (`custodian`), where it is, its checkout and maintenance tasks, what
    it directly needs (`dependencies`) and what directly needs it (`dependents`). For what would break, use
    impact_analysis.
    """
    asset = resolve(context.tx, ASSET, request.asset)
    found = asset_detail(context.tx, asset["id"], context.clock, context.list_limit, request.offset)
    lists = found.lists()
    lists["tasks"] = lists.pop("maintenance")
    return AssetPage(**dict(found), more=more(request.offset, **lists))
