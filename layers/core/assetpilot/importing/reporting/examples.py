"""The first records that an import creates, updates and leaves alone, in the names that an export uses."""

from heapq import nsmallest

from assetpilot.domain.errors import printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.labels import label_of, name_of, shown_value
from assetpilot.importing.record_past import CUSTODY
from assetpilot.importing.report import MAX_EXAMPLES, Conflict, Example, Examples, FieldChange
from assetpilot.importing.three_way_merge import Clash
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row


def find_examples(sheet: Sheet, plan: ImportPlan, ledger: Ledger) -> Examples:
    kind = BY_TABLE[ledger.table]

    def first(ids: set[int]) -> list[int]:
        return nsmallest(MAX_EXAMPLES, ids, key=ledger.claims.__getitem__)

    def example(row: Row, before: Row) -> Example:
        if not kind["due_on"].stored:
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


def conflict_of(plan: ImportPlan, clash: Clash) -> Conflict:
    field = BY_TABLE[clash.table][clash.field]

    def shown(text: str | None) -> str | None:
        if clash.field == CUSTODY and text:
            status, _, holder = text.partition(" ")
            if status == "checked_out" and clash.row["status"] == "in_use":
                status = "in_use"
            return status + (f", {name_of(plan, 'people', int(holder))}" if holder else "")
        return shown_value(plan, field, int(text) if text and field.to else text)

    return Conflict(
        record=printable(label_of(plan, clash.table, clash.row)),
        field=printable(clash.field if clash.field.startswith(EXTRA_PREFIX) else field.name),
        inventory=shown(clash.edit.value),
        source=shown(clash.theirs),
        changed_by=clash.edit.actor,
        changed_at=clash.edit.at,
    )


def _with_due_dates(plan: ImportPlan, before: Row, after: Row) -> tuple[Row, Row]:
    """The date is the open checkout's."""
    checkouts = plan.ledger("checkouts")
    old = loading.open_checkouts(plan.tx, [after["id"]])
    new = [checkouts.updated.get(each["id"], each) for each in old]
    new += [each for each in checkouts.created.values() if each["asset_id"] == after["id"]]
    was, becomes = (next((each["due_on"] for each in side if not each["in_at"]), None) for side in (old, new))
    return before | {"due_on": was}, after | {"due_on": becomes}


def _changes(plan: ImportPlan, kind: Kind, before: Row, after: Row) -> list[FieldChange]:
    old, new = _fields(kind, before), _fields(kind, after)
    return [
        FieldChange(
            field=printable(key if key.startswith(EXTRA_PREFIX) else kind[key].name),
            before=shown_value(plan, kind[key], old.get(key)),
            after=shown_value(plan, kind[key], value),
        )
        for key, value in new.items()
        if value != old.get(key)
    ]


def _fields(kind: Kind, row: Row) -> Row:
    shown = [field.column for field in kind.public_fields if field.edited != "when new"]
    fields = {key: value for key, value in row.items() if key in shown}
    return fields | {EXTRA_PREFIX + key: value for key, value in row.get("extra", {}).items()}
