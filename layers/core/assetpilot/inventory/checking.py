"""Running checks. One that fails to run is reported as broken, and the others go on."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from assetpilot.domain.checks import CheckState, SavedCheck
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, Unavailable, printable
from assetpilot.domain.questions import Question
from assetpilot.domain.titles import with_other_names
from assetpilot.domain.wording import count
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.matching import Test
from assetpilot.store.searching.selection import LinkTest, Selection
from assetpilot.store.transaction import Row, Transaction

SECONDS_FOR_ALL = 12.0
LEAST_SECONDS = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    check: SavedCheck
    state: CheckState
    matches: int | None = None
    """None unless it is failing or passing, so that nothing else can be taken for a zero."""
    problem: str | None = None
    """Why it is broken or unknown."""
    notes: list[str] = field(default_factory=list)
    blanks: dict[str, int] = field(default_factory=dict)
    """By field, the records that could not be judged."""
    is_recorded: bool = True
    """False if its kind has no records at all."""
    first: list[Row] = field(default_factory=list)
    ids: list[int] = field(default_factory=list)

    @property
    def note(self) -> str | None:
        if not self.is_recorded:
            return f"No {self.check.kind().noun} is recorded."
        return self.problem or " ".join(self.notes) or None


Look = Callable[[SavedCheck, Search], Outcome]


def run(
    tx: Transaction, clock: Clock, saved: Iterable[SavedCheck], look: Look, seconds: float = SECONDS_FOR_ALL
) -> list[Outcome]:
    """Each may take half of the time that is left, so that a slow one leaves some to those after it."""
    deadline = time.monotonic() + seconds
    return [_run(tx, clock, check, look, max((deadline - time.monotonic()) / 2, LEAST_SECONDS)) for check in saved]


def _run(tx: Transaction, clock: Clock, check: SavedCheck, look: Look, seconds: float) -> Outcome:
    if not check.enabled:
        return Outcome(check, "off")
    try:
        with tx.attempt(seconds):
            return look(check, search_of(tx, clock, check))
    except Unavailable:
        raise
    except AssetPilotError as error:
        too_slow = f"It was stopped after {seconds:.1f} seconds."
        return Outcome(check, "broken", problem=too_slow if error.code == "timeout" else error.message)
    except Exception:
        log.exception("Check %s failed", check.id)
        return Outcome(check, "broken", problem="It failed unexpectedly. The log has the cause.")


def search_of(tx: Transaction, clock: Clock, check: SavedCheck) -> Search:
    """It raises whatever is wrong with the check."""
    search = Search(tx, check.kind(), clock, Question(where=check.where()))
    if check.sort:
        # On columns of its own, so that counting does not pay for the joins of the order.
        Search(tx, search.kind, clock).order([check.sort])
    return search


def counted(check: SavedCheck, search: Search) -> Outcome:
    """Only a zero is explained, since only a zero could be taken for good news."""
    if matches := search.selection.count():
        return Outcome(check, "failing", matches)
    return _explained(check, search, 0)


def with_first(limit: int) -> Look:
    """For a screen. It spends nothing more on a check that is not shown."""

    def look(check: SavedCheck, search: Search) -> Outcome:
        matches = search.selection.count()
        if not (matches or check.shown_at_zero):
            return Outcome(check, "passing", 0)
        outcome = _explained(check, search, matches)
        if not matches:
            return outcome
        sort = [check.sort] if check.sort else []
        return replace(
            outcome, first=search.rows(with_other_names(search.kind, search.shown(Question())), limit, sort=sort)
        )

    return look


def _explained(check: SavedCheck, search: Search, matches: int) -> Outcome:
    kind, tx, clock = search.kind, search.columns.tx, search.columns.clock
    if not (matches or Lookup(tx, kind.name, clock).selection.exists()):
        return Outcome(check, "passing", 0, is_recorded=False)
    notes, blanks = list(search.columns.notes), {}
    if _may_miss(search):
        notes, blanks = search.blind_spots(), search.blanks()
    unjudged = None if matches else _blank_throughout(search, blanks)
    if not (matches or unjudged):
        notes += _values_that_none_has(search)
    if check.sort and (undecided := _count_undecided(check, search)):
        blanks[check.sort] = undecided
        many = count(undecided, kind.noun, kind.plural)
        notes.append(f"{check.sort} is blank in {many} that meet the other conditions. They are left out.")
    if unjudged:
        problem = f"Nothing can be judged: {unjudged} is blank in every {kind.noun} that it is about."
        return Outcome(check, "unknown", None, problem, notes, blanks)
    return Outcome(check, "failing" if matches else "passing", matches, None, notes, blanks)


def _values_that_none_has(search: Search) -> Iterator[str]:
    """A value that was misspelt, or that has since been renamed, would let a check pass for ever."""
    for test, *alternatives in search.selection.clauses:
        column, condition = test.column, test.condition
        is_typed = column.type == "text" and (column.field or column.is_custom)
        if alternatives or not is_typed or condition.op not in ("eq", "in", "contains"):
            continue
        if not Selection(search.columns, (), among=test.holds(column.sql)).exists():
            yield f"No {search.kind.noun} at all meets {printable(str(condition))}, so see that it is spelt rightly."


def _count_undecided(check: SavedCheck, search: Search) -> int:
    """What a declaration says of them holds only while the check is as it was declared."""
    declared = check.declared
    if not (declared and declared.undecided):
        return 0
    if (search.question.where, check.sort) != (tuple(declared.where), declared.sort):
        return 0
    return Lookup(search.columns.tx, search.kind.name, search.columns.clock, declared.undecided).count()


def _may_miss(search: Search) -> bool:
    """Whether a condition may have been unable to judge a record. Finding out how many costs far more."""
    tests = [test for clause in search.selection.clauses for test in clause if "empty" not in test.condition.op]
    if any(map(_misses_more_than_blanks, tests)):
        return True
    columns = {test.column.name: test.column for test in tests}
    return any(_is_ever(search, column, "IS NULL") for column in columns.values() if _can_be_blank(column))


def _misses_more_than_blanks(test: Test) -> bool:
    """Such as a value that is not of its field's type, or that was typed a little differently."""
    return isinstance(test, LinkTest) or test.column.is_stored_as_text or bool(test.nearly and test.column.field)


def _can_be_blank(column: Column) -> bool:
    if column.field is None or "." in column.name:
        return True
    return not column.field.required and column.field.default is None


def _blank_throughout(search: Search, blanks: dict[str, int]) -> str | None:
    """A field without which nothing can match, and that none of the records in question has."""
    for test, *alternatives in search.selection.clauses:
        column = test.column
        # A blank link is a fact and no gap, and these ops have an answer for a blank.
        if alternatives or column.type == "link" or test.condition.op in ("ne", "empty", "not_empty"):
            continue
        if column.name in blanks:
            is_filled = _is_ever(search, column, "IS NOT NULL")
        elif "." in column.name or isinstance(test, LinkTest) or not _can_be_blank(column):
            continue
        else:
            # A record that is blank in two of the fields is counted under neither.
            is_filled = Selection(search.columns, (), among=f"{column.sql} IS NOT NULL").exists()
        if not is_filled:
            return column.name
    return None


def _is_ever(search: Search, column: Column, test: str) -> bool:
    """Among the records that meet the conditions on the other fields."""
    others = [
        clause
        for clause, tests in zip(search.question.where, search.selection.clauses, strict=True)
        if all(each.column.name != column.name for each in tests)
    ]
    return Selection(search.columns, others, among=f"{column.id_sql or column.sql} {test}").exists()
