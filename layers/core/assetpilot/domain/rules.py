"""The three sorts of rule that a kind can declare. `inventory/rules.py` holds every write to them.

A rule's conditions are SQL, because it must judge a million imported rows in one statement. In them, `{t}` is the
record, `{table}` is the kind's table, and `{today}` and `{now}` are those of the write.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

__all__ = ["After", "Consequence", "Invariant", "Policy", "Stage", "ends_with", "not_given_to"]


@dataclass(frozen=True)
class Invariant:
    """What can never be false. A constraint of the database holds it, and this gives its words."""

    constraint: str
    code: str
    message: str | None = None
    """None keeps a trigger's own words."""
    is_broken_by: Callable[[Mapping[str, Any]], object] | None = None
    """Where one record's columns decide it. An import can then name the row, and load the others."""
    field: str | None = None
    """The one to blame."""


@dataclass(frozen=True)
class After:
    """A change that wakes a rule: a column has another value, or its record was added or removed."""

    column: str
    test: str = "true"
    """In it, `old` and `new` are the column's values as text. They are NULL where there is no record.
    `before` and `after` are the whole record, as JSON."""
    table: str = ""
    """By default that of the rule's own kind."""
    judges: str = ""
    """SQL for the id of the record that a policy is to judge, where a change bears on another of its kind."""


@dataclass(frozen=True)
class Consequence:
    """What follows from a change, whoever made it."""

    name: str
    after: tuple[After, ...]
    statement: str
    """`:ids` are the records that woke it, and the table `written` has their `before` and `after`, as JSON."""
    verb: str = ""
    """Tells the writer what was done to this kind's records, as in "2 tasks cancelled"."""
    is_cumulative: bool = False
    """Running it twice would count twice."""
    steps: Mapping[str, str] = field(default_factory=dict)
    """Named queries that run with the statement, as in a WITH clause. They may write too."""
    adds: bool = False
    """It adds records of its kind."""
    is_judged: bool = True
    """False if it only restates what was so already, which no policy should then refuse."""
    in_undo: Literal["refused", "for later writes", "always"] = "refused"
    """An undo is refused where this would change what later writes made, unless it destroys nothing. It then runs
    for their records, or for all if no state may be without it."""


@dataclass(frozen=True)
class Policy:
    """What we will not do. An action is refused. A source's report that it has happened is stored, and shown."""

    name: str
    after: tuple[After, ...]
    """The column of another table must be a link to this kind."""
    fault: str
    """Gives the sentence that says what is wrong with `{t}`, or NULL if nothing is."""
    code: str = "not_available"
    advice: str = ""
    """Follows the fault in a refusal or a warning."""
    if_reported: str = ""
    """Follows it in a warning alone, where what the policy would have refused has happened."""
    about: str = "id"
    """The link to the record that the fault depends on. That is locked, so two writers cannot miss each other."""
    is_exclusive: bool = True
    """False if it only reads that record, so that its writers need not wait for each other."""
    is_lasting: bool = True
    """False if what it refuses is harmless once it is history. It then binds actions alone, and no check shows it."""
    foreseen: str = ""
    """The fault for a record that a form has not filled in yet, if a blank would hide it."""


@dataclass(frozen=True)
class Stage:
    """A state that a record can reach, such as being retired, and that the records which link to it care about."""

    table: str
    column: str
    test: str
    """In it, `{value}` is the column's value as text."""
    refusal: str
    """SQL that says why the record can be given nothing."""

    def holds_for(self, value: str) -> str:
        return self.test.replace("{value}", value)

    @property
    def is_reached(self) -> str:
        """For a record of its own table."""
        return self.holds_for(f"CAST({self.column} AS text)")


def not_by_merge(table: str) -> str:
    """A test for a link to the table. A merge only follows a record to its twin, and then removes it."""
    return f"(old IS NULL OR EXISTS (SELECT FROM {table} WHERE id = CAST(old AS integer)))"


def not_given_to(
    name: str, link: str, stage: Stage, *, among: str = "true", also: tuple[After, ...] = (), is_lasting: bool = True
) -> Policy:
    """No record `among` these may come to link to one at that stage, by its link or by a change in `also`."""
    reached = f"SELECT {stage.refusal} FROM {stage.table} linked WHERE linked.id = {{t}}.{link} AND {stage.is_reached}"
    fault, foreseen = f"({reached} AND {among})", f"({reached} AND ({among}) IS NOT FALSE)"
    after = (After(link, f"new IS NOT NULL AND {not_by_merge(stage.table)}"), *also)
    return Policy(name, after, fault, about=link, is_exclusive=False, is_lasting=is_lasting, foreseen=foreseen)


def ends_with(
    name: str, link: str, stage: Stage, verb: str, *, among: str = "true", setting: str | None = None
) -> Consequence:
    """When the linked record reaches that stage, those `among` these are removed, or else changed by `setting`."""
    change = f"UPDATE {{table}} {{t}} SET {setting}" if setting else "DELETE FROM {table} {t}"
    statement = f"""{change} WHERE {among} AND {{t}}.{link} = ANY (ARRAY(
                        SELECT id FROM {stage.table} WHERE id = ANY (:ids) AND {stage.is_reached}))"""
    reached = f"{stage.holds_for('new')} AND ({stage.holds_for('old')}) IS NOT TRUE"
    return Consequence(name, (After(stage.column, reached, stage.table),), statement, verb)


def in_sql(text: str, table: str, record: str = "t") -> str:
    """A rule's condition, for a statement that calls the record so, and has the parameters that it names."""
    times = {"today": "CAST(:today AS date)", "now": "CAST(:now AS timestamptz)", "zone": "CAST(:zone AS text)"}
    return text.format(t=record, table=table, **times)
