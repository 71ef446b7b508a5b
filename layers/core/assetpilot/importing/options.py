"""What a caller can choose about an import, and the limits that nobody can."""

from dataclasses import dataclass
from typing import Literal

from assetpilot.domain.fields import MAX_NOTES

Kind = Literal["assets", "people", "locations", "services", "dependencies", "maintenance"]
DateOrder = Literal["dmy", "mdy"]

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 50_000_000
MAX_CELL = MAX_NOTES
HEADER_SEARCH_ROWS = 30
MAX_UNPACKED_BYTES = 500_000_000
MAX_NESTING = 50
MAX_YAML_CHARACTERS = 10_000_000
MAX_ALIASED = 1_000_000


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
