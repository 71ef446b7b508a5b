from collections.abc import Sequence

from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    """A rate names its target, so that a change of the installation's currency does not change what it says."""
    for edit in edits:
        if edit["in_currency"] is None and context.clock.currency:
            edit.columns["in_currency"] = context.clock.currency


HOOKS = Hooks(prepare=_prepare)
