"""The one query engine. A `Lookup` is a question that the program asks, and a `Search` is one that a user wrote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import BaseModel

from assetpilot.domain.caching import read_once
from assetpilot.domain.categories import fold_spellings
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import closed_to_employees, invalid_fields, printable
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.shapes import Shape, shape_of
from assetpilot.domain.where import MAX_WORDS, Clause
from assetpilot.domain.wording import count
from assetpilot.inventory.amounts import Amounts
from assetpilot.inventory.checks import conditions_of
from assetpilot.inventory.own_notes import OwnNotes
from assetpilot.inventory.past import viewpoint_of
from assetpilot.inventory.search_notes import SearchNotes
from assetpilot.inventory.supplying import supplied_values
from assetpilot.inventory.totals import Groups, Totalling, split_direction
from assetpilot.inventory.trail_notes import TrailNotes
from assetpilot.store.inventory.references import unknown_value
from assetpilot.store.past.changes import require_known_fields
from assetpilot.store.searching.amounts import Rates
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns, InternalColumns
from assetpilot.store.searching.matching import spellings_of
from assetpilot.store.searching.selection import LinkTest, Order, Selection
from assetpilot.store.transaction import Row, Transaction

Model = TypeVar("Model", bound=BaseModel)


class Lookup:
    """It names declared and internal fields, and answers in the shapes of the program's models, without notes.

    A `sort` names fields, with a minus before one for the largest first. Without it, the kind's own order applies.
    """

    def __init__(self, tx: Transaction, kind: str, clock: Clock, where: Sequence[Clause] = ()) -> None:
        self.columns = InternalColumns(tx, BY_NAME[kind], clock)
        self._where = where

    @read_once
    def selection(self) -> Selection:
        return Selection(self.columns, self._where)

    def beside(self, kind: str, where: Sequence[Clause] = ()) -> "Lookup":
        """Another look-up for the same answer. It need not read again which fields hold secrets."""
        other = Lookup(self.columns.tx, kind, self.columns.clock, where)
        other.columns.secrecy = self.columns.secrecy
        return other

    def count(self) -> int:
        return self.selection.count()

    def counts(self, **conditions: Sequence[Clause]) -> dict[str, int]:
        """Under each name, how many of the records also meet those conditions, from one pass."""
        found = self.selection.counts([self._holds(each) for each in conditions.values()])
        return dict(zip(conditions, found, strict=True))

    def rows(
        self,
        shape: Shape,
        limit: int | None = None,
        offset: int = 0,
        sort: Sequence[str] = (),
        after: str | None = None,
    ) -> list[Row]:
        """`after` is the previous page's last value of the first sort field. Unlike an offset, no write shifts it."""
        order = self._order(sort or self.columns.kind.order)
        return self.selection.records(shape, order, limit, offset, after)

    def page(self, model: type[Model], limit: int, offset: int = 0, sort: Sequence[str] = ()) -> Bounded[Model]:
        rows = self.rows(shape_of(model), limit, offset, sort)
        return Bounded[model](total=self.total(len(rows), limit, offset), items=rows)  # type: ignore[valid-type]

    def total(self, on_page: int, limit: int, offset: int) -> int:
        """Once a page has been read. A first page that holds every match spares a second search."""
        return on_page if offset == 0 and on_page < limit else self.count()

    def tally(self, by: Mapping[str, str | Sequence[Clause]], sums: Sequence[str] = ()) -> list[Row]:
        """How many `records` have each combination of values, with their sums, from one pass.

        A value is a field's, or whether some conditions hold. It is None where a blank leaves that open.
        """
        values = [self.columns[each].sql if isinstance(each, str) else self._holds(each) for each in by.values()]
        names = [*by, "records", *sums]
        found = self.selection.tally(values, [self.columns[name] for name in sums])
        groups = [dict(zip(names, cells, strict=True)) for cells in found]
        for name in sums:
            for group in groups:
                group[name] = Decimal(group[name])
        return groups

    def require_in_use(self, field: str, value: str) -> None:
        """For a filter on a field that is spelt freely, where an empty result would pass for an answer."""
        column = self.columns[field]
        if not spellings_of(column, [value], self.columns):
            known = sorted(fold_spellings(dict.fromkeys(map(redact, self.columns.spellings(column)), 1)))
            raise unknown_value(field, value, known, len(known))

    def _holds(self, conditions: Sequence[Clause]) -> str:
        return f"({Selection(self.columns, conditions).holds})"

    def _order(self, sort: Sequence[str]) -> list[Order]:
        return [Order(self.columns[name.removeprefix("-")], name.startswith("-")) for name in sort]


