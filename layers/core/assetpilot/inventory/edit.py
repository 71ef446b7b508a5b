"""One record's part in a write, and the write's terms. Rules see every record of a write together."""

from dataclasses import dataclass, field
from typing import Any

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.sentences import field_name
from assetpilot.store.transaction import Row, Transaction


@dataclass(frozen=True)
class WriteContext:
    """Where records of one kind are written."""

    tx: Transaction
    kind: Kind
    caller: Caller
    clock: Clock
    ends_loans: bool = False
    """Retiring an asset that is out ends its loan. Otherwise it is refused."""


@dataclass
class Edit:
    current: Row
    """Empty for a new record."""
    given: Row
    """By the names of an edit."""
    label: str = ""
    """Tells it from the others in an error."""
    columns: Row = field(default_factory=dict)
    id: int = 0

    def __getitem__(self, column: str) -> Any:
        """As it will be."""
        return self.columns[column] if column in self.columns else self.current.get(column)

    def changes(self, column: str) -> bool:
        return bool(self[column] != self.current.get(column))

    def refusal(self, code: str, message: str, field: str | None = None) -> AssetPilotError:
        if field:
            message = field_name(field) + ": " + message
        return AssetPilotError(code, f"{self.label}: " + message if self.label else message)
