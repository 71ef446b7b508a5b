from collections.abc import Sequence

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.sentences import choice
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import editing, loading
from assetpilot.store.transaction import Row


def _require_sense(context: WriteContext, edits: Sequence[Edit]) -> None:
    plans: list[Row] = [dict.fromkeys(context.kind.columns) | edit.current | edit.columns for edit in edits]
    people = loading.by_id(context.tx, "people", (plan["person_id"] for plan in plans))
    for edit, plan in zip(edits, plans, strict=True):
        if plan["problem"]:
            raise AssetPilotError("conflict", "A plan that has failed cannot be changed. Remove it, and make another.")
        if fault := _fault_of_days(context, edit, plan, people[plan["person_id"]]):
            raise invalid_fields([fault], edit.label)
    held = {edit.columns.get("asset_id") for edit in edits if not edit.current}
    for asset in editing.lock_rows(context.tx, "assets", filter(None, held), linkable=True):
        if asset["status"] != "available":
            state = f"{asset['tag']} has the status " + choice(asset["status"])
            raise AssetPilotError("not_available", state + ". Only an available asset can be held.")


def _fault_of_days(context: WriteContext, edit: Edit, plan: Row, person: Row) -> tuple[str, str] | None:
    day, last_day = plan["planned_on"], person["leaves_on"]
    if edit.changes("planned_on") and day <= context.clock.today():
        return "planned_on", "A plan is for a day after today"
    if plan["successor_id"]:
        return None if day == last_day else ("planned_on", f"A handover is on {person['name']}'s leaves_on. Set that")
    if last_day and last_day <= day:
        return "planned_on", f"{person['name']} leaves on {last_day}, and can be given nothing from then on"
    if plan["due_on"] and plan["due_on"] <= day:
        return "due_on", f"The loan begins on {day}, and must be due after that"
    return None


HOOKS = Hooks(prepare=_require_sense)
