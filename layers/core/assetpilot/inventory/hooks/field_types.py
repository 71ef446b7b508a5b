from collections.abc import Sequence

from assetpilot.domain.kinds import BY_NAME
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks


def _check_field_types(context: WriteContext, edits: Sequence[Edit]) -> None:
    kinds = [name for name, kind in BY_NAME.items() if kind.has_extra]
    for edit in edits:
        if edit["of_kind"].lower() not in kinds:
            raise edit.refusal("invalid_input", f"The kinds with custom fields are {', '.join(kinds)}.", "of_kind")
        edit.columns["declared_by"] = context.caller.name


HOOKS = Hooks(prepare=_check_field_types)
