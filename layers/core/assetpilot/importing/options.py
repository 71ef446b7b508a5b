"""What a caller can choose about an import, and the limits that nobody can."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from assetpilot.domain.fields import MAX_NOTES, DateOrder
from assetpilot.domain.kinds import BY_NAME

# Where headers fit several kinds equally badly, the first is guessed.
_LIKELIEST = ("assets", "people", "locations", "services", "dependencies")
FILE_KINDS = {name: BY_NAME[name] for name in (*_LIKELIEST, *BY_NAME) if BY_NAME[name].in_files}
HISTORY_KINDS = ("checkouts", "maintenance")

if TYPE_CHECKING:
    Kind = str
    AnyKind = str
else:
    Kind = Literal[tuple(FILE_KINDS)]
    AnyKind = Literal[tuple(BY_NAME)]
Winner = Literal["source", "inventory"]

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1000
# An export has a column for each custom field that any record has, and must be readable.
MAX_EXTRA_COLUMNS = 50_000
MAX_CELLS = 50_000_000
MAX_CELL = MAX_NOTES
HEADER_SEARCH_ROWS = 30
# By these an import knows an export's provenance, which it leaves out without a warning.
PROVENANCE_SHEET, PROVENANCE_TITLE = "Provenance", re.compile(r"Export of \w+ from AssetPilot \S+")
MAX_UNPACKED_BYTES = 500_000_000
# Real workbooks unpack to 5 to 30 times their size.
MAX_PACKING, MAX_SIDE_PART_BYTES = 100, 16_000_000
MAX_NESTING = 50
MAX_YAML_CHARACTERS = 10_000_000
MAX_ALIASED = 1_000_000

# The options that a query string gives once for each value.
QUERY_NAMES = {"map": "mapping", "sheet": "sheets", "map_value": "value_mapping"}


@dataclass(frozen=True)
class ImportOptions:
    kind: Kind | None = None
    dry_run: bool = False
    create_missing: bool = False
    date_order: DateOrder | None = None
    encoding: str | None = None
    mapping: tuple[str, ...] = ()
    """Each is `Their Column=field`."""
    skip_invalid: bool = False
    source: str | None = None
    """The system that the file came from, if its headers do not say."""
    mirror: bool = False
    """The file is all that its source knows."""
    force: bool = False
    """Go on with a mirror that drops a large share."""
    sheets: tuple[str, ...] = ()
    all_sheets: bool = False
    value_mapping: tuple[str, ...] = ()
    """Each is `field:Their label=value`."""
    forget_mapping: bool = False
    resolve: Winner | None = None
    """Whose value counts where a person has changed what the source gives."""
    confirm: str | None = None
    """The `plan` of a dry run. Nothing is written unless it is still the plan."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        lists: dict[str, Any] = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
        return replace(cls(**fields), **lists)
