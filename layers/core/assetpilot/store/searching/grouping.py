"""The groups of a selection, each with its count and its totals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from assetpilot.domain.categories import commonest_spellings
from assetpilot.domain.questions import Aggregate
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.selection import Order, Selection

_FUNCTIONS = {"sum": "sum", "average": "sum", "minimum": "min", "maximum": "max"}


class Measure(NamedTuple):
    aggregate: Aggregate
    column: Column

    @property
    def counts_once(self) -> str | None:
        """SQL for the id of the linked record that has the value, if to count that twice would be wrong."""
        owner = self.column.owner
        return owner.id_sql if owner and self.aggregate in ("sum", "average") else None


class Group(NamedTuple):
    values: list[Any]
    records: int
    sums: list[Any]
    """The value of each measure."""
    unsummed: list[int]
    """For each measure, how many of the records add nothing to it."""


class Summary(NamedTuple):
    groups: list[Group]
    group_count: int
    records: int
    sums: list[Any]
    blanks: list[int]
    """For each field that is grouped by, and then for each measure."""


def summarize(
    selection: Selection,
    by: Sequence[Column],
    measures: Sequence[Measure],
    order: Sequence[Order],
    limit: int | None,
    offset: int = 0,
    least: int = 1,
) -> Summary:
    """Values that differ only in case or accents are one group, under the commonest of them.

    A group's order is by the columns of `by` and `measures`, or by any other column for its count.
    """
    columns = selection.columns
    keys = [f"id_{at}" if each.id_sql else _group_key(columns, each, f"by_{at}") for at, each in enumerate(by)]
    shown = [_group_name(each, at) for at, each in enumerate(by)]
    totals = [_total(each, at) for at, each in enumerate(measures)]
    unsummed = [f"sum(records - filled_{at})" for at in range(len(measures))]
    blanks = [*(f"sum(records) FILTER (WHERE by_{at} IS NULL)" for at in range(len(by))), *unsummed]
    ranks = {each.name: selection.rank(each, value) for each, value in zip(by, shown, strict=True)}
    ranks |= {each.column.name: total for each, total in zip(measures, totals, strict=True)}
    sorting = []
    for key in order:
        rank = ranks.get(key.column.name, "sum(records)")
        sorting.append(f"coalesce({rank}, 0) {key.direction}" if key.blank_is_zero else f"{rank} {key.direction}")
    sorting += ["sum(records) DESC", *shown]
    own = [*shown, "sum(records)", *totals, *unsummed]
    overall = [
        f"count(CASE WHEN sum(records) >= {least:d} THEN 1 END) OVER ()",
        "sum(sum(records)) OVER ()",
        *(_total(each, at, of_all_groups=True) for at, each in enumerate(measures)),
        *(f"sum({each}) OVER ()" for each in blanks),
    ]
    rows = columns.tx.rows(
        f"""SELECT {", ".join(f"{each} AS c{at}" for at, each in enumerate(own + overall))}
            FROM ({_alike(selection, by, keys, measures)}) alike
            GROUP BY {", ".join(keys) or "()"}
            ORDER BY sum(records) < {least:d}, {", ".join(sorting)} LIMIT :limit OFFSET {offset:d}""",
        **columns.params,
        limit=limit,
    )
    if not rows:
        nothing = Summary([], 0, 0, [None] * len(measures), [0] * len(blanks))
        return summarize(selection, by, measures, order, 1, 0, least)._replace(groups=[]) if offset else nothing
    cells = [list(row.values()) for row in rows]
    groups = [_group(row[: len(own)], len(by), len(measures)) for row in cells]
    group_count, records, *rest = cells[0][len(own) :]
    kept = [group for group in groups if group.records >= least]
    sums, blank_counts = rest[: len(measures)], [int(each or 0) for each in rest[len(measures) :]]
    return Summary(kept, group_count, int(records or 0), sums, blank_counts)


def _alike(selection: Selection, by: Sequence[Column], keys: list[str], measures: Sequence[Measure]) -> str:
    """A first, quick grouping by the values as they are stored, and by each linked record that is counted once."""
    grouped = []
    for at, column in enumerate(by):
        value = column.period.start_sql if column.period else column.sql
        grouped += [f"{value} AS by_{at}", f"{column.id_sql or 'NULL'} AS id_{at}"]
    # The counts are cast, since sums of bigints are numerics, which are slow.
    parts, firsts = ["CAST(count(*) AS integer) AS records"], []
    for at, measure in enumerate(measures):
        value, function = measure.column.typed(measure.column.sql), _FUNCTIONS[measure.aggregate]
        if measure.counts_once:
            function = "max"
            grouped.append(f"{measure.counts_once} AS owner_{at}")
            firsts.append(f"row_number() OVER (PARTITION BY {', '.join([*keys, f'owner_{at}'])}) = 1 AS in_group_{at}")
            firsts.append(f"row_number() OVER (PARTITION BY owner_{at}) = 1 AS in_all_{at}")
        parts += [f"{function}({value}) AS part_{at}", f"CAST(count({value}) AS integer) AS filled_{at}"]
    alike = f"""SELECT {", ".join([*grouped, *parts])} {selection.sql}
                GROUP BY {", ".join(str(at + 1) for at in range(len(grouped))) or "()"}"""
    for at, column in enumerate(by):
        if column.spelt_freely_in:
            alike = _with_commonest_spelling(alike, at, keys[at])
    return f"SELECT *, {', '.join(firsts)} FROM ({alike}) alike" if firsts else alike


def _total(measure: Measure, at: int, of_all_groups: bool = False) -> str:
    function = _FUNCTIONS[measure.aggregate]
    total, values = f"{function}(part_{at})", f"sum(filled_{at})"
    if measure.counts_once:
        once = f"FILTER (WHERE {'in_all' if of_all_groups else 'in_group'}_{at})"
        total, values = f"{total} {once}", f"count(part_{at}) {once}"
    if of_all_groups:
        total, values = f"{function}({total}) OVER ()", f"sum({values}) OVER ()"
    if measure.aggregate != "average":
        return total
    return f"round(CAST({total} AS numeric) / nullif({values}, 0), {2 if measure.column.amount else 4})"


def _group(cells: list[Any], values: int, measures: int) -> Group:
    records, *totals = cells[values:]
    return Group(cells[:values], int(records or 0), totals[:measures], [int(each or 0) for each in totals[measures:]])


def _group_key(columns: Columns, column: Column, value: str) -> str:
    if column.spelt_freely_in:
        families = commonest_spellings(dict.fromkeys(columns.spellings(column), 1))
        return f"folded(coalesce({columns.bind(families, 'jsonb')} ->> {value}, {value}))"
    if column.is_stored_as_text and column.type != "text":
        return f"{column.typed(value)}, CASE WHEN {column.typed(value)} IS NULL THEN folded({value}) END"
    return column.typed(value)


def _group_name(column: Column, at: int) -> str:
    if column.period:
        return f"to_char(by_{at}, '{column.period.format}')"
    if column.spelt_freely_in:
        return f"min(spelling_{at})"
    if not column.id_sql and column.typed(column.sql) == column.sql:  # Nothing is folded, so a group has one value.
        return f"by_{at}"
    return f"(array_agg(by_{at} ORDER BY records DESC, by_{at}))[1]"


def _with_commonest_spelling(alike: str, at: int, key: str) -> str:
    """It is the commonest among all matches, so that one value has the same name in each of its groups."""
    commonest = f"first_value(by_{at}) OVER (PARTITION BY {key} ORDER BY uses_{at} DESC, by_{at})"
    used = f"SELECT *, sum(records) OVER (PARTITION BY by_{at}) AS uses_{at} FROM ({alike}) alike"
    return f"SELECT *, {commonest} AS spelling_{at} FROM ({used}) used"
