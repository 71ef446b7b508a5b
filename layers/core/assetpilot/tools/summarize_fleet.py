from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any, get_args

from pydantic import BaseModel, Field

from assetpilot.domain.categories import commonest_spellings
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import checkouts, maintenance
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.records import GONE, AssetStatus, Bounded, Criticality, LocationRef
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
    in_fleet: int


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


class Fleet(Costs):
    total: int
    without_cost: int
    warranty: Warranties


class Summary(Page, Costs):
    location: LocationRef | None
    fleet: Fleet = Field(description="Without the retired and lost assets, as on screens and in checks.")
    total: int = Field(description="With them, as are the cost and the warranties beside it.")
    by_status: dict[AssetStatus, int]
    by_category: Bounded[Share]
    by_location: Bounded[Share]
    warranty: Warranties
    checkouts: Backlog
    maintenance: Backlog
    services: Services = Field(description="Services have no location, so these are always company-wide.")


@tool(title="Summarize the fleet", effect=Effect.READ, toolset="search")
def summarize_fleet(request: Scope, context: ToolContext) -> Summary:
    """Exact totals of assets by status, category, location and warranty, open and overdue checkouts
    and maintenance, and services. Quote `fleet` and `in_fleet`: the rest include retired and lost.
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
    status, fleet = _by("status", groups), [group for group in groups if group["status"] not in GONE]
    names = {row["id"]: row["name"] for row in assets.beside("locations").rows(as_named("id", "name"), sort=["id"])}
    labels = commonest_spellings({name: records for name, records in _by("category", groups).items() if name})
    shown = slice(request.offset, request.offset + context.list_limit)
    categories = _largest(_named("category", labels, groups), _named("category", labels, fleet), shown)
    locations = _largest(_named("location", names, groups), _named("location", names, fleet), shown)
    return Summary(
        more=more(request.offset, categories=categories, locations=locations),
        location=location,
        fleet=Fleet(
            total=_by("status", fleet).total(),
            **costs(_by_currency(fleet)),
            without_cost=_by("has_cost", fleet)[False],
            warranty=_warranties(fleet),
        ),
        total=status.total(),
        **costs(_by_currency(groups)),
        by_status={each: status[each] for each in get_args(AssetStatus)},
        by_category=categories,
        by_location=locations,
        warranty=_warranties(groups),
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


def _warranties(groups: list[Row]) -> Warranties:
    expired = _by("expired", groups)
    return Warranties(
        active=expired[False],
        expiring_within_90_days=_by("expiring", groups)[True],
        expired=expired[True],
        unknown=expired[None],
    )


def _by_currency(groups: list[Row]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for group in groups:
        if group["has_cost"]:
            totals[group["currency"] or UNSPECIFIED] += group["purchase_cost"]
    return dict(sorted(totals.items()))


def _named(field: str, names: dict[Any, str], groups: list[Row]) -> Counter[str]:
    """A blank is named by the empty text."""
    totals: Counter[str] = Counter()
    for value, records in _by(field, groups).items():
        totals[names.get(value, "")] += records
    return totals


def _backlog(open_ones: Lookup) -> Backlog:
    return Backlog(
        **open_ones.counts(open=[], overdue=[checkouts.IS_OVERDUE], without_due_date=[clause("due_on", "empty")])
    )


def _largest(totals: Counter[str], in_fleet: Counter[str], shown: slice) -> Bounded[Share]:
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))[shown]
    shares = [Share(name=name or None, assets=count, in_fleet=in_fleet[name]) for name, count in ranked]
    return Bounded[Share](total=len(totals), items=shares)
