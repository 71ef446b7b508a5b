"""What there is to say about a kind of record. Code outside a kind's own modules goes by this, and not by its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from assetpilot.domain.kind_parts import Check, Computed, Ended, Nesting, Own, Reminder, Reverse, Screen
from assetpilot.domain.rules import Consequence, Invariant, Policy, Stage
from assetpilot.domain.where import Clause

State = Mapping[str, Any]
"""A record's columns."""
Say = Callable[[str], str]
"""Gives a column's value in words: a link as its record's name."""
Harm = Literal["removed", "retired", "lost", "leaving", "out_of_service", "unknown"]
"""Why an approver must not miss a change, the gravest first."""


@dataclass(frozen=True)
class Field:
    column: str
    type: Literal[
        "text", "prose", "day", "money", "whole", "number", "choice", "link", "moment", "flag", "conditions"
    ] = "text"
    required: bool = False
    default: Any = None
    """The column's own. A field that has one cannot be emptied."""
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each value, with the other ways in which a file may spell it."""
    bounds: tuple[int, int] = (0, 999_999_999)
    to: str = ""
    """The table that a link points to."""
    verb: str = "has"
    """As in "Oslo still has 3 assets", when the link keeps its record from being removed."""
    is_history: bool = False
    """The link lets its record be retired instead."""
    gives_nothing: bool = False
    """The link only says what its record is about, so it may point to a record that is closed."""
    refusals: tuple[str, ...] = ()
    """Why a tool or a hook would refuse the link, each as a policy's `fault`. A picker shows these and the policies."""
    likely: tuple[Clause, ...] = ()
    """Conditions that every record passes which `refusals` allow. They spare a picker from judging the others."""
    reverse: Reverse = field(default_factory=Reverse)
    alias: str = ""
    """Its name in edits and files, if that is not the column's."""
    label: str = ""
    """Its name in a sentence."""
    screen_label: str | None = None
    headers: tuple[str, ...] = ()
    """Other names that a file may have for it."""
    description: str | None = None
    is_code: bool = False
    """Its text may be all digits, and is still no number."""
    stands_for: str = ""
    """SQL for the record of any kind that its text names, as `entity` and `record_id` of `{t}` give it."""
    is_currency: bool = False
    """Its text is an ISO 4217 code."""
    is_email: bool = False
    """An edit must give it an email address. A stored text that is none stays until it is changed."""
    is_spelt_freely: bool = False
    """A plural in it is the same value as its singular. The column needs an index."""
    is_version: bool = False
    """Its text is compared as a version, so that 13.6 comes before 13.10."""
    is_measured: bool = False
    """The device itself reports it, so a device manager knows it as well as any register does."""
    keeps_former: bool = False
    """A value that it has had goes on naming the record, as an alias."""
    is_suggested: bool = False
    """A form offers the values that other records have."""
    names_node: bool = False
    """Its text names an asset or a service."""
    is_stamp: bool = False
    """A moment that the write itself sets to now, so that it differs between two tries of the same write."""
    merged: Literal["kept", "added", "apart"] = "kept"
    """In a merge the kept record's value wins, or the two are added up, or the kind's hooks settle it apart."""
    imported_as: Any = None
    """What an import gives a new record, in place of the default."""
    edited: Literal["always", "when new", "never"] = "always"
    stored: bool = True
    """False for what files and edits have, and the table has not."""
    public: bool = True
    """False for what the table has, and files and edits have not."""

    @property
    def name(self) -> str:
        """In a file, where a link is given by its record's name."""
        return self.alias or self.column.removesuffix("_id")

    @property
    def edit_name(self) -> str:
        return self.alias or self.column


CURRENCY = Field(
    "currency",
    is_currency=True,
    is_suggested=True,
    merged="apart",
    headers=(
        "Currency Code",
        "Purchase Currency",
        "Cost Currency",
        "Ccy",
        "Cur",
        "Curr",
        "Devise",
        "Währung",
        "Moneda",
    ),
    description="Of its amounts, as an ISO 4217 code. Blank counts as the installation's.",
)
"""A kind that has an amount declares this too. All of a record's amounts are in its one currency."""

ANY_RECORD = (
    Field("entity", "choice", edited="never", public=False),
    Field("record_id", "whole", alias="record_id", required=True, edited="never"),
)
"""A kind whose records are each about a record of any kind declares these. `any_record.py` says what follows."""


@dataclass(frozen=True)
class Repeats:
    """When a merge of what they link to would make two records say the same thing, one of them goes."""

    columns: tuple[str, ...]
    """Two that agree in these say the same. As in a rule, `{t}` is the record in the conditions below."""
    among: str = "true"
    stays: str = "false"
    """It stays in place of its repeat, which otherwise is the one of the kept record."""
    setting: str | None = None
    """Changes the one that goes, in place of removing it."""


