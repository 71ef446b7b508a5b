"""A list of any kind that has no planner of its own, read by the kind's declaration."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.sentences import field_name
from assetpilot.importing.matching.links import linked_ids
from assetpilot.importing.matching.registers import AmbiguousName, Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.amounts import read_amounts, read_codes, read_rates
from assetpilot.importing.understanding.mentions import mentions_in
from assetpilot.importing.understanding.sheet import Sheet

Columns = dict[str, Sequence[Any]]


def plan_declared(
    kind: Kind,
    sheet: Sheet,
    plan: ImportPlan,
    skip: Callable[[Columns, Register], Collection[int]] | None = None,
    complete: Callable[[Columns, Register], Columns] | None = None,
) -> Ledger:
    """`skip` gives the rows to pass over, and `complete` fills in what the file leaves unsaid."""
    identifying = [kind[column] for column in kind.identity]
    sheet.require(*(field.name for field in identifying if field.required))
    fields = [field for field in kind.public_fields if field.edited != "never"]
    columns = {field.column: read_field(field, sheet, plan) for field in fields if field.to != kind.table}
    register = Register(plan, kind.table)
    if complete:
        columns = complete(columns, register)
    skipped = {*(skip(columns, register) if skip else ()), *_about_erased(identifying, sheet, columns)}
    if inward := [field for field in fields if field.to == kind.table]:
        # The file's own records come first, so that they are added in its order.
        for name in filter(None, columns[kind.identity[0]]):
            with suppress(AmbiguousName):
                register.find_or_add(name)
        columns |= {field.column: read_field(field, sheet, plan) for field in inward}
    # A row under a former name comes last, so that it is the one to be skipped if the record has its own row too.
    for index in sorted(range(len(sheet)), key=lambda at: register.is_former(columns[kind.identity[0]][at])):
        values = {column: cells[index] for column, cells in columns.items()}
        if index in skipped or any(field.required and values[field.column] is None for field in identifying):
            continue
        try:
            row = register.find_or_add(*map(values.pop, kind.identity))
        except AmbiguousName as error:
            sheet.error(index, identifying[0].name, error.message)
            continue
        if register.index.was_merged_into(row):
            # One of the two may have lain within the other.
            values |= {field.column: None for field in inward if values[field.column] == row["id"]}
        if (first := register.ledger.claim(row, index)) is not None:
            name = quote(columns[kind.title][index]) if kind.title else "This"
            sheet.warn(index, identifying[0].name, f"{name} repeats row {sheet.numbers[first]}, and is skipped.")
            continue
        register.ledger.merge(row, values | ({"extra": sheet.extra(index)} if kind.has_extra else {}))
        for field in kind.public_fields:
            if field.required and row[field.column] is None and not sheet.is_faulty(index):
                sheet.error(index, field.name, f"A new {kind.noun} needs a value for " + field_name(field.name) + ".")
    return register.ledger


def _about_erased(identifying: list[Field], sheet: Sheet, columns: Columns) -> Iterator[int]:
    """The rows that go by a person who is neither found nor added."""
    for field in (each for each in identifying if each.to == "people"):
        for index, mention in enumerate(mentions_in(sheet, field.name)):
            if any(mention) and columns[field.column][index] is None:
                yield index


def read_field(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[Any]:
    match field.type:
        case "link":
            return linked_ids(field, sheet, plan)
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
            return read_amounts(sheet)[field.column]
        case "number":
            return read_rates(sheet, field.name)
    if field.is_currency:
        return read_amounts(sheet)[field.column] if BY_NAME[sheet.kind].amounts else read_codes(sheet, field.name)
    return sheet.prose(field.name) if field.type == "prose" else sheet.text(field.name)
