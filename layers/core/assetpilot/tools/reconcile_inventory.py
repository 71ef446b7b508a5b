import re
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.records import AssetRef, AssetStatus, Bounded, PersonRef, ShownText, is_none
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory import reconciling
from assetpilot.store.inventory.references import unknown_value
from assetpilot.store.jobs import sources
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.syncs import SyncState, sync_state


class Comparison(Paged):
    source: Text | None = Field(None, description="Only what this source lists, such as intune, jamf or netbox.")
    unseen_days: Annotated[int, Field(ge=1, le=3660), WHOLE] = 90


class ImportedSource(BaseModel):
    name: str
    assets: int
    last_imported_at: datetime


class Device(AssetRef):
    serial: ShownText | None
    status: AssetStatus


class Sighted(Device):
    custodian: str | None
    source: str
    last_seen_on: date | None = Field(description="Null if the source has no check-in of it.")
    missing_since: datetime | None = Field(None, exclude_if=is_none)


class Lookalikes(BaseModel):
    same: Literal["serial", "name"]
    value: ShownText
    assets: Bounded[Device]


class Discrepancy(BaseModel):
    id: int
    asset: AssetRef | None = Field(exclude_if=is_none)
    person: PersonRef | None = Field(exclude_if=is_none)
    field: str
    value: str | None
    source: str
    source_value: str | None


class Reconciliation(Page):
    source: str | None
    sources: Bounded[ImportedSource]
    live_sources: list[SyncState] = Field([], exclude_if=lambda each: not each)
    discrepancies: Bounded[Discrepancy] = Field(description="A source says otherwise than the inventory.")
    discrepancies_by_field: dict[str, int] = Field(exclude_if=lambda each: not each)
    not_in_inventory: Bounded[Sighted] = Field(description="An import added them, and no other register lists them.")
    duplicates: Bounded[Lookalikes]
    unseen: Bounded[Sighted] = Field(description="Longest first. Retired and lost assets are left out.")
    retired_or_lost_but_seen: Bounded[Sighted]
    no_longer_listed: Bounded[Sighted] = Field(description="A mirror or a sync has left them out.")
    holder_not_in_source: Bounded[Sighted] = Field(
        description="The source named their custodian, and now names nobody."
    )
    listed_only: int = Field(description="Assets with no check-ins in any source, so it is not known if they are seen.")
    without_source: int = Field(description="Assets that no import has listed, so nobody can say when they were seen.")


@tool(title="Reconcile the inventory", effect=Effect.READ, toolset="reports")
def reconcile_inventory(request: Comparison, context: ToolContext) -> Reconciliation:
    """Compare the inventory with its sources, such as Intune or NetBox: values on which they disagree, devices that it
    lacked, likely duplicates, assets unseen or no longer listed, and retired or lost ones that still check in. It also
    has each live source's last sync and conflicts.
    """
    tx, limit, offset = context.tx, context.list_limit, request.offset
    known = reconciling.sources(tx)
    live = sources.listed(tx)
    names = list(
        dict.fromkeys([*(each["name"] for each in known), *(each.name for each in live), *reconciling.named(tx)])
    )
    source = _named(request.source, names) if request.source else None
    since = context.clock.today() - timedelta(request.unseen_days)
    disputed = Lookup(tx, "discrepancies", context.clock, [clause("source", "eq", source)] if source else [])
    by_field = sorted(disputed.tally({"field": "field"}), key=lambda each: (-each["records"], each["field"]))
    lists: dict[str, Any] = {
        "discrepancies": disputed.page(Discrepancy, limit, offset),
        "sources": Bounded[ImportedSource].model_validate({"total": len(known), "items": known[offset:][:limit]}),
        "not_in_inventory": Bounded[Sighted](**reconciling.unregistered(tx, source, limit, offset)),
        "duplicates": Bounded[Lookalikes](**reconciling.duplicates(tx, source, limit, offset)),
        "unseen": Bounded[Sighted](**reconciling.unseen(tx, source, since, limit, offset)),
        "retired_or_lost_but_seen": Bounded[Sighted](
            **reconciling.written_off_but_seen(tx, source, since, limit, offset)
        ),
        "no_longer_listed": Bounded[Sighted](**reconciling.no_longer_listed(tx, source, limit, offset)),
        "holder_not_in_source": Bounded[Sighted](**reconciling.without_their_holder(tx, source, limit, offset)),
    }
    return Reconciliation(
        source=source,
        discrepancies_by_field={each["field"]: each["records"] for each in by_field[:limit]},
        listed_only=reconciling.only_listed(tx, source),
        live_sources=[sync_state(tx, each) for each in live if source in (None, each.name)][:limit],
        without_source=reconciling.without_source(tx),
        more=more(offset, **lists),
        **lists,
    )


def _named(asked: str, names: list[str]) -> str:
    """People write `Snipe IT`, `Jamf Pro` and `Microsoft Intune`."""

    def key(name: str) -> str:
        return re.sub(r"^microsoft|pro$", "", re.sub(r"[\W_]+", "", name.lower()))

    matches = [name for name in names if name == asked.lower()] or [name for name in names if key(name) == key(asked)]
    if len(matches) != 1:
        raise unknown_value("imported source", asked, names, len(names))
    return matches[0]
