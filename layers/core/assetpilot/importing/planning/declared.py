"""A list of any kind that has no planner of its own, read by the kind's declaration."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from assetpilot.domain.kinds import BY_NAME, kind_of
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.matching.people import Directory, mentions_in
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import Ledger, Plan, grouped, name_key
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading

Columns = dict[str, Sequence[Any]]


def plan_declared(
    kind: Kind, sheet: Sheet, plan: Plan, skip: Callable[[Columns, Register], Collection[int]] | None = None
) -> Ledger:
    """`skip` gives the rows to pass over."""
    identifying = [kind[column] for column in kind.identity]
    sheet.require(*(field.name for field in identifying if field.required))
    fields = [field for field in kind.public_fields if field.edited != "never"]
    columns = {field.column: read_field(field, sheet, plan) for field in fields if field.to != kind.table}
    register = Register(plan, kind.table)
    skipped = skip(columns, register) if skip else ()
    if inward := [field for field in fields if field.to == kind.table]:
        # The file's own records come first, so that they are added in its order.
        for name in filter(None, columns[kind.identity[0]]):
            register.find_or_add(name)
        columns |= {field.column: read_field(field, sheet, plan) for field in inward}
    for index in range(len(sheet)):
        values = {column: cells[index] for column, cells in columns.items()}
        if index in skipped or any(field.required and values[field.column] is None for field in identifying):
            continue
        row = register.find_or_add(*map(values.pop, kind.identity))
        if (first := register.ledger.claim(row, index)) is not None:
            name = quote(columns[kind.title][index]) if kind.title else "This"
            sheet.warn(index, identifying[0].name, f"{name} repeats row {sheet.numbers[first]}, and is skipped.")
            continue
        register.ledger.merge(row, values | ({"extra": sheet.extra(index)} if kind.has_extra else {}))
        for field in kind.public_fields:
            if field.required and row[field.column] is None and not sheet.is_faulty(index):
                sheet.error(index, field.name, f"A new {kind.noun} needs a value for {field.name}.")
    return register.ledger


def plan_locations(sheet: Sheet, plan: Plan) -> Ledger:
    return plan_declared(BY_NAME["locations"], sheet, plan)


def plan_services(sheet: Sheet, plan: Plan) -> Ledger:
    return plan_declared(BY_NAME["services"], sheet, plan)


def read_field(field: Field, sheet: Sheet, plan: Plan) -> Sequence[Any]:
    match field.type:
        case "link":
            return _linked(field, sheet, plan)
        case "choice":
            return sheet.choices(field.name, field.choices)
        case "whole":
            return sheet.whole_numbers(field.name, *field.bounds)
        case "day":
            return sheet.dates(field.name)
        case "moment":
            return sheet.moments(field.name, plan.zone)
        case "flag":
            return sheet.flags(field.name)
        case "money":
            return sheet.amounts(field.name)
    return sheet.prose(field.name) if field.type == "prose" else sheet.text(field.name)


def _linked(field: Field, sheet: Sheet, plan: Plan) -> Sequence[int | None]:
    """People and locations are added as they are named, as in a list of assets. Anything else must be there."""
    if field.to == "people":
        return Directory(plan).resolve(sheet, field.name, mentions_in(sheet, field.name))
    names = sheet.text(field.name)
    if field.to == "assets":
        nodes = Nodes(sheet, plan, names)
        return [nodes.resolve(index, field.name, name, "asset") for index, name in enumerate(names)]
    if field.to == "locations":
        register = Register(plan, field.to)
        return [register.find_or_add(name)["id"] if name else None for name in names]
    known = loading.titles(plan.tx, field.to)
    by_title, in_full = (grouped(known, lambda row, by=key: name_key(row[by])) for key in ("title", "full_title"))  # type: ignore[misc]
    found = [in_full[name_key(name)] or by_title[name_key(name)] if name else [] for name in names]
    for index, name in enumerate(names):
        if name and not found[index]:
            sheet.error(index, field.name, f"No {kind_of(field.to).noun} is called {quote(name)}. Import it first.")
        elif name and found[index][1:]:
            sheet.error(
                index, field.name, f"{quote(name)} could be {some_of([row['full_title'] for row in found[index]])}."
            )
    return [rows[0]["id"] if len(rows) == 1 else None for rows in found]
