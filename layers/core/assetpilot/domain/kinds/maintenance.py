from dataclasses import replace
from datetime import timedelta

from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Ended,
    Item,
    Reminder,
    Reverse,
    Screen,
    heading,
)
from assetpilot.domain.kinds import assets, people
from assetpilot.domain.kinds.checkouts import BY_DUE_DATE, IS_OVERDUE, OF_LIVE_ASSET, when_due
from assetpilot.domain.kinds.declaration import CURRENCY, Field, Kind, Repeats, Say, State
from assetpilot.domain.records import OPEN_TASK, AssetRef, MaintenanceTask, PersonRef
from assetpilot.domain.rules import After, Consequence, Invariant, ends_with, not_given_to
from assetpilot.domain.shapes import Nested, as_named, shape_of
from assetpilot.domain.where import clause, from_today
from assetpilot.domain.windows import LONGEST
from assetpilot.domain.wording import count

WORK = {
    "inspection": ("PAT Test",),
    "repair": (),
    "firmware_update": ("Firmware",),
    "battery_replacement": ("Battery",),
    "other": ("Maintenance", "Upgrade", "Calibration", "Software Support", "Hardware Support", "Configuration Change"),
}
STATUSES = {
    "scheduled": ("Planned", "Open"),
    "in_progress": ("Started",),
    "done": ("Complete", "Completed", "Finished", "Closed", "Resolved", "Repaired", "Fixed"),
    "cancelled": ("Canceled",),
}
MAX_REPEAT_MONTHS = 120
_VERBS = {"scheduled": "set back to scheduled", "in_progress": "started", "done": "finished", "cancelled": "cancelled"}

SOON_DAYS = 7
IS_OPEN = clause("status", "in", OPEN_TASK)
# Open tasks, the soonest first, and then closed ones, the latest first.
BY_URGENCY = ("open_due_on", "-due_on", "earliest_start")
_OPEN = f"{{t}}.status IN {OPEN_TASK}"
# A window is overdue from its end, and a task without times from the end of its day. The index serves the first part.
_OVERDUE = f"""({_OPEN} AND {{t}}.due_on <= {{today}}
    AND coalesce({{t}}.ends_at <= {{now}}, {{t}}.due_on < {{today}}))"""
_LAST_DAY = "coalesce(CAST(({t}.ends_at - interval '1 microsecond') AT TIME ZONE {zone} AS date), {t}.due_on)"
_REOPENED = After("status", "old IN ('done', 'cancelled')")
_NO_WORK = replace(assets.GONE, refusal="format('%s is %s, so no work on it can start.', tag, status)")
_TAKE_OUT = """UPDATE assets SET status = 'maintenance' WHERE status NOT IN ('maintenance', 'retired', 'lost')
    AND id = ANY (ARRAY(
        SELECT asset_id FROM {table} WHERE id = ANY (:ids) AND status = 'in_progress' AND takes_down))"""
# Custody may have changed meanwhile, so it decides first. The trail knows the earlier status, whoever changed it.
# An asset that was loaded as `maintenance` has none, and counts as installed if it is in the graph.
_RESTORE = """UPDATE assets a SET status = CASE
        WHEN EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL) THEN 'checked_out'
        WHEN custodian_id IS NOT NULL THEN 'in_use'
        WHEN coalesce(
            (SELECT before ->> 'status' = 'in_use' FROM audit_log
             WHERE entity = 'assets' AND entity_id = a.id AND after ->> 'status' = 'maintenance'
                 AND before ->> 'status' IS DISTINCT FROM 'maintenance' ORDER BY id DESC LIMIT 1),
            EXISTS (SELECT FROM dependencies WHERE source = a.id OR target = a.id)) THEN 'in_use'
        ELSE 'available' END
    WHERE status = 'maintenance'
        AND id = ANY (ARRAY(
            SELECT coalesce(task.asset_id, CAST(before ->> 'asset_id' AS integer))
            FROM written LEFT JOIN {table} task ON task.id = entity_id
            WHERE before @> jsonb_build_object('status', 'in_progress', 'takes_down', true)))
        AND NOT EXISTS (SELECT FROM {table} WHERE asset_id = a.id AND status = 'in_progress' AND takes_down)"""


def _has_broken_window(task: State) -> bool:
    start, end = task["starts_at"], task["ends_at"]
    if start and end:
        return not start < end <= start + LONGEST
    return bool(start or end)


def _subject(task: State, say: Say) -> str:
    return f"The {'maintenance' if task['kind'] == 'other' else say('kind')} of {say('asset_id')}"


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None and after.get("completed_on"):
        return f"{subject} was recorded as done on {after['completed_on']}."
    if before is None:
        repeat = f", repeating every {count(after['repeat_months'], 'month')}" if after["repeat_months"] else ""
        verb = "booked" if after["status"] == "scheduled" else f"recorded as {say('status')}"
        return f"{subject} was {verb} for {after['due_on']}{repeat}."
    changed = {column for column in after if before.get(column) != after[column]}
    return f"{subject} was {_VERBS[after['status']]}." if changed - {"completed_on"} == {"status"} else None


def _when(task: Item) -> str:
    if task["overdue"] and not task["days_overdue"]:
        return "was due to end earlier today"
    if not task["overdue"] and task["last_day"] != task["due_on"]:
        return f"is booked from {task['due_on']} to {task['last_day']}"
    return when_due(task | {"due_on": task["last_day"]})


