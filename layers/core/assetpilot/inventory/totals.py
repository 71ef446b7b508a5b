"""The groups and totals that a question asks for. An amount is totalled apart for each currency."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.questions import AGGREGATES, Aggregate, Question
from assetpilot.domain.sentences import field_name
from assetpilot.domain.wording import count, listing
from assetpilot.inventory.amounts import Amounts
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.grouping import Measure, Summary, summarize
from assetpilot.store.searching.selection import Order, Selection
from assetpilot.store.transaction import Row

COUNT = Column("count", "number", "")
# PostgreSQL allows a statement 1,664 columns, and each total takes four.
MAX_TOTALS = 300


class Total(NamedTuple):
    aggregate: Aggregate
    name: str
    """The field, as it was asked for."""
    column: Column
    currencies: list[str]
    """Those in which the matches have it. It is empty for what is no money."""

    @property
    def measures(self) -> list[Measure]:
        if len(self.currencies) <= 1 or not self.column.amount:
            return [Measure(self.aggregate, replace(self.column, name=self.key))]
        # The codes come from a column that holds only three capitals.
        currency = self.column.amount.code_sql
        each_apart = (f"CASE WHEN {currency} = '{code}' THEN {self.column.sql} END" for code in self.currencies)
        return [Measure(self.aggregate, replace(self.column, name="", sql=sql)) for sql in each_apart]

    def ranking(self, amounts: Amounts) -> Measure | None:
        """What groups are ranked by. In several currencies that is one more measure, or None if a rate is missing."""
        if len(self.currencies) <= 1:
            return self.measures[0]
        column = amounts.comparable(self.column)
        return Measure(self.aggregate, replace(column, name=self.key)) if column else None

    @property
    def key(self) -> str:
        return f"{self.aggregate}.{self.column.name}"

    @property
    def names_currency(self) -> bool:
        return bool(set(self.currencies) - {UNSPECIFIED})


class Groups(NamedTuple):
    by: dict[str, Column]
    totals: list[Total]
    rows: list[Row]
    group_count: int
    records: int
    overall: Row
    """The totals over every match, under the same keys as a group's."""
    notes: list[str]


