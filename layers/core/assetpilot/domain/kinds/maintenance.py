from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.wording import count

WORK = {
    "inspection": (),
    "repair": (),
    "firmware_update": ("Firmware",),
    "battery_replacement": ("Battery",),
    "other": (),
}
STATUSES = {
    "scheduled": ("Planned", "Open"),
    "in_progress": ("Started",),
    "done": ("Complete", "Completed"),
    "cancelled": ("Canceled",),
}
MAX_REPEAT_MONTHS = 120
_VERBS = {"scheduled": "set back to scheduled", "in_progress": "started", "done": "finished", "cancelled": "cancelled"}


def _subject(task: State, say: Say) -> str:
    return f"The {'maintenance' if task['kind'] == 'other' else say('kind')} of {say('asset_id')}"


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None:
        repeat = f", repeating every {count(after['repeat_months'], 'month')}" if after["repeat_months"] else ""
        verb = "booked" if after["status"] == "scheduled" else f"recorded as {say('status')}"
        return f"{subject} was {verb} for {after['due_on']}{repeat}."
    return f"{subject} was {_VERBS[after['status']]}." if {**before, "status": after["status"]} == after else None


KIND = Kind(
    name="maintenance",
    table="maintenance_tasks",
    noun="task",
    identity=("asset_id", "kind", "due_on"),
    part_of="asset_id",
    fields=(
        Field(
            "asset_id",
            "link",
            to="assets",
            required=True,
            is_history=True,
            headers=("Asset Tag", "Tag"),
            edited="never",
        ),
        Field("kind", "choice", choices=WORK, headers=("Maintenance Type",), edited="never"),
        Field("due_on", "day", required=True, label="due date", headers=("Due Date", "Due"), edited="never"),
        Field("status", "choice", choices=STATUSES, default="scheduled", edited="never"),
        Field("repeat_months", "whole", bounds=(1, MAX_REPEAT_MONTHS), edited="never"),
        Field("starts_at", "moment", label="start", headers=("Start Time",), edited="never"),
        Field("ends_at", "moment", label="end", headers=("End Time",), edited="never"),
        Field("takes_down", "flag", default=True, edited="never"),
        Field("assignee_id", "link", to="people", is_history=True, headers=("Assigned To",)),
        Field("notes", "prose"),
        Field("cost", "money"),
        Field("repeat_day", "whole", public=False),
    ),
    has_extra=False,
    operations="schedule_maintenance and update_maintenance",
    constraints={
        "one_open_task": ("conflict", "The asset has this kind of task on that day already."),
        "window_is_whole": ("invalid_input", "A window needs a start, and an end within 31 days after it."),
    },
    subject=_subject,
    sentence=_sentence,
)
