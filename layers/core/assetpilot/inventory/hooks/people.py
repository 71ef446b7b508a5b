from collections.abc import Iterator, Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.transaction import Row


def _read_coming_retirements(context: WriteContext, edits: Sequence[Edit]) -> None:
    """A rule would do the same afterwards, but an approver would then be shown a retirement that does not happen."""
    for edit in edits:
        if (day := edit.columns.get("retired_on")) and day > context.clock.today():
            edit.columns |= {"retired_on": None, "leaves_on": day}


def _tell_of_last_days(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    for edit in edits:
        day = edit["leaves_on"]
        if day and day != edit.current.get("leaves_on"):
            if edit["retired_on"]:
                if day > context.clock.today():
                    yield f"{edit['name']} stays retired until retired_on is emptied."
            elif day > context.clock.today():
                yield f"{edit['name']} leaves on {day}, and will be offboarded on that day."
            else:
                yield f"{edit['name']}'s last day has come, so the job runner will offboard them at once."


def _require_same_standing(context: WriteContext, keep: Row, drop: Row) -> Row:
    if keep["retired_on"] and not drop["retired_on"]:
        message = f"{keep['name']} is retired, and the other is not. Keep the other, or retire both."
        raise AssetPilotError("conflict", message)
    # The day on which a former record was retired must not retire the one that is kept.
    is_former = drop["retired_on"] and not keep["retired_on"]
    return {"leaves_on": drop["leaves_on"]} if drop["leaves_on"] and not (keep["leaves_on"] or is_former) else {}


HOOKS = Hooks(prepare=_read_coming_retirements, finish=_tell_of_last_days, settle_merge=_require_same_standing)
