"""`assetpilot find` and `assetpilot describe`."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, print_json
from assetpilot.cli.tables import draw_table
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.questions import AGGREGATES
from assetpilot.domain.wording import count, listing
from assetpilot.execution.json_input import read_input

ROWS_SHOWN = 50
_SIGNS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "~": "contains"}
_CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|=|<|>|~)\s*(.*)", re.DOTALL)

Query = Annotated[str | None, typer.Option(help="Words that must all occur.")]
Conditions = Annotated[
    list[str] | None,
    typer.Option(
        metavar="'FIELD=VALUE'", help="Also != < <= > >= and ~ for contains, or JSON. No value means blank. Repeatable."
    ),
]
Fields = Annotated[str | None, typer.Option(help="Those to show, separated by commas, or *.")]
Sort = Annotated[str | None, typer.Option(help="Fields. --sort=-FIELD puts the largest first.")]
GroupBy = Annotated[str | None, typer.Option(help="Count by these fields.")]
Sum = Annotated[str | None, typer.Option(help="Add up these fields.")]
Average = Annotated[str | None, typer.Option(help="Give the average of these fields.")]
Minimum = Annotated[str | None, typer.Option(help="Give the least value of these fields.")]
Maximum = Annotated[str | None, typer.Option(help="Give the greatest value of these fields.")]
InCurrency = Annotated[str | None, typer.Option(metavar="CODE", help="Convert amounts to it, at the stored rates.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="As things stood at the end of that day.")]
Sample = Annotated[int | None, typer.Option(help="So many at random, the same for the same seed.")]
Seed = Annotated[str | None, typer.Option(help="Any text. By default it is the date of --as-of, or today's.")]
CheckName = Annotated[str | None, typer.Option(metavar="NAME", help="Only the matches of this check.")]
_LINKED = "'KIND[: FIELD=VALUE; ...]'"
Has = Annotated[list[str] | None, typer.Option(metavar=_LINKED, help="Such a record links to it. Repeatable.")]
HasNo = Annotated[list[str] | None, typer.Option(metavar=_LINKED, help="No such record links to it. Repeatable.")]
MinCount = Annotated[int | None, typer.Option(help="Only groups of at least so many.")]


def find(
    kind: Annotated[str, typer.Argument(help="Such as assets, people or licences.")],
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]", help="They must all occur.")] = None,
    where: Conditions = None,
    has: Has = None,
    has_no: HasNo = None,
    check: CheckName = None,
    fields: Fields = None,
    sort: Sort = None,
    group_by: GroupBy = None,
    sum: Sum = None,
    average: Average = None,
    minimum: Minimum = None,
    maximum: Maximum = None,
    min_count: MinCount = None,
    currency: InCurrency = None,
    as_of: AsOf = None,
    sample: Sample = None,
    seed: Seed = None,
    limit: Annotated[int | None, typer.Option(help="The most rows, by default 50. `export` gives them all.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List, count or add up records of any kind."""
    lists = {"fields": fields, "sort": sort, "group_by": group_by}
    lists |= {"sum": sum, "average": average, "minimum": minimum, "maximum": maximum}
    arguments: Json = {name: names.split(",") for name, names in lists.items() if names}
    arguments |= {"kind": kind, "query": " ".join(words or ()), "where": read_where(where, has, has_no)}
    arguments |= {"min_count": min_count, "currency": currency, "as_of": as_of, "check": check}
    if sample is None and limit is None:
        limit = ROWS_SHOWN
    with open_backend() as backend:
        found = backend.tool_data("find_records", arguments | {"sample": sample, "seed": seed, "limit": limit})
    if as_json:
        print_json(found)
        return
    rows = found.get("records") or [_flat(group) for group in found.get("groups", ())]
    _draw(rows)
    totals = "".join(
        f" The {aggregate} of {name} is {_cell(value) or 'not known'}." for aggregate, name, value in _totals(found)
    )
    cut = f" Only {count(len(rows), 'row is', 'rows are')} shown." if found["next_cursor"] else ""
    out.print(one_line(f"Found {count(found['total'], 'record')}.{cut}{totals}"), style="bold")
    for note in found["notes"]:
        out.print(one_line(note), style="yellow")


def describe(
    kind: Annotated[str | None, typer.Argument(help="Without it, every kind.")] = None, as_json: JsonFlag = False
) -> None:
    """Show the kinds of record, or one kind's fields with their types and commonest values."""
    with open_backend() as backend:
        found = backend.tool_data("describe_inventory", {"kind": kind})
    if as_json:
        print_json(found)
        return
    _draw([{name: each.get(name) for name in ("kind", "records")} for each in found["kinds"]])
    for name, fields in found["fields"].items():
        out.print(f"\n{'Fields' if kind else 'Custom fields'} of {name}: {fields['total']}", style="bold")
        commonest = [
            ", ".join(f"{value} ({n:,})" for value, n in each["commonest"].items()) for each in fields["items"]
        ]
        _draw(
            [
                {key: each[key] for key in ("name", "type", "filled")} | {"commonest": values}
                for each, values in zip(fields["items"], commonest, strict=True)
            ]
        )


def read_where(where: list[str] | None, has: list[str] | None, has_no: list[str] | None) -> list[Any]:
    conditions = read_conditions(where or [])
    for word, texts in (("has", has), ("has_no", has_no)):
        for text in texts or ():
            link, _, rest = text.partition(":")
            kind, _, via = link.strip().partition(" via ")
            inner = read_conditions([each.strip() for each in rest.split(";") if each.strip()])
            conditions.append({word: kind, "via": via or None, "where": inner})
    return conditions


def read_conditions(texts: list[str]) -> list[Any]:
    conditions: list[Any] = []
    for text in texts:
        if text.lstrip().startswith(("[", "{")):
            given = read_input(text.encode(errors="replace"))
            conditions += given if isinstance(given, list) else [given]
        elif parts := _CONDITION.fullmatch(text):
            field, sign, value = parts.groups()
            op = _SIGNS[sign] if value else {"=": "empty", "!=": "not_empty"}.get(sign, _SIGNS[sign])
            conditions.append({"field": field, "op": op, "value": value})
        else:
            raise AssetPilotError("invalid_input", f'--where: "{printable(text)}" is not of the form FIELD=VALUE.')
    return conditions


def _totals(found: Json) -> Iterator[tuple[str, str, Any]]:
    """Of an answer or of one group. An amount is given with its currency."""
    for aggregate in AGGREGATES:
        for name, value in found.get(aggregate, {}).items():
            by_currency = found.get(f"{aggregate}_by_currency", {}).get(name, {})
            amounts = [f"{amount:,.2f} {currency}" for currency, amount in by_currency.items()]
            yield aggregate, name, listing(amounts, shown=len(amounts)) if amounts else value


def _flat(group: Json) -> Json:
    own = {name: value for name, value in group.items() if not isinstance(value, dict)}
    return own | {name if of == "sum" else f"{of} {name}": value for of, name, value in _totals(group)}


def _draw(rows: list[Json]) -> None:
    if rows:
        cells = [[str(value) if name == "id" else _cell(value) for name, value in row.items()] for row in rows]
        numeric = [any(type(row[name]) in (int, float) for row in rows) for name in rows[0]]
        draw_table([one_line(name) for name in rows[0]], cells, numeric)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return one_line(json.dumps(value, ensure_ascii=False))
    if isinstance(value, float) and round(value, 2) == value:
        return f"{value:,.2f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int | float) else one_line(value)
