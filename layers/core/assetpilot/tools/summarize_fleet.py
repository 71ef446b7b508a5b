from collections import Counter
from datetime import timedelta
from typing import get_args

from pydantic import BaseModel, Field

from assetpilot.domain.categories import fold_spellings
from assetpilot.domain.fields import Text
from assetpilot.domain.records import AssetStatus, Bounded, Criticality, LocationRef
from assetpilot.store.inventory import fleet
from assetpilot.store.inventory.references import LOCATION, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.parts.result_size import Page, Paged, more

SOON = timedelta(days=90)


class Scope(Paged):
    location: Text | None = Field(None, description="Only this location: its name, or part of it.")


class Share(BaseModel):
    name: str | None = Field(description="Null stands for the assets that have none.")
    assets: int


class Warranties(BaseModel):
    active: int
    expiring_within_90_days: int = Field(description="These are counted as active too.")
    expired: int
    unknown: int


class Backlog(BaseModel):
    open: int
    overdue: int
    without_due_date: int = Field(0, description="These never count as overdue.", exclude_if=lambda each: not each)


class Services(BaseModel):
    total: int
    by_criticality: dict[Criticality, int]


class Summary(Page):
    location: LocationRef | None
    total: int
    purchase_cost: float
    by_status: dict[AssetStatus, int]
    by_category: Bounded[Share]
    by_location: Bounded[Share]
    warranty: Warranties
    checkouts: Backlog
    maintenance: Backlog
    services: Services = Field(description="Services have no location, so these are always company-wide.")


@tool(title="Summarize the fleet", effect=Effect.READ, toolset="search")
def summarize_fleet(request: Scope, context: ToolContext) -> Summary:
    """Exact totals of assets by status, category, location and warranty, with open and overdue checkouts
    and maintenance, and services by criticality. Also shows which categories and locations exist.
    """
    tx, today = context.tx, context.clock.today()
    location = LocationRef(**resolve(tx, LOCATION, request.location)) if request.location else None
    location_id = location.id if location else None
    groups = fleet.asset_groups(tx, location_id, today, today + SOON)

    def by(column: str) -> Counter[str]:
        totals: Counter[str] = Counter()
        for group in groups:
            totals[group[column] or ""] += group["assets"]
        return totals

    status, warranty, services = by("status"), by("warranty"), fleet.services_by_criticality(tx)
    shown = slice(request.offset, request.offset + context.list_limit)
    categories, locations = _largest(fold_spellings(by("category")), shown), _largest(by("location"), shown)
    return Summary(
        more=more(request.offset, categories=categories, locations=locations),
        location=location,
        total=status.total(),
        purchase_cost=sum(group["cents"] for group in groups) / 100,
        by_status={each: status[each] for each in get_args(AssetStatus)},
        by_category=categories,
        by_location=locations,
        warranty=Warranties(
            active=warranty["active"] + warranty["expiring"],
            expiring_within_90_days=warranty["expiring"],
            expired=warranty["expired"],
            unknown=warranty["unknown"],
        ),
        checkouts=Backlog(**fleet.checkout_totals(tx, location_id, today)),
        maintenance=Backlog(**fleet.maintenance_totals(tx, location_id, today)),
        services=Services(
            total=sum(services.values()),
            by_criticality={level: services.get(level, 0) for level in get_args(Criticality)},
        ),
    )


def _largest(totals: Counter[str], shown: slice) -> Bounded[Share]:
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))[shown]
    return Bounded[Share](total=len(totals), items=[Share(name=name or None, assets=count) for name, count in ranked])
