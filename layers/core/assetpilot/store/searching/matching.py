"""From a condition to SQL, by its field's type."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from assetpilot.domain.categories import same_category
from assetpilot.domain.custom_spellings import BETWEEN_VALUES
from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.sentences import choice, field_name, joined
from assetpilot.domain.where import Condition, day_meant, field_key
from assetpilot.domain.windows import Window, read_moment
from assetpilot.store.inventory.references import resolve_ids, resolve_node
from assetpilot.store.past.record_names import records_called
from assetpilot.store.query import integer_array, text_array
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.trigrams import contains_by_index

Sql = Callable[[str], str]
"""Given the SQL of the field's value."""

_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_EXAMPLES = {
    "number": "a number",
    "date": "a date as YYYY-MM-DD",
    "version": "a version such as 13.6",
    "boolean": "true or false",
}
_WHOLE = re.compile(r"-?[0-9]{1,18}")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_PERIOD = re.compile(r"\d{4}(-Q[1-4]|-\d\d(-\d\d)?)?")


@dataclass(frozen=True)
class Test:
    condition: Condition
    column: Column
    holds: Sql
    nearly: Sql | None = None
    """A value that is not equal, but may well have been meant."""
    by_type: bool = False
    """A custom field's value that cannot be read as its type is left out."""


def test_of(condition: Condition, columns: Columns) -> Test:
    column, op = columns[condition.field], condition.op
    if op in ("empty", "not_empty"):
        is_blank = "IS NULL" if op == "empty" else "IS NOT NULL"
        return Test(condition, column, lambda value: f"{column.id_sql or value} {is_blank}")
    if op == "contains":
        return Test(condition, column, _contains(column, condition.value[0], columns))
    if column.type == "conditions":
        raise _refusal(column, "It holds conditions, so only contains applies")
    if column.type in ("date", "moment", "period"):
        condition = _with_days(condition, column, columns.clock.today())
    build = _BY_TYPE.get(column.type, _by_value)
    test = build(condition, column, columns)
    if column.may_hold_several:
        test = replace(test, holds=_of_any_value(test.holds))
    if op == "ne":
        # A blank counts as different, so that "not Dell" includes the assets with no manufacturer.
        return Test(condition, column, lambda value: f"({test.holds(value)}) IS NOT TRUE", by_type=test.by_type)
    return test


def _of_any_value(holds: Sql) -> Sql:
    def sql(value: str) -> str:
        parts = f"SELECT FROM unnest(string_to_array({value}, '{BETWEEN_VALUES}')) part WHERE {holds('part')}"
        return f"(({holds(value)}) OR strpos({value}, '{BETWEEN_VALUES}') > 0 AND EXISTS ({parts}))"

    return sql


def _with_days(condition: Condition, column: Column, today: date) -> Condition:
    """Each value such as `today+30` becomes that day, or the period in which it lies."""

    def written(day: date) -> str:
        periods = {"year": f"{day:%Y}", "quarter": f"{day:%Y}-Q{(day.month + 2) // 3}", "month": f"{day:%Y-%m}"}
        return periods.get(column.name.rpartition(".")[2] if column.period else "", day.isoformat())

    values = tuple(written(day) if (day := day_meant(text, today)) else text for text in condition.value)
    return condition.model_copy(update={"value": values})


def spellings_of(column: Column, wanted: Sequence[str], columns: Columns) -> list[str]:
    """The stored values that are any of those wanted, in whatever case, accents or number."""
    known, folded = columns.spellings(column), set(columns.folded(wanted))
    folded |= {known[each] for each in known if any(same_category(each, one) for one in wanted)}
    return [each for each in known if known[each] in folded]


def _by_spelling(condition: Condition, column: Column, columns: Columns) -> Test:
    """Its few stored values are compared here, so that the database has only to look them up in its index."""
    wanted, known = condition.value, columns.spellings(column)
    # What was asked for is included, since a value that is shown redacted is not stored in that form.
    equal = [*spellings_of(column, wanted, columns), *wanted]
    similar = []
    if len(wanted) == 1:
        (part,) = columns.folded(wanted)
        similar = [each for each in known if part in known[each] and each not in equal]

    def among(spellings: list[str]) -> Sql:
        return lambda value: f"{value} = ANY ({columns.bind_texts(spellings)})"

    return Test(condition, column, among(equal), among(similar) if similar else None)


