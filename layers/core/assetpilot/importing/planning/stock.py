"""A list of stock. Snipe-IT's has a row for each purchase, with how many were bought and how many remain."""

from assetpilot.domain.kinds import BY_NAME
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import read_field
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.transaction import Row


def plan_stock(sheet: Sheet, plan: ImportPlan) -> Ledger:
    sheet.adopt("quantity", ("Remaining", "Qty Remaining", "Avail", "Available", "On Hand"))
    sheet.require("name")
    columns = {field.column: read_field(field, sheet, plan) for field in BY_NAME["stock"].public_fields}
    register = Register(plan, "stock")
    purchases: dict[int, tuple[Row, list[Row]]] = {}
    for index in (index for index in range(len(sheet)) if not sheet.is_faulty(index)):
        row = {column: cells[index] for column, cells in columns.items()} | {"extra": sheet.extra(index)}
        item = register.find_or_add(row.pop("name"), row.pop("location_id"))
        rows = purchases.setdefault(item["id"], (item, []))[1]
        if (first := register.ledger.claim(item, index)) is not None:
            fate = "is skipped" if row in rows else "their quantities are added up"
            sheet.warn(index, "name", f"{quote(item['name'])} repeats row {sheet.numbers[first]}, and {fate}.")
        if row not in rows:
            rows.append(row)
    for item, rows in purchases.values():
        counted = [row["quantity"] for row in rows if row["quantity"] is not None]
        register.ledger.merge(item, rows[0] | {"quantity": sum(counted) if counted else None})
        if item["quantity"] is None:
            sheet.error(register.ledger.claims[item["id"]], "quantity", "A new stock item needs a quantity.")
    return register.ledger
