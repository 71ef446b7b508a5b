from typing import Any

from pydantic import BaseModel, Field

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded, is_none
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Search
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.grouping import summarize
from assetpilot.store.searching.selection import Selection
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import LIST_LIMIT, Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import KindName

FIELDS_SHOWN, VALUES_SHOWN, CHANGES_DESCRIBED = 60, 5, 5000


class Subject(Paged):
    kind: KindName | None = None


class Described(BaseModel):
    name: str
    type: str = Field(description="For a link, the kind that it points to.")
    origin: str | None = Field(None, description="custom or computed.", exclude_if=is_none)
    filled: int
    distinct: int
    commonest: dict[str, int]
    description: str | None = Field(None, exclude_if=is_none)


class Outline(BaseModel):
    kind: str
    records: int | None = Field(description="Of the audit trail, only if it is asked for.", exclude_if=is_none)
    fields: list[str] | None = Field(None, description="Its own and computed ones.", exclude_if=is_none)


class Inventory(Page):
    kinds: list[Outline]
    fields: dict[str, Bounded[Described]] = Field(
        description="By kind: all of the one asked for, or else the custom ones."
    )
    note: str | None = Field(None, exclude_if=is_none)


@tool(title="Describe the inventory", effect=Effect.READ, toolset="finding", timeout=25)
def describe_inventory(request: Subject, context: ToolContext) -> Inventory:
    """The kinds of record and their custom fields. With `kind`, each of its fields: its type, how many records fill
    it, and its commonest values. Use it when you do not know a field's name or how its values are written.
    """
    limit, kinds, described = context.limit(FIELDS_SHOWN), [], {}
    kind_names = [request.kind] if request.kind else list(BY_NAME)
    note = None
    for name in kind_names:
        search = Search(context.tx, BY_NAME[name], context.clock)
        columns = search.columns
        own = [*columns.native(), *columns.computed()]
        records = None if search.kind.is_trail and not request.kind else search.total
        kinds.append(Outline(kind=name, records=records, fields=None if request.kind else own))
        if search.kind.is_trail and (records or 0) > CHANGES_DESCRIBED:
            (oldest,) = search.rows(["id"], 1, CHANGES_DESCRIBED - 1, ["-id"])
            search = Search(context.tx, search.kind, context.clock, Question(where=(clause("id", "ge", oldest["id"]),)))
            columns, note = search.columns, f"The fields are described by the last {CHANGES_DESCRIBED:,} changes."
        names = own + columns.custom() if request.kind else columns.custom()
        if names:
            values = max(VALUES_SHOWN * context.list_limit // LIST_LIMIT, 1)
            items = [_described(search, each, columns[each], values) for each in names[request.offset :][:limit]]
            described[name] = Bounded[Described](total=len(names), items=items)
    lists: dict[str, Bounded[Any]] = {f"fields of {name}": each for name, each in described.items()}
    return Inventory(kinds=kinds, fields=described, note=note, more=more(request.offset, **lists))


def _described(search: Search, name: str, column: Column, values: int) -> Described:
    field = column.field
    wanted = len(field.choices) if field and field.choices else values
    # Amounts in two currencies are two values, whatever their figures.
    by = [column, search.columns[column.amount.currency_field]] if column.amount else [column]
    shown = search.selection if len(by) == 1 else Selection(search.columns, [clause(name, "not_empty")])
    found = summarize(shown, by, [], [], wanted + 1)
    groups = [(_in_words(search, *values), records) for values, records, *_ in found.groups if values[0] is not None]
    # A value that occurs once is only an example, and one example is enough.
    commonest = [
        group for at, group in enumerate(groups[:wanted]) if at == 0 or group[1] > 1 or found.group_count <= wanted
    ]
    linked = next((kind.name for kind in BY_NAME.values() if field and kind.table == field.to), None)
    return Described(
        name=name,
        type=linked or column.type + (f" in {column.unit.upper()}" if column.unit else ""),
        origin="custom" if column.is_custom else None if field else "computed",
        filled=found.records - found.blanks[0],
        distinct=found.group_count - bool(found.blanks[0]),
        commonest={printable(value, 60): records for value, records in commonest},
        description=f"One of {', '.join(field.choices)}." if field and field.choices else column.description,
    )


def _in_words(search: Search, value: Any, currency: str | None = None) -> str:
    return f"{search.plain(value)} {currency}" if currency else str(search.plain(value))
