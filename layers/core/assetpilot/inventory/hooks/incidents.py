from collections.abc import Sequence

from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.inventory.hooks.moments import settle_moment


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    for edit in edits:
        settle_moment(context, edit, "opened_at")
        if edit.given.get("resolved_at") and "status" not in edit.given:
            edit.columns["status"] = "resolved"
        if edit["status"] == "resolved":
            settle_moment(context, edit, "resolved_at")
        elif edit.given.get("resolved_at"):
            raise edit.refusal("invalid_input", "An open incident has none.", "resolved_at")
        elif edit["resolved_at"]:
            edit.columns["resolved_at"] = None


HOOKS = Hooks(prepare=_prepare)
