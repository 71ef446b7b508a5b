"""The one query engine. A `Lookup` is a question that the program asks, and a `Search` is one that a user wrote."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from assetpilot.domain.caching import read_once
from assetpilot.domain.categories import fold_spellings
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.shapes import Shape, shape_of
from assetpilot.domain.where import MAX_WORDS, Clause
from assetpilot.domain.wording import count, listing
from assetpilot.store.inventory.references import unknown_value
from assetpilot.store.searching import words
from assetpilot.store.searching.columns import Column, Columns, InternalColumns
from assetpilot.store.searching.computed import ENDED, LIST_ORDER
from assetpilot.store.searching.matching import Test, spellings_of
from assetpilot.store.searching.selection import Order, Outcome, Pattern, Selection, Summary
from assetpilot.store.transaction import Row, Transaction

VALUES_NAMED, WORDS_EXPLAINED, MOST_EXPLAINED = 12, 4, 10_000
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
        order = self._order(sort or LIST_ORDER.get(self.columns.kind.table, ("id",)))
        return self.selection.records(shape, order, limit, offset, after)

    def page(self, model: type[Model], limit: int, offset: int = 0, sort: Sequence[str] = ()) -> Bounded[Model]:
        rows = self.rows(shape_of(model), limit, offset, sort)
        # A first page that holds every match spares a second search.
        total = len(rows) if offset == 0 and len(rows) < limit else self.count()
        return Bounded[model](total=total, items=rows)  # type: ignore[valid-type]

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

    def __init__(
        self, tx: Transaction, kind: Kind, clock: Clock, where: Sequence[Clause] = (), query: str | None = None
    ) -> None:
        if query and len(query.split()) > MAX_WORDS:
            raise invalid_fields([("query", f"Give at most {MAX_WORDS} words")])
        self.kind, self.columns, self._where = kind, Columns(tx, kind, clock), where
        self.selection = Selection(self.columns, where, query)

    @read_once
    def total(self) -> int:
        if not self._where:
            return self.selection.count()
        return sum(each.records for each in self._patterns if each.matches())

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
        used = [test.column.name for clause in self.selection.clauses for test in clause]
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
            f"{column.name} is {state} in {self._many(blank)}. {fate}."
            for column, blank, (state, fate) in zip(by + sums, found.blanks, fates, strict=True)
            if blank
        ]
        notes += [f"{column.name} is read in {column.unit.upper()}." for column in sums if column.unit]
        return Groups(rows, found.group_count, totals(found.sums), notes)

    def plain(self, value: Any) -> Any:
        """As JSON has it."""
        if isinstance(value, datetime):
            return value.astimezone(self.columns.clock.zone).isoformat(timespec="seconds")
        if isinstance(value, Decimal):
            return int(value) if value == int(value) else float(value)
        return value.isoformat() if isinstance(value, date) else value

    def notes(self, ended: bool = True) -> list[str]:
        """What a reader must know before trusting the count."""
        notes = self.blind_spots()
        if self.total == 0:
            return [*self._why_none(), *notes]
        notes = [*self._mixed_words(), *notes]
        if ended:
            notes += self._ended()
        return notes

    def blind_spots(self) -> list[str]:
        """Those of the notes that say what the conditions could not see."""
        return [*self.columns.notes, *self._left_out()]

    def _many(self, number: int) -> str:
        return count(number, self.kind.noun, self.kind.plural)

    @read_once
    def _patterns(self) -> list[Pattern]:
        return self.selection.patterns()

    def _left_out(self) -> Iterator[str]:
        notes: dict[str, None] = {}
        for at, clause in enumerate(self.selection.clauses):
            for place, test in enumerate(clause):
                if "empty" not in test.condition.op:
                    open_to_it = (each for each in self._patterns if self._open_to(each, at, test))
                    met = [(each.clauses[at][place], each.records) for each in open_to_it]
                    notes |= dict.fromkeys(self._about(test, met))
        return iter(notes)

    def _about(self, test: Test, met: list[tuple[Outcome, int]]) -> Iterator[str]:
        column, fate = test.column, "included" if test.condition.op == "ne" else "left out"
        is_alone = len(self._where) == 1 and not self.selection.query
        others = "" if is_alone else " that meet the other conditions"

        def some(examples: list[tuple[str, int]]) -> tuple[str, str]:
            return self._many(sum(records for _, records in examples)), printable(examples[0][0], 40)

        if blank := sum(records for each, records in met if each.blank):
            yield f"{column.name} is blank in {self._many(blank)}{others}. They are {fate}."
        if odd := [(each.unreadable, records) for each, records in met if each.unreadable]:
            many, example = some(odd)
            yield f'{column.name} is not a {column.type} in {many}, as with "{example}". They are {fate}.'
        if near := [(each.near, records) for each, records in met if each.near]:
            many, example = some(near)
            how = "For a whole series, use ge and lt" if column.type == "version" else "The op contains takes them too"
            yield f'Not counted: {many} whose {column.name} is only similar, as with "{example}". {how}.'
        if column.unit:
            yield f"{column.name} is read in {column.unit.upper()}."

    def _open_to(self, pattern: Pattern, at: int, test: Test) -> bool:
        """The records fail no condition on another field, and no alternative to this condition has let them in.

        Two conditions on one field are a range, and a blank fails both.
        """
        for number, (clause, outcomes) in enumerate(zip(self.selection.clauses, pattern.clauses, strict=True)):
            if number == at:
                if any(outcome.holds for other, outcome in zip(clause, outcomes, strict=True) if other is not test):
                    return False
            elif not any(
                outcome.holds or (other.column.name == test.column.name and (outcome.blank or outcome.unreadable))
                for other, outcome in zip(clause, outcomes, strict=True)
            ):
                return False
        return pattern.has_words

    def _mixed_words(self) -> list[str]:
        """Or "macOS 13" would count each MacBook Air 13."""
        if not (wanted := list(dict.fromkeys((self.selection.query or "").split()))) or self.total == 1:
            return []
        advice = "For an exact count, use where on one field."
        if self.total > MOST_EXPLAINED:
            return [f"A word counts in whichever field it occurs. {advice}"]
        ids = [row["id"] for row in self.rows(["id"], MOST_EXPLAINED)]
        places = {word: words.occurrences(self.columns, word, ids) for word in wanted[:WORDS_EXPLAINED]}
        told = [
            f'"{printable(word, 60)}" matched in {_fields(found)}.'
            for word, found in places.items()
            if found and max(found.values()) < self.total
        ]
        return [" ".join([*told, advice])] if told else []

    def _ended(self) -> list[str]:
        field, _, state = ENDED.get(self.kind.table, ("", "", ""))
        asked = {test.column.name for clause in self.selection.clauses for test in clause}
        if not field or field in asked:
            return []
        ended = sum(each.ended for each in self._patterns if each.matches()) if self._where else self.selection.ended()
        if not ended:
            return []
        return [f"The total includes {self._many(ended)} that {'is' if ended == 1 else 'are'} {state}."]

    def _why_none(self) -> list[str]:
        patterns, clauses = self.selection.patterns(everything=True), self.selection.clauses
        if not (left := sum(each.records for each in patterns)):
            return [f"No {self.kind.noun} is recorded at all, so this says nothing of what the company has."]
        if not (patterns := [each for each in patterns if each.has_words]):
            return self._about_words(self.selection.query or "")
        for at, clause in enumerate(clauses):
            left = sum(each.records for each in patterns)
            if not (patterns := [each for each in patterns if any(outcome.holds for outcome in each.clauses[at])]):
                among = " that meet the conditions before it" if at or self.selection.query else ""
                if len(clause) > 1 and _seeks_one_text(clause):
                    # Sample values would only be some names that differ.
                    text, fields = clause[0].condition.value[0], [test.column.name for test in clause]
                    none = (
                        f'None of the {self._many(left)}{among} has "{printable(text, 60)}" in {" or ".join(fields)}.'
                    )
                    return [none, self._elsewhere(text, fields)]
                wanted = " or ".join(printable(str(test.condition)) for test in clause)
                return [
                    f"{wanted} emptied the result: it holds for none of the {self._many(left)}{among}.",
                    *self._instead(at),
                ]
        return []

    def _instead(self, at: int) -> Iterator[str]:
        """What there is, in place of what the emptying condition asked for."""
        before = Selection(self.columns, self._where[:at], self.selection.query)
        for test in self.selection.clauses[at][:3]:
            column, wanted = test.column, test.condition.value
            order = (
                [Order(column, test.condition.op in ("gt", "ge"))]
                if test.condition.op in ("lt", "le", "gt", "ge")
                else []
            )
            found = before.summary([column], [], order, VALUES_NAMED)
            values = [
                f"{'blank' if value is None else printable(str(self.plain(value)), 60)} ({records:,})"
                for (value,), records, *_ in found.groups
            ]
            yield f"Their {column.name} is {listing(values, found.group_count, VALUES_NAMED)}."
            if (
                len(wanted) == 1
                and test.condition.op in ("eq", "in", "contains")
                and column.type not in ("boolean", "date", "moment")
            ):
                yield self._elsewhere(wanted[0], [column.name])

    def _elsewhere(self, text: str, tried: Sequence[str]) -> str:
        found = {name: records for name, records in words.occurrences(self.columns, text).items() if name not in tried}
        return f'"{printable(text, 60)}" occurs in {_fields(found) or "no other field"}.'

    def _about_words(self, query: str) -> list[str]:
        notes = [f"No {self.kind.noun} has all of these words. Every text field was searched, custom ones too."]
        if self.columns.secret_keys():
            notes[0] = f"No {self.kind.noun} has all of these words. Every text field was searched but the secret ones."
        for word in list(dict.fromkeys(query.split()))[:WORDS_EXPLAINED]:
            here = _fields(words.occurrences(self.columns, word))
            places = [here] if here else list(self._in_other_kinds(word))
            notes.append(
                f'"{printable(word, 60)}" occurs {"in " + "; ".join(places) if places else "nowhere in the inventory"}.'
            )
        return notes

    def _in_other_kinds(self, word: str) -> Iterator[str]:
        for other in BY_NAME.values():
            if other.title and other is not self.kind:
                columns = Columns(self.columns.tx, other, self.columns.clock)
                if there := _fields(words.occurrences(columns, word)):
                    yield f"{other.name}, which were not searched: {there}"


def _seeks_one_text(clause: Sequence[Test]) -> bool:
    first = clause[0].condition.value
    return all(test.condition.op == "contains" and test.condition.value == first for test in clause)


def _fields(found: dict[str, int]) -> str:
    return (
        listing([f"{printable(name, 60)} ({records:,})" for name, records in found.items()], shown=5) if found else ""
    )
