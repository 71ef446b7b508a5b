from collections.abc import Iterator, Sequence

from assetpilot.domain.cron import fault_in, next_time
from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.notifying import channels, schedules

MAX_SCHEDULES = 50


def _check_schedules(context: WriteContext, edits: Sequence[Edit]) -> None:
    known = {name.lower(): name for name in channels.schedulable(context.tx)}
    if schedules.count(context.tx) + sum(not edit.current for edit in edits) > MAX_SCHEDULES:
        raise AssetPilotError("invalid_input", f"There can be at most {MAX_SCHEDULES} schedules.")
    for edit in edits:
        if fault := fault_in(edit["cron"], context.clock.now()):
            raise edit.refusal("invalid_input", fault, "cron")
        if edit["channel"].lower() not in known:
            choice = f"Choose one of {', '.join(known.values())}." if known else "There is none. An admin can add one."
            raise edit.refusal("invalid_input", f"No channel of this name takes answers. {choice}", "channel")
        edit.columns["channel"] = known[edit["channel"].lower()]


def _tell_next_times(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    for edit in edits:
        moment = next_time(edit["cron"], context.clock.now(), context.clock.zone).astimezone(context.clock.zone)
        yield f"It next runs on {moment:%A %Y-%m-%d at %H:%M %Z}."


HOOKS = Hooks(prepare=_check_schedules, finish=_tell_next_times)
