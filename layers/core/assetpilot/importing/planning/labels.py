"""Names for records and values, of which some are stored and some only planned."""

from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field
from assetpilot.domain.secrets import redact
from assetpilot.importing.plan import ImportPlan
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row


def label_of(plan: ImportPlan, table: str, row: Row) -> str:
    kind = BY_TABLE[table]
    if kind.label:
        return kind.label(row, lambda column: shown_value(plan, kind[column], row[column]) or "")
    if kind.title:
        return str(row[kind.title])
    return ", ".join(filter(None, (shown_value(plan, kind[column], row[column]) for column in kind.identity)))


def name_of(plan: ImportPlan, table: str, record_id: int) -> str:
    row = plan.ledger(table).created.get(record_id) or loading.by_id(plan.tx, table, [record_id])[record_id]
    return label_of(plan, table, row)


def node_name(plan: ImportPlan, node: int) -> str:
    return name_of(plan, "assets" if node > 0 else "services", abs(node))


def shown_value(plan: ImportPlan, field: Field, value: Any) -> str | None:
    if value is None:
        return None
    return printable(" ".join(redact(name_of(plan, field.to, value) if field.to else str(value)).split()))
