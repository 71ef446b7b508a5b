from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.edit import WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.transaction import Row


def _require_same_standing(context: WriteContext, keep: Row, drop: Row) -> Row:
    if keep["retired_on"] and not drop["retired_on"]:
        message = f"{keep['name']} is retired, and the other is not. Keep the other, or retire both."
        raise AssetPilotError("conflict", message)
    return {}


HOOKS = Hooks(settle_merge=_require_same_standing)