def _contains(column: Column, text: str, columns: Columns) -> Sql:
    def within(value: str) -> str:
        return f"strpos(folded(CAST({value} AS text)), folded({columns.bind(text)})) > 0"

    computed = None if column.is_custom else columns.kind.computed.get(column.name)
    if computed and computed.is_indexed:
        return lambda value: contains_by_index(value, text, columns)
    if column.field and column.nesting:
        places = f"SELECT unnest({column.nesting.within}(id)) FROM {column.field.to} WHERE {within('name')}"
        return lambda _: f"{column.id_sql} IN ({places})"
    return within


def _one_of(value: str, wanted: tuple[str, ...], read: Sql, columns: Columns) -> str:
    if len(wanted) == 1:
        return f"{value} = {read(columns.bind(wanted[0]))}"
    return f"{value} IN (SELECT {read('item')} FROM {columns.bind(list(wanted))} items)"


def _by_text(condition: Condition, column: Column, columns: Columns) -> Test:
    wanted, is_name = condition.value, bool(column.field and column.field.is_code)
    if sign := _SIGNS.get(condition.op):
        if not is_name and re.match(r"[-+vV]?\d", wanted[0]):
            advice = "Group by it to see its values, and use the op in."
            if column.is_custom:
                advice += " An admin can declare its type, as a record of field_types."
            raise _refusal(column, f"It holds text, in which 9 comes after 10. {advice}")
        bound = f"folded({columns.bind(wanted[0])})"
        return Test(condition, column, lambda value: f'folded({value}) COLLATE "C" {sign} {bound}')
    if column.field and column.field.stands_for:
        named = records_called(columns.tx, wanted).items()
        tests = [f"t.entity = '{table}' AND t.record_id = ANY ('{integer_array(ids)}')" for table, ids in named]
        return Test(condition, column, lambda _: " OR ".join(tests))
    if column.spelt_freely_in:
        return _by_spelling(condition, column, columns)
    nearly = None if is_name or len(wanted) > 1 else _contains(column, wanted[0], columns)
    return Test(
        condition, column, lambda value: _one_of(f"folded({value})", wanted, "folded({})".format, columns), nearly
    )


def _plain_type(column: Column, text: str) -> str | None:
    """The SQL type, if the text is plainly of the column's own, so that the database need not be asked to read it."""
    if column.is_custom:
        return None
    if column.type == "number" and _WHOLE.fullmatch(text):
        return "bigint"
    if column.type == "date" and _DAY.fullmatch(text):
        with suppress(ValueError):
            date.fromisoformat(text)
            return "date"
    return None


def _by_plain_value(condition: Condition, column: Column, columns: Columns) -> Test | None:
    """The usual cases, in the forms that indexes serve."""
    wanted = condition.value
    sign = _SIGNS.get(condition.op)
    if column.type == "boolean" and not (column.is_custom or sign) and wanted in (("true",), ("false",)):
        return Test(condition, column, lambda value: value if wanted == ("true",) else f"NOT {value}")
    types = {_plain_type(column, text) for text in wanted}
    if len(types) > 1 or (sql_type := types.pop()) is None:
        return None
    if len(wanted) == 1:
        return Test(condition, column, lambda value: f"{value} {sign or '='} {columns.bind(wanted[0], sql_type)}")
    return Test(condition, column, lambda value: f"{value} = ANY ({columns.bind(text_array(wanted), f'{sql_type}[]')})")


def _by_value(condition: Condition, column: Column, columns: Columns) -> Test:
    if plain := _by_plain_value(condition, column, columns):
        return plain
    read = column.typed if column.is_custom else f"as_{column.type}({{}})".format
    wanted, sign = condition.value, _SIGNS.get(condition.op)
    unreadable = f"SELECT item FROM {columns.bind(list(wanted))} items WHERE {read('item')} IS NULL LIMIT 1"
    if (text := columns.tx.value(unreadable, **columns.params)) is not None:
        if column.is_stored_as_text and not sign:  # A custom number field may also hold text, such as "unknown".
            return _by_text(condition, column, columns)
        problem = f'"{printable(text)}" is not {_EXAMPLES[column.type]}'
        if column.type == "date":
            problem += ". For a whole year or month, use " + field_name(column.name) + ".year or .month"
        raise _refusal(column, problem)
    first, by_type = read(columns.bind(wanted[0])), column.is_stored_as_text
    if sign:
        return Test(condition, column, lambda value: f"{column.typed(value)} {sign} {first}", by_type=by_type)
    nearly = None
    if column.type == "version" and len(wanted) == 1:
        parts = wanted[0].count(".") + 1
        nearly = f"(as_version({{}}))[1:{parts:d}] = ({first})[1:{parts:d}]".format
    return Test(condition, column, lambda value: _one_of(column.typed(value), wanted, read, columns), nearly, by_type)


