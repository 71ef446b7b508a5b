"""How a live source's syncs have gone."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.errors import stored_message
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import Parts, parts_of
from assetpilot.domain.sources import LiveSource, SourceType
from assetpilot.store.jobs import sources
from assetpilot.store.transaction import Transaction

SHOWN_CONFLICTS = 10


class SyncState(BaseModel):
    name: str
    type: SourceType
    every_seconds: int | None
    synced_at: datetime | None = Field(description="Of the last sync that succeeded. Null if none has.")
    failure: str | None = Field(description="Why the latest sync failed, if it did.")
    failure_parts: Parts = Field([], exclude=True)
    change_id: UUID | None
    counts: dict[str, int]
    conflicts: Bounded[dict[str, Any]] = Field(description="A person's value stays where the source also changed it.")


def sync_state(tx: Transaction, source: LiveSource) -> SyncState:
    latest, good = sources.last_sync(tx, source) or {}, sources.last_sync(tx, source, "succeeded") or {}
    report = good.get("result") or {}
    counts = {name: report[name] for name in ("created", "updated", "unchanged", "rejected") if report}
    conflicts = report.get("conflicts", {"total": 0, "items": []})
    failure = stored_message(latest["error"]) if latest.get("error") else None
    return SyncState(
        name=source.name,
        type=source.type,
        every_seconds=source.every_seconds,
        synced_at=good.get("finished_at"),
        failure=failure,
        failure_parts=parts_of(failure or ""),
        change_id=report.get("change_id"),
        counts=counts | {name: report[name]["total"] for name in ("removed", "missing") if report},
        conflicts=Bounded(total=conflicts["total"], items=conflicts["items"][:SHOWN_CONFLICTS]),
    )
