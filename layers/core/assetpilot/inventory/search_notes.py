"""What the answer to a search leaves out or cannot know, and why nothing matched."""

import re
from collections.abc import Iterable, Iterator, Sequence

from assetpilot.domain.caching import read_once
from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.sentences import advice, choice, field_name, joined
from assetpilot.domain.wording import count, listing
from assetpilot.store.searching import words
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.grouping import summarize
from assetpilot.store.searching.matching import Test
from assetpilot.store.searching.selection import LinkTest, Order, Outcome, Pattern, Selection

VALUES_NAMED, WORDS_EXPLAINED, MOST_EXPLAINED = 12, 4, 10_000


class SearchNotes:
    fates = ("left out", "included")
    """Of a record that a condition cannot judge, as a rule and under `ne`."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self._where = selection, selection.where
        self.columns, self.kind = selection.columns, selection.columns.kind

    def on_total(self, total: int, ended: bool) -> list[str]:
        notes = self.blind_spots()
        if total == 0:
            return [*self._why_none(), *notes]
        notes = [*self._mixed_words(total), *notes]
        if ended and (those := self._ended()):
            notes.append(f"The total includes {those}.")
        return notes

    def blind_spots(self) -> list[str]:
        tests = [test for clause in self.selection.clauses for test in clause if isinstance(test, LinkTest)]
        of_links = [note for test in tests for note in _LinkNotes(test).all()]
        return [*self.columns.notes, *self._left_out(), *of_links]

    @read_once
    def total(self) -> int:
        if not self.selection.tests_fields:
            return self.selection.count()
        return sum(each.records for each in self.patterns if each.matches())

    def _many(self, number: int) -> str:
        return count(number, self.kind.noun, self.kind.plural)

    @read_once
    def patterns(self) -> list[Pattern]:
        return self.selection.patterns()

    def blanks(self) -> dict[str, int]:
        """For each field that a condition tests, how many records leave it blank and meet the other conditions."""
        found = {test.column.name: sum(records for each, records in met if each.blank) for test, met in self._met()}
        return {name: records for name, records in found.items() if records}

    def _left_out(self) -> Iterable[str]:
        return dict.fromkeys(note for test, met in self._met() for note in self._about(test, met))

    def _met(self) -> Iterator[tuple[Test, list[tuple[Outcome, int]]]]:
        """Each condition on a value, with its outcomes for the records that are open to it, and their numbers."""
        for at, clause in enumerate(self.selection.clauses):
            for place, test in enumerate(clause):
                if "empty" not in test.condition.op and not isinstance(test, LinkTest):
                    open_to_it = (each for each in self.patterns if self._open_to(each, at, test))
                    yield test, [(each.clauses[at][place], each.records) for each in open_to_it]

    def _about(self, test: Test, met: list[tuple[Outcome, int]]) -> Iterator[str]:
        left_out, included = self.fates
        column, fate = test.column, included if test.condition.op == "ne" else left_out
        name = column.in_sentence
        is_alone = len(self._where) == 1 and not self.selection.query
        others = "" if is_alone else " that meet the other conditions"

        def some(examples: list[tuple[str, int]]) -> tuple[str, str]:
            return self._many(sum(records for _, records in examples)), printable(examples[0][0], 40)

        if blank := sum(records for each, records in met if each.blank):
            yield name + f" is blank in {self._many(blank)}{others}. They are {fate}."
        if odd := [(each.unreadable, records) for each, records in met if each.unreadable]:
            many, example = some(odd)
            yield name + f' is not a {column.type} in {many}, as with "{example}". They are {fate}.'
        if near := [(each.near, records) for each, records in met if each.near]:
            many, example = some(near)
            how = " For a whole series, ask for a range." if column.type == "version" else advice("use_contains")
            yield f"Not counted: {many} whose " + name + f' is only similar, as with "{example}".' + how
        if column.unit:
            yield name + f" is read in {column.unit.upper()}."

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
        return True

    def _mixed_words(self, total: int) -> list[str]:
        """Says where each word matched, since "macOS 13" also finds each MacBook Air 13."""
        if not (wanted := list(dict.fromkeys((self.selection.query or "").split()))) or total == 1:
            return []
        how = advice("filter_on_one_field")
        if total > MOST_EXPLAINED:
            return ["A word counts in whichever field it occurs." + how]
        ids = [row["id"] for row in self.selection.records({"id": "id"}, [], MOST_EXPLAINED)]
        places = {word: words.occurrences(self.columns, word, ids) for word in wanted[:WORDS_EXPLAINED]}
        told = [
            f'"{printable(word, 60)}" matched in ' + _fields(self.columns, found) + "."
            for word, found in places.items()
            if found and max(found.values()) < total
        ]
        return [joined(" ", told) + how] if told else []

    def _ended(self) -> str | None:
        """As in "3 assets that are retired or lost", unless the conditions ask about that."""
        asked = {test.column.name for clause in self.selection.clauses for test in clause}
        if not self.kind.ended or self.kind.ended.field in asked:
            return None
        if self.selection.tests_fields and not self.selection.is_sample:
            ended = sum(each.ended for each in self.patterns if each.matches())
        else:
            ended = self.selection.ended()
        return f"{self._many(ended)} that {'is' if ended == 1 else 'are'} {self.kind.ended.words}" if ended else None

    def _why_none(self) -> list[str]:
        patterns, clauses = self.selection.patterns(everything=True), self.selection.clauses
        if not any(each.records for each in patterns):
            if self.selection.query and Selection(self.columns, (), among=self.selection.among).exists():
                return self._about_words(self.selection.query)
            return [f"No {self.kind.noun} is recorded at all, so this says nothing of what the company has."]
        for at, clause in enumerate(clauses):
            left = sum(each.records for each in patterns)
            if not (patterns := [each for each in patterns if any(outcome.holds for outcome in each.clauses[at])]):
                among = " that meet the conditions before it" if at or self.selection.query else ""
                if len(clause) > 1 and _seeks_one_text(clause):
                    # Sample values would only be some names that differ.
                    text, fields = clause[0].condition.value[0], [test.column.in_sentence for test in clause]
                    none = f'None of the {self._many(left)}{among} has "{printable(text, 60)}" in '
                    return [none + joined(" or ", fields) + ".", self._elsewhere(text, fields)]
                wanted = joined(" or ", map(_condition_of, clause))
                return [
                    f"None of the {self._many(left)}{among} meets this condition: " + wanted + ".",
                    *self._instead(at),
                ]
        return []

    def _instead(self, at: int) -> Iterator[str]:
        """What there is, in place of what the emptying condition asked for."""
        before = Selection(self.columns, self._where[:at], self.selection.query, self.selection.among)
        for test in [each for each in self.selection.clauses[at] if not isinstance(each, LinkTest)][:3]:
            column, wanted = test.column, test.condition.value
            if column.amount and len(before.currencies(column)) > 1:
                continue
            order = (
                [Order(column, test.condition.op in ("gt", "ge"))]
                if test.condition.op in ("lt", "le", "gt", "ge")
                else []
            )
            found = summarize(before, [column], [], order, VALUES_NAMED)
            values = [self._value(column, value) + f" ({records:,})" for (value,), records, *_ in found.groups]
            yield "Their " + column.in_sentence + " is " + listing(values, found.group_count, VALUES_NAMED) + "."
            if (
                len(wanted) == 1
                and test.condition.op in ("eq", "in", "contains")
                and column.type not in ("boolean", "date", "moment")
            ):
                yield self._elsewhere(wanted[0], [column.name])

    def _value(self, column: Column, value: object) -> str:
        if value is None:
            return "blank"
        text = printable(str(self.columns.plain(value)), 60)
        return choice(text) if column.type == "choice" else text

    def _elsewhere(self, text: str, tried: Sequence[str]) -> str:
        found = {name: records for name, records in words.occurrences(self.columns, text).items() if name not in tried}
        return f'"{printable(text, 60)}" occurs in ' + (_fields(self.columns, found) or "no other field") + "."

    def _about_words(self, query: str) -> list[str]:
        notes = [f"No {self.kind.noun} has all of these words. Every text field was searched, custom ones too."]
        if self.columns.secret_keys():
            notes[0] = f"No {self.kind.noun} has all of these words. Every text field was searched but the secret ones."
        for word in list(dict.fromkeys(query.split()))[:WORDS_EXPLAINED]:
            here = _fields(self.columns, words.occurrences(self.columns, word))
            places = [here] if here else list(self._in_other_kinds(word))
            where = "in " + joined("; ", places) if places else "nowhere in the inventory"
            notes.append(f'"{printable(word, 60)}" occurs ' + where + ".")
        return notes

    def _in_other_kinds(self, word: str) -> Iterator[str]:
        for other in BY_NAME.values():
            if other.title and other is not self.kind:
                columns = Columns(self.columns.tx, other, self.columns.clock)
                columns.secrecy, columns.table_sizes = self.columns.secrecy, self.columns.table_sizes
                if there := _fields(columns, words.occurrences(columns, word)):
                    yield choice(other.name) + ", which were not searched: " + there


class _LinkNotes(SearchNotes):
    """On the records that `has` or `has_no` looks at. One that is missed there changes the answer for another."""

    fates = ("not counted", "counted")

    def __init__(self, test: LinkTest) -> None:
        super().__init__(test.linking)
        self._link, self._lead = test.link, f"Of the linked {self.kind.plural_noun}: "

    def all(self) -> list[str]:
        notes, ended = self.blind_spots(), self._ended()
        if ended:
            notes.append(f"Also counted: {ended}.")
        elif not (self.total if self._where else self.selection.exists()):
            if not Selection(self.columns, (), among=self.selection.among).exists():
                return [self._link.none_recorded]
            notes = [*self._why_none(), *notes]
        if self._link.is_nested:
            notes.append(f"Those of the {BY_TABLE[self._link.field.to].plural_noun} within count too.")
        return [self._lead + note for note in notes]


def _seeks_one_text(clause: Sequence[Test]) -> bool:
    first = clause[0].condition.value
    return all(test.condition.op == "contains" and test.condition.value == first for test in clause)


def _condition_of(test: Test) -> str:
    """As it was asked for. It starts with its field and ends with its values, unless it was too long to quote."""
    if isinstance(test, LinkTest):
        return test.column.name
    condition, text = test.condition, printable(str(test.condition))
    if test.column.is_custom or not text.startswith(condition.field):
        return text
    rest = text.removeprefix(condition.field)
    if test.column.type == "choice":
        # A choice's values have been checked, so none of these words is a user's own.
        rest = joined("", map(choice, re.split(r"(\w+)", rest)))
    return field_name(condition.field) + rest


def _fields(columns: Columns, found: dict[str, int]) -> str:
    declared = {each.name for each in columns.kind.fields}
    names = [field_name(name) if name in declared else printable(name, 60) for name in found]
    return listing([name + f" ({records:,})" for name, records in zip(names, found.values(), strict=True)], shown=5)
