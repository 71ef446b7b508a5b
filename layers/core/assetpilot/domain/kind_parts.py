"""What a declaration says of reading its records.

As in a rule, `{t}` is the record in SQL, and `{today}` and `{now}` are the time. `{zone}` is the inventory's time zone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from assetpilot.domain.shapes import TITLE, Shape, as_named
from assetpilot.domain.where import Clause, clause, ends_within
from assetpilot.domain.wording import count

EXPIRY_DAYS = 30

Conditions = Callable[[date], Sequence[Clause]]
"""It is given today's date."""
Item = dict[str, Any]
Urgency = Literal["now", "soon", "later"]
"""How soon somebody should act on a check's match."""


@dataclass(frozen=True)
class Computed:
    """A field that is worked out when it is asked for."""

    type: str
    sql: str
    description: str
    quotes: tuple[str, ...] | None = None
    """The columns that a text is made of, which may hold secrets. None stands for any of them."""
    is_searched: bool = True
    """A search for words looks in it, if it is text."""
    is_internal: bool = False
    """Only the program's own look-ups have it. No user sees it, so it hides no custom field."""
    is_indexed: bool = False
    """Trigram indexes are built on this text. They also speed a search of any column that it quotes."""
    names_from: tuple[str, ...] = ()
    """The links, if the text is always the title or other name of a record that one of them points to. A search for
    words uses indexes only if each text that it looks in has these or `choices`."""
    supplied_as: str | None = None
    """No SQL can give it. The kind's hook `supply` hands the engine each record's value, under this key."""
    choices: tuple[str, ...] = ()
    """Every value that a text can have, for a form to offer."""


def supplied(type: str, key: str, description: str) -> Computed:
    return Computed(type, "NULL", description, quotes=(), is_searched=False, supplied_as=key)


def counted(rows: str, description: str, is_internal: bool = False) -> Computed:
    return Computed("number", f"(SELECT count(*) FROM {rows})", description, is_internal=is_internal)


def in_graph(node: str) -> dict[str, Computed]:
    return {
        "dependencies": counted(f"dependencies WHERE source = {node}", "How many things it directly needs."),
        "dependents": counted(f"dependencies WHERE target = {node}", "How many things directly need it."),
    }


def days_overdue(is_overdue: str, record: str = "{t}") -> str:
    return f"CASE WHEN {is_overdue} THEN {{today}} - {record}.due_on ELSE 0 END"


@dataclass(frozen=True)
class Ended:
    """The records that are over and done with, which a count could mislead by including."""

    field: str
    sql: str
    words: str


@dataclass(frozen=True)
class Nesting:
    """Its records lie within each other, so a search for one also finds what lies within it."""

    within: str
    """The SQL function that gives a record's id with those of all that it contains."""
    path: str
    """SQL for the names from the outermost record down, as JSON. `{}` is the record's id."""


@dataclass(frozen=True)
class Reverse:
    """A link seen from its other end: how a record lists those that link to it."""

    name: str | None = ""
    """The list's name in an answer, by default its kind's. None leaves it to screens and searches."""
    title: str | None = None
    """Its heading on a screen, if that is not the plural."""
    where: Conditions = lambda today: ()
    shape: Shape | str | None = None
    """By default the listed fields. One field's name makes it a list of those values."""
    sort: tuple[str, ...] = ()


@dataclass(frozen=True)
class Check:
    """A question that should have no matches. Every inventory is given it once, as a record that users may edit."""

    title: str
    """An upgrade knows it by this, so one with another title is another check."""
    where: Sequence[Clause]
    sort: str | None = None
    rank: int = 100
    """The lowest is shown first. Up to 3, something is late or somebody waits. Up to 7, something is running out."""
    undecided: Sequence[Clause] = ()
    """The records that a computed condition passes over, because the field of `sort` is blank."""
    is_rare: bool = False
    """The home page leaves it out while nothing matches."""
    description: str | None = None
    covers: tuple[str, ...] = ()
    """The policies, of any kind, whose breaches it shows. They need no check of their own."""

    @property
    def urgency(self) -> Urgency:
        if self.rank <= 3:
            return "now"
        return "soon" if self.rank <= 7 else "later"


@dataclass(frozen=True)
class Reminder:
    """An event that a channel can ask for, sent on each day that has news."""

    event: str
    where: Conditions
    shape: Shape
    sort: tuple[str, ...]
    dated_by: str | None
    """The field whose change makes the record news again, as when a loan is extended or a licence is renewed."""
    heading: Callable[[int, Sequence[Item]], str]
    """It is given the total, and the first items."""
    line: Callable[[Item], str]
    rank: int = 100
    not_covered: Sequence[Clause] = ()
    """The records that it cannot cover, and below, what they lack."""
    lack: str = ""
    has_check: bool = False
    """A check reports the same records, so the digest's text does not count them again."""


def heading(one: str, many: str, what: str) -> Callable[[int, Sequence[Item]], str]:
    return lambda total, items: f"{count(total, one, many)} {what}"


def expiry_reminder(noun: str, field: str) -> Reminder:
    """The event `NOUN.expiring`, for the records whose date in that field is at most 30 days away."""
    return Reminder(
        f"{noun.replace(' ', '_')}.expiring",
        lambda today: ends_within(field, today, EXPIRY_DAYS),
        {**as_named("id"), "name": TITLE, "expires_on": field},
        (field, "id"),
        field,
        heading(f"{noun} expires", f"{noun}s expire", "soon"),
        lambda item: f"{item['name']} expires on {item['expires_on']}.",
        not_covered=[clause(field, "empty")],
        lack="expiry date",
    )


@dataclass(frozen=True)
class Own:
    """What an employee sees of a kind. Of any other record that these link to, they see only the name."""

    rows: str
    """SQL for whether `{t}` is theirs, where `{me}` is their id in `people`. It may read any table."""
    columns: tuple[str, ...]
    computed: tuple[str, ...] = ()
    """These are worked out from what the employee sees, so list only those that need nothing else."""
    is_written: bool = False
    """A tool for employees may change its table. A write of theirs to any other is refused."""
    takes_files: str = ""
    """SQL, as in `rows`, for whether they may attach files to `{t}`."""


@dataclass(frozen=True)
class Screen:
    """What the web UI needs besides the fields."""

    plural: str | None = None
    titles: tuple[str, ...] = ()
    """Such as `{asset} to {person}`. The first whose fields are filled, each with another value, names a record."""
    made_up_title: str | None = None
    """A pattern for the titles that an import makes up. Such a record is shown by what it is also called."""
    is_added_from_links: bool = False
    """The page of a record that it links to has a button that adds one."""
    related_columns: tuple[str, ...] = ()
    """What the page of a record that it links to shows of it, if not the first few of its listed fields."""
    noun: str | None = None
