"""One field of a search: its SQL, and how its values are compared."""

from dataclasses import dataclass
from typing import NamedTuple

from assetpilot.domain.kind_parts import Nesting
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.sentences import field_name


class Period(NamedTuple):
    """Records are grouped by their period's start, since naming it is slow enough to do only once for each group."""

    start_sql: str
    format: str


class Owner(NamedTuple):
    """The record whose field it is."""

    id_sql: str
    kind: Kind


class Amount(NamedTuple):
    """Money as it is stored."""

    sql: str
    currency_sql: str
    """It is NULL where neither the record nor the installation names one."""
    currency_field: str
    """The name of the column that has it."""

    @property
    def code_sql(self) -> str:
        """Its currency as an answer gives it, which is never NULL."""
        return f"coalesce({self.currency_sql}, '{UNSPECIFIED}')"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """text, number, date, version, boolean, moment, period, choice, link, node, or key: a text that is not folded."""
    sql: str
    """Its value as it is shown. That of a link is its record's name."""
    field: Field | None = None
    id_sql: str | None = None
    """The record that a link or a node points to."""
    reader: str = ""
    """For a custom field: the SQL that reads its text, `{}`, as its type."""
    unit: str | None = None
    description: str | None = None
    spelt_freely_in: str | None = None
    """The table, if a plural in this field is the same value as its singular."""
    period: Period | None = None
    owner: Owner | None = None
    """If it is reached through a link, so that several of the matches may share its record."""
    amount: Amount | None = None
    overlaps: bool = False
    """Its value for one record includes that of others, so it cannot be added up."""
    may_hold_several: bool = False
    """It is a custom field with several spellings, under which a record may have different values."""
    blanks: int | None = None
    """For a custom field: how many of all its kind's records lack it, if that is known without reading them."""
    has_only_numbers: bool = False
    """It is a custom field whose every value today is a number without a unit."""

    @property
    def is_custom(self) -> bool:
        return bool(self.reader)

    @property
    def in_sentence(self) -> str:
        """Its name, which a client may put in its own words unless a user chose it."""
        return self.name if self.is_custom else field_name(self.name)

    @property
    def is_stored_as_text(self) -> bool:
        """Whatever its type, so that some of its values may not be of that type."""
        return self.is_custom or self.type == "version"

    @property
    def nesting(self) -> Nesting | None:
        """That of the kind which it links to."""
        return BY_TABLE[self.field.to].nesting if self.field and self.field.to else None

    def typed(self, value: str) -> str:
        """What is compared, sorted and grouped by."""
        if self.reader:
            return self.reader.format(value)
        if self.type == "version":
            return f"as_version({value})"
        return f"folded({value})" if self.type in ("text", "link", "node") else value