@dataclass(frozen=True)
class Kind:
    name: str
    """In routes and commands."""
    table: str
    noun: str
    fields: tuple[Field, ...]
    identity: tuple[str, ...] = ("name",)
    """The columns by which people, and a file's rows, tell its records apart."""
    plural: str | None = None
    part_of: str | None = None
    """The link to the record that it counts as, in approvals."""
    has_extra: bool = True
    """Whether it has custom fields, in a jsonb column `extra`."""
    has_log_groups: bool = False
    node_sign: Literal[1, -1, 0] = 0
    """Its records are nodes of the dependency graph, each numbered by its id times this."""
    operations: str = ""
    """The tools that alone add and remove its records, and change the fields that are never edited."""
    added_with: str = ""
    """What alone adds its records, in words, where the general ways can still change and remove them."""
    listed: tuple[str, ...] = ()
    """The fields that a search shows unless asked for others, if not all of its own."""
    computed: Mapping[str, Computed] = field(default_factory=dict)
    order: tuple[str, ...] = ("id",)
    """Of its own lists."""
    ended: Ended | None = None
    nesting: Nesting | None = None
    also_called: str | None = None
    """A column that people know a record by as well as its title."""
    is_named: bool = True
    """People look for a record by its title, and may merge two that are one. It needs a title for that."""
    rank: int = 100
    """Where several kinds are listed, the lowest comes first."""
    checks: tuple[Check, ...] = ()
    reminders: tuple[Reminder, ...] = ()
    screen: Screen = field(default_factory=Screen)
    own: Own | None = None
    """Without it, an employee sees none of its records."""
    has_labels: bool = False
    """An export can print a label for each record."""
    secret_names: tuple[str, ...] = ()
    """Names of custom fields that hold a secret in this kind, though not in others."""
    in_files: bool = True
    file_columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Columns that only a file has, each with its headers. The kind's own planner works out fields from them."""
    file_needs: tuple[tuple[str, ...], ...] = ()
    """A file needs a column from each of these, if not simply the required fields."""
    file_mention: str | None = None
    """SQL for the `id` and the `mention` of each record, if a file does not link to one by its title."""
    file_values: Mapping[str, str] = field(default_factory=dict)
    """SQL for the fields that an export has in another form than a search. It may use `file_joins`."""
    file_joins: str = ""
    is_mirrored: bool = False
    """A file can say that it lists all that its source has."""
    is_sighted: bool = False
    """Other systems list its records, by the million and under headers of their own, and what each saw is kept."""
    is_view: bool = False
    """Its table is a view that follows from other records. It can only be read, and blocks no removal."""
    is_trail: bool = False
    """It is a view that the store builds from the audit trail. It may be huge, so nothing reads it unasked."""
    route: str = ""
    """Its place under /api, if that is not its name."""
    is_setting: bool = False
    """Its records say how the inventory is looked after. An empty one may have them, and the demo leaves them."""
    admin_only: bool = False
    """Only an admin may change it."""
    retired: Callable[[State, date], State] | None = None
    """The values that retire a record, which removing it does if it has a history."""
    harm: Callable[[State, State], Harm | None] = lambda before, after: None
    """Whether an update puts the record out of use. It is given only the columns that change."""
    before_removing: str = " Change or remove them first."
    """Follows the sentence that says what still links to a record, so it starts with a space."""
    rules: tuple[Invariant | Consequence | Policy, ...] = ()
    closed: Stage | None = None
    """No action may link anything to a record at this stage, unless the link's own policy says otherwise."""
    repeats: Repeats | None = None
    cautions: Callable[[State], Mapping[str, str]] = lambda record: {}
    """What looks wrong but is allowed, under the names of the columns that it is about, separated by spaces."""
    subject: Callable[[State, Say], str] | None = None
    """How a sentence names a record, if not by its identity."""
    label: Callable[[State, Say], str] | None = None
    """How an import's report lists a record, if not by its identity."""
    sentence: Callable[[State | None, State, str, Say], str | None] = lambda before, after, subject, say: None
    """Its own words for an addition or a change. None leaves it to the general ones."""

    @property
    def title(self) -> str | None:
        """The column that names a record, if there is one."""
        first = self[self.identity[0]] if self.identity else None
        return first.column if first and first.type == "text" and first.stored else None

    @property
    def path(self) -> str:
        return f"/{self.route or self.name}"

    @property
    def naming_columns(self) -> tuple[str, ...]:
        """All that an employee sees of a record that is not theirs, where one of theirs links to it."""
        return tuple(column for column in ("id", self.title, self.also_called) if column)

    @property
    def own_fields(self) -> tuple[str, ...]:
        return (*self.naming_columns, *self.own.columns, *self.own.computed) if self.own else self.naming_columns

    @property
    def shows_own_records(self) -> bool:
        """Whether an employee sees enough of a record for it to have the shape that its routes promise."""
        required = {each.column for each in self.public_fields if each.required}
        return self.own is not None and required.issubset(self.own.columns)

    @property
    def plural_noun(self) -> str:
        return self.plural or f"{self.noun}s"

    @property
    def screen_plural(self) -> str:
        return self.screen.plural or self.plural_noun

    @property
    def class_name(self) -> str:
        return self.noun.title().replace(" ", "")

    @property
    def columns(self) -> tuple[str, ...]:
        """All that can be written, besides the id."""
        stored = tuple(each.column for each in self.fields if each.stored)
        return (*stored, "extra") if self.has_extra else stored

    @property
    def invariants(self) -> list[Invariant]:
        return [rule for rule in self.rules if isinstance(rule, Invariant)]

    @property
    def public_fields(self) -> list[Field]:
        return [each for each in self.fields if each.public]

    @property
    def links(self) -> list[Field]:
        return [each for each in self.fields if each.type == "link"]

    @property
    def links_to_any(self) -> bool:
        return ANY_RECORD[0] in self.fields

    @property
    def amounts(self) -> list[str]:
        """The columns that are in the record's `currency`."""
        return [each.column for each in self.fields if each.type == "money"]

    def __getitem__(self, column: str) -> Field:
        """A column that is not declared reads as text."""
        return next((each for each in self.fields if each.column == column), None) or Field(column)