def _by_choice(condition: Condition, column: Column, columns: Columns) -> Test:
    choices = column.field.choices if column.field else {}
    meanings = {field_key(word): value for value in choices for word in (value, *choices[value])}
    _require_unordered(condition, column)
    if unknown := [each for each in condition.value if field_key(each) not in meanings]:
        raise _refusal(column, f'"{printable(unknown[0])}" is not one of ' + joined(", ", map(choice, choices)))
    wanted = columns.bind_texts(meanings[field_key(each)] for each in condition.value)
    return Test(condition, column, lambda value: f"{value} = ANY ({wanted})")


def _by_record(condition: Condition, column: Column, columns: Columns) -> Test:
    _require_unordered(condition, column)
    by_id = column.name.endswith("_id")
    if by_id and not columns.requires_links_to_exist:
        ids = [int(each) for each in condition.value]
    elif column.field:
        ids = resolve_ids(columns.tx, BY_TABLE[column.field.to], condition.value, by_id=by_id)
    else:
        ids = [node_of(row["type"], row["id"]) for each in condition.value for row in [resolve_node(columns.tx, each)]]
    if column.field and column.nesting:
        sql = f"SELECT DISTINCT unnest({column.nesting.within}(place)) FROM unnest(CAST(:places AS integer[])) place"
        ids = columns.tx.column(sql, places=integer_array(ids))
    listed = columns.bind(integer_array(ids), "integer[]")
    return Test(condition, column, lambda _: f"{column.id_sql} = ANY ({listed})")


def _by_moment(condition: Condition, column: Column, columns: Columns) -> Test:
    """A date alone stands for the whole of that day."""
    zone, tests = columns.clock.zone, []
    for text in condition.value:
        moment = read_moment(column.name, text, None, zone)
        if len(text) > len("YYYY-MM-DD"):
            tests.append(f"{column.sql} {_SIGNS.get(condition.op, '=')} {columns.bind(moment, 'timestamptz')}")
            continue
        day = date.fromisoformat(text)
        start, end = (columns.bind(each, "timestamptz") for each in Window.of_days(day, day, zone))
        bounds = {"lt": [f"< {start}"], "le": [f"< {end}"], "gt": [f">= {end}"], "ge": [f">= {start}"]}
        tests.append(
            " AND ".join(f"{column.sql} {each}" for each in bounds.get(condition.op, [f">= {start}", f"< {end}"]))
        )
    return Test(condition, column, lambda _: " OR ".join(tests))


def _by_period(condition: Condition, column: Column, columns: Columns) -> Test:
    wanted = tuple(each.upper() for each in condition.value)
    example = {"year": "2026", "quarter": "2026-Q1", "month": "2026-03", "day": "2026-03-09"}[
        column.name.rpartition(".")[2]
    ]
    if not all(
        _PERIOD.fullmatch(each) and (len(each), "Q" in each) == (len(example), "Q" in example) for each in wanted
    ):
        raise _refusal(column, f"Write it like {example}")
    if sign := _SIGNS.get(condition.op):
        return Test(condition, column, lambda value: f'{value} COLLATE "C" {sign} {columns.bind(wanted[0])}')
    return Test(condition, column, lambda value: _one_of(value, wanted, str, columns))


def _require_unordered(condition: Condition, column: Column) -> None:
    if condition.op in _SIGNS:
        raise _refusal(column, f"Its values have no order, so {condition.op} does not apply. Use eq or in")


def _refusal(column: Column, problem: str) -> AssetPilotError:
    return invalid_fields([(column.name, problem)], are_custom=column.is_custom)


_BY_TYPE: dict[str, Callable[[Condition, Column, Columns], Test]] = {
    "text": _by_text,
    "choice": _by_choice,
    "link": _by_record,
    "node": _by_record,
    "moment": _by_moment,
    "period": _by_period,
}
