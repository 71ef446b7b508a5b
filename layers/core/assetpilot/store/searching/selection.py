"""The records that meet some conditions: their rows, and how each condition fared."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from assetpilot.domain.errors import closed_to_employees
from assetpilot.domain.linking import ReverseLink, reverse_link
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.rules import in_sql
from assetpilot.domain.shapes import Shape
from assetpilot.domain.where import Clause, Condition, LinkCondition
from assetpilot.store.query import integer_array
from assetpilot.store.searching import candidates, trail_words, words
from assetpilot.store.searching.amounts import Currencies
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns, points_to
from assetpilot.store.searching.comparing_amounts import amount_test, compares_amount
from assetpilot.store.searching.matching import Test, test_of
from assetpilot.store.searching.shaping import select_list
from assetpilot.store.searching.trigrams import TRIGRAM, contains_by_index
from assetpilot.store.searching.word_indexes import indexed_names
from assetpilot.store.transaction import Row

BATCH, SAMPLE, NOTED, FEW = 5000, 500, 20_000, 200


class Order(NamedTuple):
    column: Column
    descending: bool = False
    blank_is_zero: bool = False
    """For groups in the order of a sum. Otherwise those that have nothing to add up come last."""

    @property
    def direction(self) -> str:
        return "DESC NULLS LAST" if self.descending else "ASC NULLS LAST"


class Outcome(NamedTuple):
    """Of one condition for one record."""

    holds: bool
    blank: bool
    unreadable: str | None
    near: str | None


@dataclass(frozen=True)
class Pattern:
    """The records for which every condition came out alike."""

    records: int
    clauses: list[list[Outcome]]
    ended: int
    """How many of them are retired, returned or the like."""

    def matches(self, leaving_out: int | None = None) -> bool:
        held = (any(each.holds for each in clause) for at, clause in enumerate(self.clauses) if at != leaving_out)
        return all(held)


@dataclass(frozen=True, kw_only=True)
class LinkTest(Test):
    """`has` or `has_no`, as a test that a column made for it is true."""

    asked: LinkCondition
    link: ReverseLink
    linking: "Selection"
    """The records that count."""


class Selection:
    def __init__(
        self, columns: Columns, where: Sequence[Clause], query: str | None = None, among: str = "true"
    ) -> None:
        """`among` is SQL for the records that are looked at at all."""
        if columns.tx.confined_to is not None:  # An employee's view also has the names of what their records link to.
            among = f"t.is_own AND ({among})"
        self.columns, self.where, self.query, self.among, self._tx = columns, where, query, among, columns.tx
        self.is_sample = False
        self._candidates: dict[tuple[str, str, tuple[str, ...]], set[int] | None] = {}
        plain = {at: self._tests(clause) for at, clause in enumerate(where) if not self._compares_amounts(clause)}
        self.clauses = list(plain.values())
        self._words = self._having(query.split()) if query else "true"
        # Which currencies a comparison meets depends on the other conditions, so it comes last.
        self.clauses = [plain.get(at) or self._tests(clause) for at, clause in enumerate(where)]
        # PostgreSQL drops a join that nothing reads, but then no longer counts from an index alone.
        self._tested_source = columns.source

    def _compares_amounts(self, clause: Clause) -> bool:
        return any(isinstance(each, Condition) and compares_amount(each, self.columns) for each in clause.any)

    def _tests(self, clause: Clause) -> list[Test]:
        return [self._test(each) for each in clause.any]

    def _test(self, condition: Condition | LinkCondition) -> Test:
        if isinstance(condition, LinkCondition):
            return self._link_test(condition)
        if compares_amount(condition, self.columns):
            return amount_test(condition, self.columns, self.currencies(self.columns[condition.field]))
        return test_of(condition, self.columns)

    def _link_test(self, asked: LinkCondition) -> LinkTest:
        link = reverse_link(self.columns.kind, asked.kind, asked.via, asked.word)
        if not self.columns.shows(link.kind, link.field.column):
            raise closed_to_employees()
        column = f"t.{link.field.column}"
        linking = Selection(self.columns.beside(link.kind), asked.where, among=link.is_set("t"))
        # The subquery calls its own record `t` too, so it is tied to ours from outside.
        found = f"FROM (SELECT {column} AS id {linking.sql}) linking WHERE {points_to(link, 'linking.id', 't')}"
        sql = f"EXISTS (SELECT {found})"
        if asked.min_count > 1:
            sql = f"(SELECT count(*) {found}) >= {asked.min_count:d}"
        name = f"{asked.word} {link.kind.name}"
        return LinkTest(
            Condition(field=name, value=("true",)),
            Column(name, "boolean", f"({sql})" if asked.has else f"(NOT {sql})"),
            lambda value: value,
            asked=asked,
            link=link,
            linking=linking,
        )

    @property
    def sql(self) -> str:
        """From FROM on. Ask for it after every column has been named, since a column may add a join."""
        return self._from(self.columns.source)

    def _from(self, source: str) -> str:
        by_index = (*filter(None, map(self._for_trigram_index, self.clauses)), *self._by_custom_value().values())
        conditions = (self.holds, *by_index, self._words, self.among)
        return f"FROM {source} WHERE {' AND '.join(f'({each})' for each in conditions)}"

    @property
    def holds(self) -> str:
        """SQL for whether a record meets the conditions. It is NULL where a blank leaves that open."""
        held = [" OR ".join(f"({test.holds(test.column.sql)})" for test in clause) for clause in self.clauses]
        return " AND ".join(f"({each})" for each in held) or "true"

    def _for_trigram_index(self, clause: list[Test]) -> str | None:
        """What follows from a search for part of a record's names, in the form that its index can serve."""
        kind = self.columns.kind
        indexed = indexed_names(kind)
        if not indexed:
            return None
        quoted = {f"t.{column}" for column in indexed.quotes or ()}
        if not all(test.condition.op == "contains" and test.column.sql in quoted for test in clause):
            return None
        texts = dict.fromkeys(test.condition.value[0] for test in clause)
        if any(len(text) < TRIGRAM for text in texts):
            return None
        return " OR ".join(contains_by_index(in_sql(indexed.sql, kind.table), text, self.columns) for text in texts)

    def _by_custom_value(self) -> dict[int, str]:
        """By a clause's place, SQL for the few records that may have the value which it seeks in a custom field."""
        found = {}
        for at, (test, *alternatives) in enumerate(self.clauses):
            if alternatives:
                continue
            if (sought := (test.column.sql, test.condition.op, test.condition.value)) not in self._candidates:
                self._candidates[sought] = candidates.with_custom_value(self.columns, test)
            if (ids := self._candidates[sought]) is not None:
                found[at] = candidates.among(ids, self.columns)
        return found

    def _worth_trying(self, clause: list[Test]) -> str:
        if indexed := self._for_trigram_index(clause):
            # The index cannot serve an OR with the blanks, so it is asked first.
            sql = f"SELECT id FROM {self.columns.kind.table} t WHERE {indexed} LIMIT {FEW}"
            ids = self._tx.column(sql, **self.columns.params)
            if len(ids) < FEW:
                matches = f"t.id IN {self.columns.bind(ids, 'integer')}"
                return " OR ".join([matches, *(f"{test.column.sql} IS NULL" for test in clause)])
        return " OR ".join(f"({each})" for test in clause for each in _of_interest(test))

    def count(self) -> int:
        return int(self._value(f"SELECT count(*) {self._from(self._tested_source)}"))

    def currencies(self, column: Column) -> Currencies:
        """Those of an amount, the commonest first."""
        assert column.amount
        sql = f"""SELECT {column.amount.currency_sql} AS currency, count(*) AS amounts {self.sql}
                  AND {column.amount.sql} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"""
        return {row["currency"] or UNSPECIFIED: row["amounts"] for row in self._tx.rows(sql, **self.columns.params)}

    def narrow_to_sample(self, size: int, seed: str) -> int:
        """A record's chance depends only on the seed and its id, so the same records are drawn again."""
        draw = f"sha256(convert_to({self.columns.bind(seed)} || ':' || t.id, 'UTF8'))"
        ids = self._tx.column(f"SELECT t.id {self.sql} ORDER BY {draw} LIMIT {size:d}", **self.columns.params)
        self.among = f"t.id = ANY ({self.columns.bind(integer_array(ids), 'bigint[]')})"
        self.is_sample = True
        return len(ids)

    @property
    def tests_fields(self) -> bool:
        """Otherwise no condition can meet a blank, and a plain count says all that `patterns` would."""
        return any(not isinstance(test, LinkTest) for clause in self.clauses for test in clause)

    def exists(self) -> bool:
        return bool(self._value(f"SELECT EXISTS (SELECT {self.sql})"))

    def ended(self) -> int:
        return int(self._value(f"SELECT count(*) {self._from(self._tested_source)} AND {self._is_ended}"))

    @property
    def _is_ended(self) -> str:
        kind = self.columns.kind
        return in_sql(kind.ended.sql, kind.table) if kind.ended else "false"

    def rows(self, shown: Sequence[Column], order: Sequence[Order], limit: int, offset: int = 0) -> list[list[Any]]:
        # The page is chosen first, so that what is computed is computed for it alone.
        ids = self._tx.column(
            f"SELECT t.id {self.sql} {self.order_by(order)} LIMIT {limit:d} OFFSET {offset:d}", **self.columns.params
        )
        if [each.sql for each in shown] == ["t.id"]:
            return [[each] for each in ids]
        chosen = f"unnest(CAST(:ids AS bigint[])) WITH ORDINALITY page (id, place), {self.columns.source}"
        sql = f"SELECT {_listed(shown)} FROM {chosen} WHERE t.id = page.id ORDER BY place"
        return [list(row.values()) for row in self._tx.rows(sql, **self.columns.params, ids=ids)] if ids else []

    def records(
        self, shape: Shape, order: Sequence[Order], limit: int | None, offset: int = 0, after: str | None = None
    ) -> list[Row]:
        """With `after`, only those whose first field of `order` is greater."""
        shown, ordered = select_list(self.columns, shape), self.order_by(order)
        follows = "true" if after is None else f"{order[0].column.sql} > {self.columns.bind(after)}"
        page = f"LIMIT {'ALL' if limit is None else int(limit)} OFFSET {offset:d}"
        rows = self._tx.rows(f"SELECT {shown} {self.sql} AND {follows} {ordered} {page}", **self.columns.params)
        if "extra" in shape:
            for row in rows:
                row["extra"] = self.columns.shown_extra(row["extra"])
        return rows

    def every_row(self, shown: Mapping[str, Column], order: Sequence[Order]) -> Iterator[Row]:
        sql = f"DECLARE found NO SCROLL CURSOR FOR SELECT {_listed(shown.values())} {self.sql} {self.order_by(order)}"
        self._tx.execute(sql, **self.columns.params)
        while batch := self._tx.rows(f"FETCH {BATCH} FROM found"):
            for row in batch:
                yield dict(zip(shown, row.values(), strict=True))
        self._tx.execute("CLOSE found")

    def counts(self, tests: Sequence[str]) -> list[int]:
        """For each piece of SQL, how many of the records it holds for."""
        counted = ", ".join(f"count(*) FILTER (WHERE {test})" for test in tests)
        return list(self._value(f"SELECT ARRAY[{counted}] {self.sql}"))

    def tally(self, by: Sequence[str], sums: Sequence[Column]) -> list[list[Any]]:
        """For each combination of values, whose SQL is `by`: those values, the number of records, and each sum.

        They come as one JSON array, which the driver reads far faster than many rows. A sum is text, to stay exact.
        """
        totals = ["count(*)", *(f"CAST(coalesce(sum({each.sql}), 0) AS text)" for each in sums)]
        cells = {f"c{at}": sql for at, sql in enumerate([*by, *totals])}
        grouped = f"""SELECT {", ".join(f"{sql} AS {name}" for name, sql in cells.items())} {self.sql}
                      GROUP BY {", ".join(list(cells)[: len(by)])}"""
        return self._value(f"SELECT json_agg(json_build_array({', '.join(cells)})) FROM ({grouped}) alike") or []

    def locked(self, limit: int) -> list[Row]:
        """Whole rows, as they are once other writers have finished. One that no longer matches by then is left out."""
        ids = self._tx.column(
            f"SELECT t.id {self.sql} ORDER BY t.id LIMIT {limit:d} FOR UPDATE OF t", **self.columns.params
        )
        return self._tx.rows(
            f"SELECT t.* {self.sql} AND t.id = ANY (:ids) ORDER BY t.id", **self.columns.params, ids=ids
        )

    def order_by(self, order: Sequence[Order]) -> str:
        keys = [f"{self.rank(each.column, each.column.sql)} {each.direction}" for each in order]
        if not order and self.columns.kind.is_trail:
            return "ORDER BY t.at DESC, t.id DESC"
        if not order and (title := self.columns.kind.title):
            exact = [f"folded(t.{title}) <> folded({self.columns.bind(self.query)})"] if self.query else []
            keys = [*exact, f"t.{title}"]
        return f"ORDER BY {', '.join([*keys, 't.id'])}"

    def patterns(self, everything: bool = False) -> list[Pattern]:
        """Of those that have the words. Unless `everything`, records that plainly fail a condition are left out.

        The conditions on a custom field or a version are tried once for each different value, if the values repeat.
        """
        inner, outer, narrowing, names = [], [], [self.among, self._words], (f"v{number}" for number in count())
        indexed = {} if everything else self._by_custom_value()
        tallied = self._tallied_blanks() if indexed else None

        tested = {test.column.name: test.column for clause in self.clauses for test in clause}
        repeating = {self.clauses[at][0].column.name for at in indexed}
        repeating |= {
            name
            for name, column in tested.items()
            if name not in repeating and column.is_stored_as_text and (column.type != "text" or self._repeats(column))
        }

        def lifted(sql: str) -> str:
            inner.append(f"{sql} AS {(name := next(names))}")
            return name

        for at, clause in enumerate(self.clauses):
            if not everything and len(clause) == 1 and isinstance(clause[0], LinkTest):
                # It is never blank, so it only narrows, and PostgreSQL can make a join of it.
                narrowing.append(clause[0].column.sql)
                outer.append(["true", "false", "NULL", "NULL"])
                continue
            for test in clause:
                parts = _outcome(test, lifted(test.column.sql) if test.column.name in repeating else test.column.sql)
                outer.append(
                    parts
                    if test.column.name in repeating
                    else [part if part == "NULL" else lifted(part) for part in parts]
                )
            if at in indexed:
                column = clause[0].column
                reads_blanks = tallied is None and column.blanks != 0
                narrowing.append(f"{indexed[at]} OR {column.sql} IS NULL" if reads_blanks else indexed[at])
                if tallied:
                    narrowing.append(f"{column.sql} IS NOT NULL")
            elif not (everything or any(test.column.name in repeating for test in clause)):
                narrowing.append(self._worth_trying(clause))
        counts = f"count(*) AS records, count(*) FILTER (WHERE {self._is_ended}) AS ended"
        flags = [f"{each} IS NOT NULL" if at > 1 else each for parts in outer for at, each in enumerate(parts)]
        examples = [f"min(CAST({each} AS text))" for parts in outer for each in parts[2:]]
        rows = self._tx.rows(
            f"""SELECT CAST(ARRAY[{", ".join(flags)}] AS boolean[]) AS flags,
                       CAST(sum(records) AS bigint) AS records, CAST(sum(ended) AS bigint) AS ended,
                       CAST(ARRAY[{", ".join(examples)}] AS text[]) AS examples
                FROM (SELECT {", ".join([*inner, counts])} FROM {self._tested_source}
                      WHERE {" AND ".join(f"({each})" for each in narrowing)}
                      GROUP BY {", ".join(str(at + 1) for at in range(len(inner))) or "()"}) alike
                GROUP BY 1""",
            **self.columns.params,
        )
        return [*(self._pattern(**row) for row in rows), *filter(None, [tallied])]

    def _tallied_blanks(self) -> Pattern | None:
        """The records that lack a custom field, if nothing but its one condition narrows the search."""
        blanks = self.clauses[0][0].column.blanks
        if len(self.clauses) > 1 or self.query or self.among != "true" or not blanks:
            return None
        return Pattern(blanks, [[Outcome(holds=False, blank=True, unreadable=None, near=None)]], ended=0)

    def _having(self, wanted: list[str]) -> str:
        """Words are slow to look for, so the records that have them are noted, unless they are many."""
        columns = self.columns
        if columns.kind.is_trail:  # It is too large to look through before the conditions have narrowed it.
            test = f"{self.holds} AND {trail_words.all_occur(columns, wanted, self.holds)}"
        else:
            test = words.all_occur(columns, wanted)
        likely = candidates.with_words(columns, wanted)
        if likely == set():
            return "false"
        having = f"SELECT t.id FROM {columns.source} WHERE {candidates.among(likely, columns)} AND {test}"
        ids = self._value(f"SELECT json_agg(id) FROM ({having} LIMIT {NOTED}) found") or ()
        return candidates.among(set(ids), columns) if len(ids) < NOTED else test

    def _repeats(self, column: Column) -> bool:
        sample = f"SELECT {column.sql} AS value FROM {self.columns.source} LIMIT {SAMPLE}"
        return bool(self._value(f"SELECT count(DISTINCT value) FROM ({sample}) sample") < SAMPLE // 2)

    def rank(self, column: Column, value: str) -> str:
        if column.type == "choice" and column.field:
            return f"array_position({self.columns.bind_texts(column.field.choices)}, {value})"
        return column.typed(value)

    def _pattern(self, flags: list[bool], records: int, ended: int, examples: list[str | None]) -> Pattern:
        outcomes = (Outcome(*flags[4 * at : 4 * at + 2], *examples[2 * at : 2 * at + 2]) for at in count())  # type: ignore[arg-type]
        return Pattern(records, [[next(outcomes) for _ in clause] for clause in self.clauses], ended)

    def _value(self, sql: str) -> Any:
        return self._tx.value(sql, **self.columns.params)


def _outcome(test: Test, value: str) -> list[str]:
    """The SQL of each part of an `Outcome`."""
    holds = f"({test.holds(value)}) IS TRUE"
    unreadable = f"CASE WHEN {test.column.typed(value)} IS NULL THEN {value} END" if test.by_type else "NULL"
    if test.by_type and test.column.may_hold_several:
        unreadable = f"CASE WHEN NOT {holds} THEN {unreadable} END"
    near = f"CASE WHEN ({test.nearly(value)}) AND NOT {holds} THEN {value} END" if test.nearly else "NULL"
    return [holds, _is_blank(test, value), unreadable, near]


def _is_blank(test: Test, value: str) -> str:
    return "false" if isinstance(test, LinkTest) else f"{test.column.id_sql or value} IS NULL"


def _of_interest(test: Test) -> list[str]:
    value = test.column.sql
    blank = _is_blank(test, value)
    if test.nearly and test.column.is_custom:  # What equals a text also contains it.
        return [blank, test.nearly(value)]
    if test.nearly:
        return [test.holds(value), blank, test.nearly(value)]
    return [test.holds(value), blank]


def _listed(shown: Iterable[Column]) -> str:
    return ", ".join(f"{each.sql} AS c{at}" for at, each in enumerate(shown))
