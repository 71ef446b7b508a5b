"""A list of maintenance tasks. A task is its asset, its kind and its day."""

from collections import defaultdict
from collections.abc import Iterator

from assetpilot.domain.keys import grouped
from assetpilot.domain.kinds.maintenance import KIND, MAX_REPEAT_MONTHS, STATUSES, WORK
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import read_field
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.inventory.maintenance import DETAILS
from assetpilot.store.transaction import Row


def plan_maintenance(sheet: Sheet, plan: ImportPlan) -> Ledger:
    ledger = plan.ledger("maintenance_tasks")
    rows = dict(_read_rows(sheet, plan))
    existing = loading.tasks_of(plan.tx, {row["asset_id"] for row in rows.values()})
    # A day may have closed tasks beside its open one. A row is first matched with a task at the same stage.
    # A row that is left over then takes any task of that day, and changes its status.
    matches: dict[int, Row] = {}
    for key in (_slot_and_stage, _slot):
        free: defaultdict[object, list[Row]] = grouped(
            (task for task in reversed(existing) if task["id"] not in ledger.claims), key
        )
        for index, row in rows.items():
            if index not in matches and free[key(row)]:
                matches[index] = free[key(row)].pop()
                ledger.claim(matches[index], index)
    for index, row in rows.items():
        task = matches.get(index) or ledger.add({})
        ledger.claim(task, index)
        ledger.merge(task, row)
        if task["status"] != "done":
            ledger.assign(task, {"completed_on": None})
    return ledger


def _read_rows(sheet: Sheet, plan: ImportPlan) -> Iterator[tuple[int, Row]]:
    sheet.require("asset", "due_on")
    assets, kinds, days = sheet.text("asset"), sheet.choices("kind", WORK), sheet.dates("due_on")
    statuses = sheet.choices("status", STATUSES)
    repeats = sheet.whole_numbers("repeat_months", 0, MAX_REPEAT_MONTHS, "month")
    details = {column: read_field(KIND[column], sheet, plan) for column in (*DETAILS, "completed_on")}
    nodes = Nodes(sheet, plan, assets)
    first_open: dict[object, int] = {}
    for index, asset in enumerate(assets):
        row: Row = {
            "asset_id": nodes.resolve(index, "asset", asset, "asset"),
            "kind": kinds[index] or "other",
            "due_on": days[index],
            "status": statuses[index],
            "repeat_months": repeats[index] or None,
        } | {column: cells[index] for column, cells in details.items()}
        start = row["starts_at"]
        if start and not sheet.is_faulty(index) and (day := start.astimezone(plan.zone).date()) != row["due_on"]:
            sheet.error(index, "starts_at", f"It starts on {day} in {plan.zone}, but is due on {row['due_on']}.")
        if row["completed_on"] and row["status"] not in (None, "done"):
            sheet.error(index, "completed_on", "Only a task that is done has a completion date.")
        elif row["completed_on"]:
            row["status"] = "done"
        if sheet.is_faulty(index):
            continue
        if _stage(row) == "open" and (first := first_open.setdefault(_slot(row), index)) != index:
            sheet.warn(index, None, f"This task repeats row {sheet.numbers[first]}, and is skipped.")
        else:
            yield index, row


def _slot(task: Row) -> object:
    return task["asset_id"], task["kind"], task["due_on"]


def _stage(task: Row) -> str:
    return task["status"] if task["status"] in ("done", "cancelled") else "open"


def _slot_and_stage(task: Row) -> object:
    return _slot(task), _stage(task)
