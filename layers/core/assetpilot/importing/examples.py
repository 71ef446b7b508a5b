"""The first records that an import creates, updates and leaves alone, in the names that an export uses."""

from heapq import nsmallest
from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.domain.narration import REFERENCES
from assetpilot.importing.columns import EXTRA_PREFIX
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.report import MAX_EXAMPLES, Change, Example, Examples
from assetpilot.importing.sheet import Sheet
from assetpilot.store import loading
from assetpilot.store.transaction import Row

_FIELDS = {"group_name": "group"}


def find_examples(sheet: Sheet, plan: Plan, ledger: Ledger) -> Examples:
    def first(ids: set[int]) -> list[int]:
        return nsmallest(MAX_EXAMPLES, ids, key=ledger.claims.__getitem__)

    def example(row: Row, before: Row) -> Example:
        if ledger.table == "assets":
            before, row = _with_due_dates(plan, before, row)
        label = printable(_label(plan, ledger.table, row))
        return Example(row=sheet.numbers[ledger.claims[row["id"]]], record=label, changes=_changes(plan, before, row))

    claimed = ledger.claims.keys()
    created = [ledger.created[each] for each in first(claimed & ledger.created.keys())]
    updated = [ledger.updated[each] for each in first(claimed & ledger.updated.keys())]
    unchanged = first(claimed - ledger.created.keys() - ledger.updated.keys())
    # Nothing is written yet, so the database still has the old values.
    stored = loading.by_id(plan.tx, ledger.table, [*unchanged, *(row["id"] for row in updated)])
    return Examples(
        created=[example(row, {}) for row in created],
        updated=[example(row, stored[row["id"]]) for row in updated],
        unchanged=[example(stored[each], stored[each]) for each in unchanged],
    )


def _with_due_dates(plan: Plan, before: Row, after: Row) -> tuple[Row, Row]:
    """The date is the open checkout's."""
    checkouts = plan.ledger("checkouts")
    old = loading.open_checkouts(plan.tx, [after["id"]])
    new = [checkouts.updated.get(each["id"], each) for each in old]
    new += [each for each in checkouts.created.values() if each["asset_id"] == after["id"]]
    was, becomes = (next((each["due_on"] for each in side if not each["in_at"]), None) for side in (old, new))
    return before | {"due_on": was}, after | {"due_on": becomes}


def _changes(plan: Plan, before: Row, after: Row) -> list[Change]:
    old, new = _fields(before), _fields(after)
    return [
        Change(
            field=printable(_FIELDS.get(key, key.removesuffix("_id") if key in REFERENCES else key)),
            before=_shown(plan, key, old.get(key)),
            after=_shown(plan, key, value),
        )
        for key, value in new.items()
        if value != old.get(key)
    ]


def _fields(row: Row) -> Row:
    fields = {key: value for key, value in row.items() if not key.startswith(("id", "extra", "source", "target"))}
    return fields | {EXTRA_PREFIX + key: value for key, value in row.get("extra", {}).items()}


def _shown(plan: Plan, key: str, value: Any) -> str | None:
    if value is None:
        return None
    return printable(" ".join((_name(plan, REFERENCES[key], value) if key in REFERENCES else str(value)).split()))


def _label(plan: Plan, table: str, row: Row) -> str:
    if table == "dependencies":
        ends = (row["source"], row["target"])
        return " needs ".join(_name(plan, "assets" if node > 0 else "services", abs(node)) for node in ends)
    if table == "maintenance_tasks":
        return f"{row['kind']} of {_name(plan, 'assets', row['asset_id'])} on {row['due_on']}"
    return str(row.get("tag") or row["name"])


def _name(plan: Plan, table: str, record_id: int) -> str:
    row = plan.ledger(table).created.get(record_id) or loading.by_id(plan.tx, table, [record_id])[record_id]
    return _label(plan, table, row)
