import re
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.records import AssetRef, AssetStatus, Bounded
from assetpilot.store import reconciling
from assetpilot.store.references import unknown_value
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.fitting import Page, Paged, more


class Comparison(Paged):
    source: Text | None = Field(None, description="Only what this source lists, such as intune, jamf or netbox.")
    unseen_days: Annotated[int, Field(ge=1, le=3660), WHOLE] = 90


class ImportedSource(BaseModel):
    name: str
    assets: int
    last_imported_at: datetime


class Device(AssetRef):
    serial: str | None
    status: AssetStatus


class Sighted(Device):
    custodian: str | None
    source: str
    last_seen_on: date | None = Field(description="Null if the device has never checked in.")


class Lookalikes(BaseModel):
    same: Literal["serial", "name"]
    value: str
    assets: Bounded[Device]


class Reconciliation(Page):
    source: str | None
    sources: Bounded[ImportedSource]
    not_in_inventory: Bounded[Sighted] = Field(description="An import added them, and no other register lists them.")
    duplicates: Bounded[Lookalikes]
    unseen: Bounded[Sighted] = Field(description="Longest first. Retired and lost assets are left out.")
    retired_or_lost_but_seen: Bounded[Sighted]
    without_source: int = Field(description="Assets that no import has listed, so nobody can say when they were seen.")


@tool(title="Reconcile the inventory", effect=Effect.READ)
def reconcile_inventory(request: Comparison, context: ToolContext) -> Reconciliation:
    """Compare the inventory with the files imported from systems such as Intune, Jamf, NetBox and Snipe-IT: devices
    that a source has but the inventory lacked, likely duplicates, assets not seen for `unseen_days`, and retired or
    lost ones that still check in. It is as fresh as each source's `last_imported_at`.
    """
    tx, limit, offset = context.tx, context.list_limit, request.offset
    known = reconciling.sources(tx)
    source = _named(request.source, [each["name"] for each in known]) if request.source else None
    since = context.clock.today() - timedelta(request.unseen_days)
    lists: dict[str, Any] = {
        "sources": Bounded[ImportedSource].model_validate({"total": len(known), "items": known[offset:][:limit]}),
        "not_in_inventory": Bounded[Sighted](**reconciling.unregistered(tx, source, limit, offset)),
        "duplicates": Bounded[Lookalikes](**reconciling.duplicates(tx, source, limit, offset)),
        "unseen": Bounded[Sighted](**reconciling.unseen(tx, source, since, limit, offset)),
        "retired_or_lost_but_seen": Bounded[Sighted](
            **reconciling.written_off_but_seen(tx, source, since, limit, offset)
        ),
    }
    return Reconciliation(
        source=source, without_source=reconciling.without_source(tx), more=more(offset, **lists), **lists
    )


def _named(asked: str, names: list[str]) -> str:
    """People write `Snipe IT`, `Jamf Pro` and `Microsoft Intune`."""

    def key(name: str) -> str:
        return re.sub(r"^microsoft|pro$", "", re.sub(r"[\W_]+", "", name.lower()))

    matches = [name for name in names if name == asked.lower()] or [name for name in names if key(name) == key(asked)]
    if len(matches) != 1:
        raise unknown_value("imported source", asked, names, len(names))
    return matches[0]