def _in_reminder(item: Item) -> str:
    who = f"It is assigned to {item['assignee']['name']}." if item["assignee"] else "Nobody is assigned."
    work = "maintenance" if item["kind"] == "other" else item["kind"].replace("_", " ")
    return f"The {work} of {assets.in_reminder(item)} {_when(item)}. {who}"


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
            reverse=Reverse(shape=shape_of(MaintenanceTask), sort=BY_URGENCY),
        ),
        Field("kind", "choice", choices=WORK, headers=("Maintenance Type",), edited="never"),
        Field("due_on", "day", required=True, label="due date", headers=("Due Date", "Due"), edited="never"),
        Field("status", "choice", choices=STATUSES, default="scheduled", edited="never"),
        Field("repeat_months", "whole", bounds=(1, MAX_REPEAT_MONTHS), edited="never"),
        Field("starts_at", "moment", label="start", headers=("Start Time",), edited="never"),
        Field("ends_at", "moment", label="end", headers=("End Time",), edited="never"),
        Field("takes_down", "flag", default=True, edited="never"),
        Field(
            "assignee_id",
            "link",
            to="people",
            is_history=True,
            headers=("Assigned To",),
            reverse=Reverse(
                "tasks",
                "Tasks assigned",
                lambda today: [IS_OPEN],
                as_named("id", "asset", "kind", "due_on"),
                BY_URGENCY,
            ),
        ),
        Field("notes", "prose"),
        Field("cost", "money", headers=("Amount",)),
        CURRENCY,
        Field(
            "completed_on",
            "day",
            label="completion date",
            edited="never",
            description="The day on which the work was done. Blank until then, and if nobody has said when.",
        ),
        Field("repeat_day", "whole", public=False),
    ),
    computed={
        "overdue": Computed("boolean", _OVERDUE, "Still open after its window, or else its day, has ended."),
        "last_day": Computed("date", _LAST_DAY, "The day on which it should end.", is_internal=True),
        "days_overdue": Computed(
            "number",
            f"CASE WHEN {_OVERDUE} THEN {{today}} - {_LAST_DAY} ELSE 0 END",
            "Since its last day.",
            is_internal=True,
        ),
        "open_due_on": Computed(
            "date", f"CASE WHEN {_OPEN} THEN {{t}}.due_on END", "Blank once it is closed.", is_internal=True
        ),
        "earliest_start": Computed(
            "moment", "coalesce({t}.starts_at, '-infinity')", "Sorts a whole day first.", is_internal=True
        ),
    },
    ended=Ended("status", "{t}.status = 'cancelled'", "cancelled"),
    checks=(
        Check("Overdue maintenance", [IS_OVERDUE], "due_on", rank=3),
        Check(
            f"Maintenance in the next {SOON_DAYS} days",
            [
                clause("status", "eq", "scheduled"),
                clause("overdue", "eq", False),
                clause("due_on", "le", from_today(SOON_DAYS)),
            ],
            "due_on",
            rank=4,
        ),
    ),
    reminders=(
        Reminder(
            "maintenance.due",
            lambda today: [IS_OPEN, clause("due_on", "le", today + timedelta(SOON_DAYS)), *OF_LIVE_ASSET],
            {
                "task_id": "id",
                "asset": Nested("asset", shape_of(AssetRef)),
                **as_named("kind", "due_on", "last_day", "overdue"),
                "assignee": Nested("assignee", shape_of(PersonRef)),
                "days_overdue": "days_overdue",
            },
            BY_DUE_DATE,
            "due_on",
            heading("maintenance task is", "maintenance tasks are", "due or late"),
            _in_reminder,
            rank=3,
            has_check=True,
        ),
    ),
    screen=Screen("maintenance tasks", ("{kind} of {asset}",)),
    has_extra=False,
    file_columns={"started_on": (), "work_done": ()},
    file_needs=(("asset",), ("due_on", "completed_on", "started_on")),
    operations="schedule_maintenance and update_maintenance",
    label=lambda task, say: f"{task['kind']} of {say('asset_id')} on {task['due_on']}",
    rules=(
        Invariant("one_open_task", "conflict", "The asset has this kind of task at that time already."),
        Invariant(
            "window_is_whole",
            "invalid_input",
            f"A window needs a start, and an end within {LONGEST.days} days after it.",
            _has_broken_window,
            "starts_at",
        ),
        Invariant("only_done_is_completed", "invalid_input", "Only a task that is done has a completion date."),
        ends_with(
            "task_ends_with_asset", "asset_id", assets.RETIRED, "cancelled", among=_OPEN, setting="status = 'cancelled'"
        ),
        ends_with(
            "task_leaves_its_assignee",
            "assignee_id",
            people.LEFT,
            "unassigned",
            among=_OPEN,
            setting="assignee_id = NULL",
        ),
        Consequence(
            "work_takes_asset_out",
            (
                After("status", "new = 'in_progress'"),
                After("asset_id", "old IS NOT NULL"),
                After("takes_down", "old = 'false'"),
            ),
            _TAKE_OUT,
        ),
        Consequence(
            "ended_work_restores_asset",
            (After("status", "old = 'in_progress'"), After("takes_down", "old = 'true'")),
            _RESTORE,
        ),
        not_given_to("task_is_of_an_unretired_asset", "asset_id", assets.RETIRED, among=_OPEN, also=(_REOPENED,)),
        not_given_to(
            "work_is_on_a_live_asset",
            "asset_id",
            _NO_WORK,
            among="{t}.status = 'in_progress'",
            also=(After("status", "new = 'in_progress'"),),
        ),
        not_given_to("assignee_is_no_leaver", "assignee_id", people.RETIRED, among=_OPEN, also=(_REOPENED,)),
    ),
    repeats=Repeats(
        ("asset_id", "kind", "due_on", "starts_at", "ends_at"),
        among=_OPEN,
        stays="{t}.status = 'in_progress'",
        setting="status = 'cancelled'",
    ),
    subject=_subject,
    sentence=_sentence,
)
