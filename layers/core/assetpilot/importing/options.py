"""What a caller can choose about an import, and the limits that nobody can."""

from dataclasses import dataclass
from typing import Literal

from assetpilot.domain.fields import MAX_NOTES

Kind = Literal["assets", "people", "locations", "services", "dependencies", "maintenance"]
DateOrder = Literal["dmy", "mdy"]

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 300
MAX_CELL = MAX_NOTES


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
