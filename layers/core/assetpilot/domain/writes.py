"""What a write changes, and a model's request to make such changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, computed_field

from assetpilot.domain.changes import Change, ChangeGroup, summarise, worst_first
from assetpilot.domain.sentences import Parts
from assetpilot.domain.wording import count

SHOWN_CHANGES = 200

ProposalStatus = Literal["pending", "approved", "denied", "expired", "superseded", "cancelled"]


class PlannedCall(BaseModel):
    step: int | None = None
    id: str | None = None
    name: str
    input: dict[str, Any]
    error: str | None = Field(None, description="Why this call would fail, and so change nothing.")
    error_parts: Parts = []
    changes: list[Change] = Field([], exclude=True)


def changes_in(calls: Iterable[PlannedCall]) -> list[Change]:
    return [change for call in calls for change in call.changes]


class Takedown(BaseModel):
    """What all of a write's retirements and removals take down together, by the recorded dependencies."""

    services: int | None = Field(description="How many go down. Null for a proposal of an earlier release.")
    assets: int | None
    effects: list[str] = Field(description="What goes down or loses redundancy, in sentences.")
    unknown: list[str] = Field(description="What cannot be known, in sentences.")
    down: list[int] = Field([], exclude=True, description="Every node that goes down.")


class Proposal(BaseModel):
    id: UUID
    status: ProposalStatus
    run_id: UUID | None = Field(description="Null for a call that came through MCP.")
    caller: str
    caller_id: str = Field(exclude=True)
    face: str
    why: str
    calls: list[PlannedCall]
    impact: Takedown | None = Field(None, description="When it was proposed. Null if it bears on nothing that is up.")
    created_at: datetime
    expires_at: datetime
    decided_by: str | None
    decider_id: str | None = Field(exclude=True)
    reason: str | None
    task_token: str | None = Field(exclude=True)

    @computed_field(description="It covers every change, the most harmful first.")  # type: ignore[prop-decorator]
    @property
    def summary(self) -> list[ChangeGroup]:
        return summarise(changes_in(self.calls))

    @computed_field(description=f"The first {SHOWN_CHANGES}, the most harmful first.")  # type: ignore[prop-decorator]
    @property
    def changes(self) -> list[Change]:
        return worst_first(changes_in(self.calls))[:SHOWN_CHANGES]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total_changes(self) -> int:
        return sum(len(call.changes) for call in self.calls)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def assets(self) -> int:
        return len({change.asset_id for call in self.calls for change in call.changes} - {None})


DATA_MOVED = "The inventory has changed since this was approved, and so have the changes."
MORE_GOES_DOWN = "This would now take down more than its approver was shown."


@dataclass(frozen=True)
class ApprovalPolicy:
    threshold: int = 5
    lifetime: timedelta = timedelta(days=1)

    def why_ask(self, assets: int, always_ask: list[str], noun: str = "asset") -> str | None:
        """For a write that changes something. `assets` counts records changed since the last approval, with its own."""
        if always_ask:
            return f'"{always_ask[0]}" always needs approval.'
        if self.threshold == 0:
            return "Every change needs approval."
        if assets > self.threshold:
            return f"This makes {count(assets, f'changed {noun}')}, and more than {self.threshold} need approval."
        return None


class AuditEntry(BaseModel):
    id: int
    change_id: UUID | None = Field(description="Shared by all that one write changed. Null for a blocked call.")
    at: datetime
    actor: str
    face: str
    operation: str
    run_id: UUID | None
    step: int | None
    execution: str | None
    approved_by: str | None
    undone_by: UUID | None
    entity: str
    entity_id: int
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Undone(BaseModel):
    change_id: UUID = Field(description="Of the undo itself.")
    undone: list[UUID]
    total_changes: int
    changes: list[Change] = Field(description=f"The first {SHOWN_CHANGES}.")