class Search:
    """It may name custom fields, and it says what its answer leaves out or cannot know."""

    def __init__(self, tx: Transaction, kind: Kind, clock: Clock, question: Question | None = None) -> None:
        question = question or Question()
        if tx.confined_to is not None and (kind.own is None or question.as_of or question.check):
            raise closed_to_employees()
        if question.sample and not question.seed:
            question = replace(question, seed=(question.as_of or clock.today()).isoformat())
        where, query = question.where, question.query
        if query and len(query.split()) > MAX_WORDS:
            raise invalid_fields([("query", f"Give at most {MAX_WORDS} words")])
        if question.check:
            where = (*conditions_of(tx, kind, question.check), *where)
        self.kind, self.question = kind, question
        self.viewpoint = viewpoint_of(tx, kind, clock, question.as_of)
        # A past day's rates may well have been entered since, so they are read as they stand now.
        rates = Rates(tx, self.viewpoint.clock)
        self.columns = Columns(self.viewpoint.tx, kind, self.viewpoint.clock, question.currency, rates)
        self.columns.supply = supplied_values
        self.selection = Selection(self.columns, where, query)
        if kind.is_trail:
            require_known_fields(tx, _values_sought(self.selection, "field"))
        self._notes = _notes_on(self.selection)
        self._amounts = Amounts(self.selection)
        self.sampled_from: int | None = None
        if question.sample and question.seed:
            self.sampled_from = self.total
            self.total = self.selection.narrow_to_sample(question.sample, question.seed)

    @read_once
    def total(self) -> int:
        return self._notes.total

    def order(self, sort: Sequence[str]) -> list[Order]:
        """Each is a field, with a minus before it or `desc` after it for the largest first."""
        asked = [Order(self.columns[name], descending) for name, descending in map(split_direction, sort)]
        return [key for each in asked for key in self._amounts.in_order(each)]

    def listed(self, fields: Sequence[str]) -> dict[str, Column]:
        return dict(zip(fields, self._amounts.as_shown([self.columns[name] for name in fields]), strict=True))

    def rows(self, fields: Sequence[str], limit: int, offset: int = 0, sort: Sequence[str] = ()) -> list[Row]:
        listed = self.listed(fields)
        rows = self.selection.rows(list(listed.values()), self.order(sort), limit, offset)
        return [dict(zip(listed, map(self.plain, row), strict=True)) for row in rows]

    def shown(self, question: Question) -> list[str]:
        """The fields that were asked for. Otherwise the usual ones, and those that were filtered or sorted by."""
        columns = self.columns
        if "*" in question.fields:
            return ["id", *columns.native(), *columns.computed(), *columns.custom()]
        usual = self.kind.listed or columns.native()
        if columns.tx.confined_to is not None:
            usual = [name for name in usual if columns.find(name)]
        tests = [test for clause in self.selection.clauses for test in clause]
        used = [test.column.name for test in tests if not isinstance(test, LinkTest)]
        used += [columns[name].name for name, _ in map(split_direction, question.sort)]
        used += [name for _, name in question.measured]
        return self._amounts.with_currencies(list(dict.fromkeys(["id", *(question.fields or (*usual, *used))])))

    def groups(self, limit: int | None, offset: int = 0) -> Groups:
        groups = Totalling(self.selection, self._amounts, self.question).groups(limit, offset)
        self.total = groups.records
        return groups

    def plain(self, value: Any) -> Any:
        return self.columns.plain(value)

    def notes(self, ended: bool = True) -> list[str]:
        """What a reader must know before trusting the count."""
        total = self.total
        # Explaining an empty result reads other kinds too, and their past is beside the point.
        of_the_day = self.viewpoint.notes()
        notes = self._notes.on_total(total, ended)
        if not total:
            notes += self.viewpoint.later_names(self.selection)
        if self.sampled_from:
            many = count(self.sampled_from, "match", "matches")
            seed = printable(self.question.seed or "")
            notes.insert(0, f'This is a random sample of {self.total:,} of the {many}, drawn with the seed "{seed}".')
        if self.question.currency and not self.columns.has_amounts:
            notes.append("currency converts amounts, and this search has none. To filter by it, use a condition.")
        return [*of_the_day, *notes]

    def blind_spots(self) -> list[str]:
        """Those of the notes that say what the conditions could not see."""
        return self._notes.blind_spots()

    def blanks(self) -> dict[str, int]:
        """By field, the records that a condition could not judge."""
        return self._notes.blanks()


def _notes_on(selection: Selection) -> SearchNotes:
    if selection.columns.tx.confined_to is not None:
        return OwnNotes(selection)
    return TrailNotes(selection) if selection.columns.kind.is_trail else SearchNotes(selection)


def _values_sought(selection: Selection, field: str) -> list[str]:
    tests = [test for clause in selection.clauses for test in clause if test.column.name == field]
    return [value for test in tests if test.condition.op in ("eq", "in") for value in test.condition.value]