class Totalling:
    def __init__(self, selection: Selection, amounts: Amounts, question: Question) -> None:
        self._selection, self._amounts, self._question = selection, amounts, question
        self._columns = columns = selection.columns
        self._by = {name: columns[name] for name in amounts.with_currencies(list(question.group_by))}
        self._totals = [self._total(aggregate, name) for aggregate, name in question.measured]
        self._measures = [measure for total in self._totals for measure in total.measures]
        if len(self._measures) > MAX_TOTALS:
            raise invalid_fields([("sum", f"A search has at most {MAX_TOTALS} totals, counting each currency")])

    def groups(self, limit: int | None, offset: int) -> Groups:
        """With nothing to group by, all matches are one group."""
        by, plain = self._amounts.as_shown(list(self._by.values())), self._columns.plain
        order = [self._order(*split_direction(each)) for each in self._question.sort] if by else []
        if not order and by and by[0].type == "period":
            order = [Order(by[0])]
        found = summarize(self._selection, by, self._measures, order, limit, offset, self._question.min_count)
        rows = [
            dict(zip(self._by, map(plain, group.values), strict=True))
            | {"count": group.records}
            | self._answer(group.sums)
            for group in found.groups
        ]
        notes = list(dict.fromkeys(self._notes(found)))
        return Groups(self._by, self._totals, rows, found.group_count, found.records, self._answer(found.sums), notes)

    def _total(self, aggregate: Aggregate, name: str) -> Total:
        column = self._columns[name]
        if aggregate in ("minimum", "maximum"):
            if column.type not in ("number", "date", "moment"):
                problem = f"{column.name} holds {column.type}, and only numbers, dates and times have one. Sort by it"
                raise invalid_fields([(aggregate, problem)])
        elif column.type != "number":
            raise invalid_fields([(aggregate, f"{column.name} holds {column.type}, and only numbers can be added up")])
        elif column.overlaps and aggregate == "sum":
            problem = f"{column.name} of one record includes that of others, so a sum would count some twice"
            raise invalid_fields([(aggregate, problem)])
        return Total(aggregate, name, column, self._amounts.shown_in(column))

    def _order(self, name: str, descending: bool) -> Order:
        """A field that has several totals stands for the first. `average.FIELD` names another."""
        if name == "count":
            return Order(COUNT, descending)
        aggregate, _, rest = name.partition(".")
        is_chosen = aggregate in AGGREGATES and not self._columns.find(name)
        column = self._columns[rest if is_chosen else name]
        for total in self._totals:
            if total.column.name == column.name and (total.aggregate == aggregate or not is_chosen):
                return Order(self._ranking(total), descending)
        if is_chosen or column.name not in (each.name for each in self._by.values()):
            problem = f"Groups are sorted by count, or a field of group_by or of a total, not {name}"
            raise invalid_fields([("sort", problem)])
        if len(self._amounts.shown_in(column)) > 1:
            raise invalid_fields([("sort", f"{column.name} is in several currencies. Give currency to convert it")])
        return Order(column, descending)

    def _ranking(self, total: Total) -> Column:
        if not (ranking := total.ranking(self._amounts)):
            why = self._amounts.why_not_comparable(total.column)
            raise invalid_fields([("sort", total.column.name + why + " So the groups cannot be ranked by it")])
        if ranking not in self._measures:
            self._measures.append(ranking)
        return ranking.column

    def _by_total(self, values: Sequence[Any]) -> Iterator[tuple[Total, Sequence[Any]]]:
        """Each total, with those of the values that belong to its measures."""
        start = 0
        for total in self._totals:
            end = start + max(len(total.currencies), 1)
            yield total, values[start:end]
            start = end

    def _answer(self, values: Sequence[Any]) -> Row:
        answer: Row = {}
        for total, own in self._by_total([self._columns.plain(each) for each in values]):
            filled = [value for value in own if value is not None]
            answer.setdefault(total.aggregate, {})[total.name] = filled[0] if len(filled) == 1 else None
            if total.names_currency:
                by_currency = {
                    code: value for code, value in zip(total.currencies, own, strict=True) if value is not None
                }
                answer.setdefault(f"{total.aggregate}_by_currency", {})[total.name] = by_currency
        return answer

    def _notes(self, found: Summary) -> Iterator[str]:
        kind = self._columns.kind
        for column, blank in zip(self._by.values(), found.blanks, strict=False):
            if blank:
                yield (
                    column.in_sentence
                    + f" is blank in {count(blank, kind.noun, kind.plural)}. They are grouped under null."
                )
        for total, blanks in self._by_total(found.blanks[len(self._by) :]):
            column = total.column
            if blank := found.records - sum(found.records - each for each in blanks):
                state = "blank"
                if column.is_custom:
                    state += f" or not a {column.type}"
                fate = (
                    "add nothing to the sum" if total.aggregate == "sum" else f"are left out of the {total.aggregate}"
                )
                yield column.in_sentence + f" is {state} in {count(blank, kind.noun, kind.plural)}. They {fate}."
            if column.unit:
                yield column.in_sentence + f" is read in {column.unit.upper()}."
            if len(total.currencies) > 1:
                several = f" is in {listing(total.currencies, shown=8)}, so each currency is totalled apart."
                yield field_name(column.name) + several + " One total needs a currency to convert to."
            if column.owner and total.measures[0].counts_once:
                noun = column.owner.kind.noun
                yield column.in_sentence + f" counts each {noun} once, however many {kind.plural_noun} link to it."
                if self._by and total.aggregate == "sum":
                    yield f"Each {noun} counts in each of its groups, so they may add up to more than the total."


def split_direction(sort: str) -> tuple[str, bool]:
    """A field, and whether a minus before it or `desc` after it puts the largest first."""
    name, _, direction = sort.rpartition(" ")
    if not name or direction.lower() not in ("asc", "desc"):
        name, direction = sort, ""
    return name.removeprefix("-"), name.startswith("-") or direction.lower() == "desc"
