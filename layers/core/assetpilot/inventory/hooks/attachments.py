from collections.abc import Sequence

from assetpilot.domain.attached_files import file_name
from assetpilot.domain.kinds import kind_of
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    for edit in edits:
        if edit.changes("name"):
            edit.columns["name"] = file_name(edit["name"])
        kind = kind_of(edit["entity"])
        if edit["shared"] and edit.changes("shared") and not kind.own:
            raise edit.refusal("invalid_input", f"No employee sees {kind.plural_noun}, or their files.", "shared")


HOOKS = Hooks(prepare=_prepare)
