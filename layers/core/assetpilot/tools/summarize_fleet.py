from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any, get_args

from pydantic import BaseModel, Field

from assetpilot.domain.categories import fold_spellings
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import checkouts, maintenance
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.records import AssetStatus, Bounded, Criticality, LocationRef
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause, ends_within, filters, has_ended
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory.references import LOCATION, resolve
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.costs import Costs, costs
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool

SOON_DAYS = 90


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


class Summary(Page, Costs):
    location: LocationRef | None
    total: int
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
    assets = Lookup(tx, "assets", context.clock, filters(("location_id", "eq", location_id)))
    groups = assets.tally(
        {
            "status": "status",
            "category": "category",
            "location": "location.id",
            "currency": "currency",
            "has_cost": [clause("purchase_cost", "not_empty")],
            "expired": [has_ended("warranty_until", today)],
            "expiring": ends_within("warranty_until", today, SOON_DAYS),
        },
        sums=["purchase_cost"],
    )
    of_assets_there = filters(("asset.location_id", "eq", location_id))
    loans = assets.beside("checkouts", [checkouts.IS_OPEN, *of_assets_there])
    tasks = assets.beside("maintenance", [maintenance.IS_OPEN, *of_assets_there])
    services = _by("criticality", assets.beside("services").tally({"criticality": "criticality"}))
    status, expired = _by("status", groups), _by("expired", groups)
    shown = slice(request.offset, request.offset + context.list_limit)
    categories, locations = _largest(_by_category(groups), shown), _largest(_by_location(assets, groups), shown)
    return Summary(
        more=more(request.offset, categories=categories, locations=locations),
        location=location,
        total=status.total(),
        **costs(_by_currency(groups)),
        by_status={each: status[each] for each in get_args(AssetStatus)},
        by_category=categories,
        by_location=locations,
        warranty=Warranties(
            active=expired[False],
            expiring_within_90_days=_by("expiring", groups)[True],
            expired=expired[True],
            unknown=expired[None],
        ),
        checkouts=_backlog(loans),
        maintenance=_backlog(tasks),
        services=Services(
            total=services.total(), by_criticality={level: services[level] for level in get_args(Criticality)}
        ),
    )


def _by(name: str, groups: list[Row]) -> Counter[Any]:
    totals: dict[Any, int] = defaultdict(int)
    for group in groups:
        totals[group[name]] += group["records"]
    return Counter(totals)


def _by_currency(groups: list[Row]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for group in groups:
        if group["has_cost"]:
            totals[group["currency"] or UNSPECIFIED] += group["purchase_cost"]
    return dict(sorted(totals.items()))


def _by_category(groups: list[Row]) -> Counter[str]:
    return fold_spellings({category or "": records for category, records in _by("category", groups).items()})


def _by_location(assets: Lookup, groups: list[Row]) -> Counter[str]:
    names = {row["id"]: row["name"] for row in assets.beside("locations").rows(as_named("id", "name"), sort=["id"])}
    return Counter({names.get(place, ""): records for place, records in _by("location", groups).items()})


def _backlog(open_ones: Lookup) -> Backlog:
    return Backlog(
        **open_ones.counts(open=[], overdue=[checkouts.IS_OVERDUE], without_due_date=[clause("due_on", "empty")])
    )


def _largest(totals: Counter[str], shown: slice) -> Bounded[Share]:
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))[shown]
    return Bounded[Share](total=len(totals), items=[Share(name=name or None, assets=count) for name, count in ranked])
