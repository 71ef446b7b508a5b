"""The first records that an import creates, updates and leaves alone, in the names that an export uses."""

from heapq import nsmallest
from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.secrets import redact
from assetpilot.importing.headers.columns import EXTRA_PREFIX
from assetpilot.importing.matching.assets import has_generated_tag
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.report import MAX_EXAMPLES, Change, Conflict, Example, Examples
from assetpilot.importing.three_way_merge import CUSTODY, Clash
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row


def find_examples(sheet: Sheet, plan: Plan, ledger: Ledger) -> Examples:
    kind = BY_TABLE[ledger.table]

    def first(ids: set[int]) -> list[int]:
        return nsmallest(MAX_EXAMPLES, ids, key=ledger.claims.__getitem__)

    def example(row: Row, before: Row) -> Example:
        if ledger.table == "assets":
            before, row = _with_due_dates(plan, before, row)
        label = printable(label_of(plan, ledger.table, row))
        return Example(
            row=sheet.numbers[ledger.claims[row["id"]]], record=label, changes=_changes(plan, kind, before, row)
        )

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


def conflict_of(plan: Plan, clash: Clash) -> Conflict:
    field = BY_TABLE[clash.table][clash.field]

    def shown(text: str | None) -> str | None:
        if clash.field == CUSTODY and text:
            status, _, holder = text.partition(" ")
            return status + (f", {_name(plan, 'people', int(holder))}" if holder else "")
        return _shown(plan, field, int(text) if text and field.to else text)

    return Conflict(
        record=printable(label_of(plan, clash.table, clash.row)),
        field=printable(clash.field if clash.field.startswith(EXTRA_PREFIX) else field.name),
        inventory=shown(clash.edit.after),
        source=shown(clash.theirs),
        changed_by=clash.edit.actor,
        changed_at=clash.edit.at,
    )


def _with_due_dates(plan: Plan, before: Row, after: Row) -> tuple[Row, Row]:
    """The date is the open checkout's."""
    checkouts = plan.ledger("checkouts")
    old = loading.open_checkouts(plan.tx, [after["id"]])
    new = [checkouts.updated.get(each["id"], each) for each in old]
    new += [each for each in checkouts.created.values() if each["asset_id"] == after["id"]]
    was, becomes = (next((each["due_on"] for each in side if not each["in_at"]), None) for side in (old, new))
    return before | {"due_on": was}, after | {"due_on": becomes}


def _changes(plan: Plan, kind: Kind, before: Row, after: Row) -> list[Change]:
    old, new = _fields(kind, before), _fields(kind, after)
    return [
        Change(
            field=printable(key if key.startswith(EXTRA_PREFIX) else kind[key].name),
            before=_shown(plan, kind[key], old.get(key)),
            after=_shown(plan, kind[key], value),
        )
        for key, value in new.items()
        if value != old.get(key)
    ]


def _fields(kind: Kind, row: Row) -> Row:
    shown = [field.column for field in kind.public_fields if field.edited != "when new"]
    fields = {key: value for key, value in row.items() if key in shown}
    return fields | {EXTRA_PREFIX + key: value for key, value in row.get("extra", {}).items()}


def _shown(plan: Plan, field: Field, value: Any) -> str | None:
    if value is None:
        return None
    return printable(" ".join(redact(_name(plan, field.to, value) if field.to else str(value)).split()))


def node_name(plan: Plan, node: int) -> str:
    return _name(plan, "assets" if node > 0 else "services", abs(node))


def label_of(plan: Plan, table: str, row: Row) -> str:
    if table == "dependencies":
        ends = (row["source"], row["target"])
        return " needs ".join(node_name(plan, node) for node in ends)
    if table == "maintenance_tasks":
        return f"{row['kind']} of {_name(plan, 'assets', row['asset_id'])} on {row['due_on']}"
    if table == "checkouts":
        return f"The loan of {_name(plan, 'assets', row['asset_id'])}"
    if table == "assets" and has_generated_tag(row) and row["name"] != row["tag"]:
        return f"{row['name']} ({row['tag']})"
    kind = BY_TABLE[table]
    return (
        str(row[kind.title])
        if kind.title
        else ", ".join(filter(None, (_shown(plan, kind[c], row[c]) for c in kind.identity)))
    )


def _name(plan: Plan, table: str, record_id: int) -> str:
    row = plan.ledger(table).created.get(record_id) or loading.by_id(plan.tx, table, [record_id])[record_id]
    return label_of(plan, table, row)
