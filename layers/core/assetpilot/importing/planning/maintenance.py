"""A list of maintenance tasks, planned or finished. A task is its asset, its kind, its day and its times."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date

from assetpilot.domain.fields import MAX_NOTES
from assetpilot.domain.keys import grouped
from assetpilot.domain.kinds.maintenance import KIND, MAX_REPEAT_MONTHS, STATUSES, WORK
from assetpilot.domain.sentences import advice, field_name
from assetpilot.domain.wording import count
from assetpilot.importing.headers.words import is_about_repairs
from assetpilot.importing.matching.past_assets import asset_ids
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import read_field
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.inventory.maintenance import DETAILS
from assetpilot.store.transaction import Row

_DAYS = ("due_on", "started_on", "completed_on")


def plan_maintenance(sheet: Sheet, plan: ImportPlan) -> Ledger:
    ledger = plan.ledger("maintenance_tasks")
    rows = dict(_read_rows(sheet, plan))
    matches = _matches(sheet, plan, rows)
    for index, row in rows.items():
        task = matches.get(index) or ledger.add({"due_on": row["due_on"]})
        ledger.claim(task, index)
        completed_on = row.pop("completed_on")
        del row["due_on"]
        ledger.merge(task, row)
        # Somebody may have cancelled the task since, which stands.
        if task["status"] == "done":
            ledger.merge(task, {"completed_on": completed_on})
    return ledger


def _matches(sheet: Sheet, plan: ImportPlan, rows: dict[int, Row]) -> dict[int, Row]:
    """A day may have several tasks. A row takes the one that is most like it, and may then change its status."""
    ledger, memory, is_schedule = plan.ledger("maintenance_tasks"), plan.memory, bool(sheet.title("due_on"))
    existing = loading.tasks_of(plan.tx, {row["asset_id"] for row in rows.values()})

    if not existing:
        return {}

    def may_be(row: Row, task: Row) -> bool:
        if is_schedule:
            return True
        # A history ends no series and no work that is under way, and in it each description is a job of its own.
        if (
            _stage(task) == "open"
            and _stage(row) != "open"
            and (task["repeat_months"] or task["status"] != "scheduled")
        ):
            return False
        if row["notes"] is None or task["notes"] in (None, row["notes"]) or _stage(row) == _stage(task) == "open":
            return True
        return bool(row["notes"] == memory.last_said(ledger.table, task, "notes", task["notes"]))

    keys = _likenesses(_slot)
    if sheet.title("starts_at"):
        keys = _likenesses(_timed_slot) + keys
    if not is_schedule:
        keys.append(lambda task: (task["asset_id"], task["kind"], task["completed_on"] or task["due_on"]))
    matches: dict[int, Row] = {}
    for key in keys:
        free: defaultdict[object, list[Row]] = grouped(
            (task for task in existing if task["id"] not in ledger.claims), key
        )
        for index, row in rows.items():
            if index in matches:
                continue
            if task := next((each for each in free[key(row)] if may_be(row, each)), None):
                free[key(row)].remove(task)
                matches[index] = task
                ledger.claim(task, index)
    return matches


def _likenesses(slot: Callable[[Row], object]) -> list[Callable[[Row], object]]:
    """The closest first."""
    return [
        lambda task: (slot(task), _stage(task), task["notes"], task["cost"]),
        lambda task: (slot(task), _stage(task), task["notes"]),
        lambda task: (slot(task), _stage(task)),
        slot,
    ]


def _read_rows(sheet: Sheet, plan: ImportPlan) -> Iterator[tuple[int, Row]]:
    sheet.require("asset")
    if len(dated_by := list(filter(sheet.title, _DAYS))) == 1:
        sheet.require(*dated_by)
    assets, kinds = asset_ids(sheet, plan, sheet.text("asset")), sheet.choices("kind", WORK)
    days = {field: sheet.dates(field) for field in _DAYS}
    statuses, work = sheet.choices("status", STATUSES), sheet.prose("work_done")
    repeats = sheet.whole_numbers("repeat_months", 0, MAX_REPEAT_MONTHS, "month")
    details = {column: read_field(KIND[column], sheet, plan) for column in DETAILS}
    is_of_repairs = not sheet.title("due_on") and any(map(is_about_repairs, sheet.header))
    first_open: dict[object, int] = {}
    undated = 0
    for index, asset_id in enumerate(assets):
        row: Row = {
            "asset_id": asset_id,
            "kind": kinds[index] or ("repair" if is_of_repairs else "other"),
            "status": statuses[index],
            "repeat_months": repeats[index] or None,
        } | {column: cells[index] for column, cells in details.items()}
        if work[index]:
            row["notes"] = "\n".join(filter(None, (work[index], row["notes"])))[:MAX_NOTES]
        if not sheet.is_faulty(index):
            _set_days(sheet, index, row, {field: days[field][index] for field in _DAYS}, plan)
        if sheet.is_faulty(index):
            continue
        if row["status"] == "done" and not row["completed_on"]:
            undated += 1
        if _stage(row) == "open" and (first := first_open.setdefault(_timed_slot(row), index)) != index:
            sheet.warn(index, None, f"This task repeats row {sheet.numbers[first]}, and is skipped.")
        else:
            yield index, row
    if undated and not plan.memory.arrival.is_export:
        tasks = count(undated, "task is", "tasks are")
        sheet.warn_of_column("status", f"{tasks} done without a day in " + field_name("completed_on") + ".")


def _set_days(sheet: Sheet, index: int, row: Row, days: dict[str, date | None], plan: ImportPlan) -> None:
    """Finished work often has no day that was planned, and then the day of the work stands in."""
    today, status = plan.now.astimezone(plan.zone).date(), row["status"]
    started, completed, planned = days["started_on"], days["completed_on"], days["due_on"] or days["started_on"]
    row |= {"due_on": planned or completed, "completed_on": None}
    if row["due_on"] is None:
        sheet.error(index, next(filter(sheet.title, _DAYS), "due_on"), "A value is needed.")
    elif completed is None:
        if started and started < today and status is None and not days["due_on"]:
            _doubt_finish(sheet, index)
    elif status not in (None, "done"):
        if planned:
            sheet.error(index, "completed_on", "Only a task that is done has a completion date.")
    elif completed > today and status == "done":
        sheet.error(index, "completed_on", f"{completed} is in the future, but the task is done.")
    elif completed > today:
        sheet.warn(index, "completed_on", f"{completed} is in the future, so the task is only scheduled.")
    elif started and completed < started:
        sheet.error(index, "completed_on", f"The work ends on {completed}, before it starts on {started}.")
    else:
        row |= {"status": "done", "completed_on": completed}
    start = row["starts_at"]
    if start and not sheet.is_faulty(index) and (day := start.astimezone(plan.zone).date()) != row["due_on"]:
        sheet.error(index, "starts_at", f"It starts on {day} in {plan.zone}, but is due on {row['due_on']}.")


def _doubt_finish(sheet: Sheet, index: int) -> None:
    if sheet.title("completed_on"):
        sheet.warn(index, "completed_on", "The work is not finished, so it is an open task, and is overdue.")
        return
    likely = (title for title, field in sheet.proposed.items() if field == "completed_on")
    how = advice("map_column", "completed_on", column=next(likely, sheet.title("started_on") or ""))
    sheet.error(index, "started_on", "No column says whether the work was finished, or when." + how)


def _slot(task: Row) -> object:
    return task["asset_id"], task["kind"], task["due_on"]


def _timed_slot(task: Row) -> object:
    return _slot(task), task["starts_at"], task["ends_at"]


def _stage(task: Row) -> str:
    return task["status"] if task["status"] in ("done", "cancelled") else "open"
