from collections.abc import Sequence

from assetpilot.domain.attached_files import file_name
from assetpilot.domain.kinds import kind_of
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.transaction import Row


def _require_role(context: WriteContext, rows: Sequence[Row]) -> None:
    for kind in (kind_of(row["entity"]) for row in rows):
        if kind.admin_only:
            context.caller.require_admin(f"change the files of a {kind.noun}")


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    _require_role(context, [{"entity": edit["entity"]} for edit in edits])
    for edit in edits:
        if edit.changes("name"):
            edit.columns["name"] = file_name(edit["name"])
        kind = kind_of(edit["entity"])
        if edit["shared"] and edit.changes("shared") and not kind.own:
            raise edit.refusal("invalid_input", f"No employee sees {kind.plural_noun}, or their files.", "shared")


HOOKS = Hooks(prepare=_prepare, check_removal=_require_role)
