from collections.abc import Iterator, Sequence

from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import loading


def _warn_of_busy_assets(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    for asset in loading.by_id(context.tx, "assets", (edit["asset_id"] for edit in edits)).values():
        if asset["status"] != "available":
            yield f"{asset['tag']} is {asset['status'].replace('_', ' ')} now, so it may not be free by then."


HOOKS = Hooks(finish=_warn_of_busy_assets)
