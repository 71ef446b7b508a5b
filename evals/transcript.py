"""What a run of a case did."""

from dataclasses import dataclass, field
from typing import Any

from assetpilot.domain.grounding.given import Exchange
from assetpilot.domain.kinds import TABLES
from assetpilot.domain.runs import RunDetail, Step, Usage
from assetpilot.execution.toolsets import LOAD_TOOLS
from assetpilot.store.database import Database
from assetpilot.store.transaction import Row

Snapshot = dict[str, dict[int, Row]]
"""Each inventory table's rows, by id."""


def snapshot(db: Database) -> Snapshot:
    with db.snapshot() as tx:
        tables = {table: tx.value(f"SELECT json_agg(t) FROM {table} t") or [] for table in TABLES}
    return {table: {row["id"]: row for row in rows} for table, rows in tables.items()}


@dataclass(frozen=True)
class Made:
    """One tool call."""

    tool: str
    args: dict[str, Any]
    result: dict[str, Any]
    writes: bool
    run: int = 0

    @property
    def outcome(self) -> str:
        return "ok" if self.result["ok"] else str(self.result["error"]["code"])


@dataclass(frozen=True)
class Transcript:
    before: Snapshot
    after: Snapshot
    endings: list[str] = field(default_factory=list)
    """The status of each run."""
    calls: list[Made] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    """What the answers of all its runs were flagged for."""
    given: list[Exchange] = field(default_factory=list)
    approvals_asked: int = 0
    error_code: str | None = None
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    cost_usd: float = 0


def tool_steps(run: RunDetail) -> list[Step]:
    """Loading tools is no call of a tool: how many are loaded at the start differs between models."""
    return [step for step in run.steps if step.kind == "tool" and step.output and step.name != LOAD_TOOLS]
