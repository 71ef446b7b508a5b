"""The one query engine. A `Lookup` is a question that the program asks, and a `Search` is one that a user wrote."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from assetpilot.domain.caching import read_once
from assetpilot.domain.categories import fold_spellings
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.shapes import Shape, shape_of
from assetpilot.domain.where import MAX_WORDS, Clause
from assetpilot.domain.wording import count
from assetpilot.inventory.checks import conditions_of
from assetpilot.inventory.past import viewpoint_of
from assetpilot.inventory.search_notes import SearchNotes
from assetpilot.store.inventory.references import unknown_value
from assetpilot.store.searching.columns import Column, Columns, InternalColumns
from assetpilot.store.searching.matching import spellings_of
from assetpilot.store.searching.selection import LinkTest, Order, Selection, Summary
from assetpilot.store.transaction import Row, Transaction

COUNT = Column("count", "number", "")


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

    def summary(self, by: Sequence[str], sums: Sequence[str], sort: Sequence[str], limit: int, offset: int) -> Summary:
        """A page of groups. Those that `sort` leaves level come the largest first, and then by their values."""
        grouped, summed = [self.columns[name] for name in by], [self.columns[name] for name in sums]
        order = [each._replace(blank_is_zero=each.column in summed) for each in self._order(sort)]
        return self.selection.summary(grouped, summed, order, limit, offset)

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


class Groups(NamedTuple):
    rows: list[Row]
    total: int
    sums: Row
    """Over every match."""
    notes: list[str]


class Search:
    """It may name custom fields, and it says what its answer leaves out or cannot know."""

    def __init__(self, tx: Transaction, kind: Kind, clock: Clock, question: Question | None = None) -> None:
        self.question = question = question or Question()
        where, query = question.where, question.query
        if question.check:
            where = (*conditions_of(tx, kind, question.check), *where)
        self.viewpoint = viewpoint_of(tx, kind, clock, question.as_of)
        tx, clock = self.viewpoint.tx, self.viewpoint.clock
        if query and len(query.split()) > MAX_WORDS:
            raise invalid_fields([("query", f"Give at most {MAX_WORDS} words")])
        self.kind, self.columns, self._where = kind, Columns(tx, kind, clock), where
        self.selection = Selection(self.columns, where, query)
        self._notes = SearchNotes(self.selection)

    @read_once
    def total(self) -> int:
        return self._notes.total if self._where else self.selection.count()

    def order(self, sort: Sequence[str], grouped: bool = False) -> list[Order]:
        """Each is a field, with a minus before it or `desc` after it for the largest first."""
        found = []
        for each in sort:
            name, _, direction = each.rpartition(" ")
            name, direction = (name, direction.lower()) if name and direction.lower() in ("asc", "desc") else (each, "")
            column = COUNT if grouped and name.lstrip("-") == "count" else self.columns[name.removeprefix("-")]
            found.append(Order(column, name.startswith("-") or direction == "desc"))
        return found

    def rows(self, fields: Sequence[str], limit: int, offset: int = 0, sort: Sequence[str] = ()) -> list[Row]:
        shown = [self.columns[name] for name in fields]
        rows = self.selection.rows(shown, self.order(sort), limit, offset)
        return [dict(zip(fields, map(self.plain, row), strict=True)) for row in rows]

    def shown(self, question: Question) -> list[str]:
        """The fields that were asked for. Otherwise the usual ones, and those that were filtered or sorted by."""
        columns = self.columns
        if "*" in question.fields:
            return ["id", *columns.native(), *columns.computed(), *columns.custom()]
        usual = self.kind.listed or columns.native()
        tests = [test for clause in self.selection.clauses for test in clause]
        used = [test.column.name for test in tests if not isinstance(test, LinkTest)]
        used += [each.column.name for each in self.order(question.sort)]
        return list(dict.fromkeys(["id", *(question.fields or (*usual, *used, *question.sum))]))

    def groups(self, question: Question, limit: int | None, offset: int = 0) -> Groups:
        """With nothing to group by, all matches are one group."""
        by, sums = ([self.columns[name] for name in names] for names in (question.group_by, question.sum))
        if wrong := next((each for each in sums if each.type != "number"), None):
            raise invalid_fields([("sum", f"{wrong.name} holds {wrong.type}, and only numbers can be added up")])
        order = self.order(question.sort, grouped=True) if by else []
        if stray := {each.column.name for each in order} - {"count", *(each.name for each in by + sums)}:
            raise invalid_fields(
                [("sort", f"Groups are sorted by count, or a field of group_by or sum, not {min(stray)}")]
            )
        if not order and by and by[0].type == "period":
            order = [Order(by[0])]
        found = self.selection.summary(by, sums, order, limit, offset, question.min_count)
        self.total = found.records

        def totals(values: list[Any]) -> Row:
            return dict(zip(question.sum, map(self.plain, values), strict=True))

        rows = [
            dict(zip(question.group_by, map(self.plain, values), strict=True))
            | {"count": records}
            | ({"sum": totals(summed)} if sums else {})
            for values, records, summed, _ in found.groups
        ]
        fates = [("blank", "They are grouped under null")] * len(by)
        fates += [
            ("blank or not a number" if each.is_custom else "blank", "They add nothing to the sum") for each in sums
        ]
        notes = [
            f"{column.name} is {state} in {count(blank, self.kind.noun, self.kind.plural)}. {fate}."
            for column, blank, (state, fate) in zip(by + sums, found.blanks, fates, strict=True)
            if blank
        ]
        notes += [f"{column.name} is read in {column.unit.upper()}." for column in sums if column.unit]
        return Groups(rows, found.group_count, totals(found.sums), notes)

    def plain(self, value: Any) -> Any:
        return self.columns.plain(value)

    def notes(self, ended: bool = True) -> list[str]:
        """What a reader must know before trusting the count."""
        notes = self._notes.on_total(self.total, ended)
        return [*self.viewpoint.notes(), *notes]

    def blind_spots(self) -> list[str]:
        """Those of the notes that say what the conditions could not see."""
        return self._notes.blind_spots()

    def blanks(self) -> dict[str, int]:
        """By field, the records that a condition could not judge."""
        return self._notes.blanks()
