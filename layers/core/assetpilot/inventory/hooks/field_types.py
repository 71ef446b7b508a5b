from collections.abc import Sequence

from assetpilot.domain.kinds import BY_NAME
from assetpilot.inventory.custom_dates import rewrite_stored_dates
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks


def _check_field_types(context: WriteContext, edits: Sequence[Edit]) -> None:
    kinds = [name for name, kind in BY_NAME.items() if kind.has_extra]
    for edit in edits:
        if edit["of_kind"].lower() not in kinds:
            raise edit.refusal("invalid_input", f"The kinds with custom fields are {', '.join(kinds)}.", "of_kind")
        edit.columns["declared_by"] = context.caller.name


def _rewrite_dates(context: WriteContext, edits: Sequence[Edit]) -> list[str]:
    notes = []
    for edit in edits:
        if edit["type"] == "date":
            notes += rewrite_stored_dates(context.tx, BY_NAME[edit["of_kind"].lower()], edit["field"])
    return notes


HOOKS = Hooks(prepare=_check_field_types, finish=_rewrite_dates)
