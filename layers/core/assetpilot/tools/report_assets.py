from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.money import Currency
from assetpilot.domain.months import quarter
from assetpilot.domain.records import AssetStatus, Bounded
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import Clause, Condition, clause, filters, none_of
from assetpilot.domain.wording import count
from assetpilot.inventory.amounts import Amounts
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.totals import Total
from assetpilot.store.inventory.references import unknown_value
from assetpilot.store.searching.grouping import summarize
from assetpilot.store.searching.selection import Order
from assetpilot.tools.answers.costs import Costs, costs
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.search_assets import AssetCriteria, search_assets

Dimension = Literal[
    "category",
    "status",
    "location",
    "department",
    "custodian",
    "manufacturer",
    "model",
    "warranty_quarter",
    "purchase_year",
]
# Links are grouped by their ids, and only the groups that are shown get a name.
_FIELDS: dict[Dimension, str] = {
    "category": "category",
    "status": "status",
    "location": "location.id",
    "department": "custodian.department.exact",
    "custodian": "custodian.id",
    "manufacturer": "manufacturer.exact",
    "model": "model.exact",
    "warranty_quarter": "warranty_until.quarter",
    "purchase_year": "purchased_on.year",
}


class ReportCriteria(AssetCriteria):
    warranty_from: Day | None = Field(None, description="Warranties that end on this date or later.")
    warranty_quarter: Annotated[str, Field(pattern=r"^(last|this|next|(19|2[0-9])[0-9]{2}-Q[1-4])$")] | None = Field(
        None, description="In which it ends: last, this, next, or such as 2027-Q1."
    )
    department: Text | None = Field(None, description="The custodian's department.")
    exclude_status: list[AssetStatus] | None = Field(None, max_length=6, description="Such as retired and lost.")

    def warranty_conditions(self, today: date) -> list[Clause]:
        where = super().warranty_conditions(today) + filters(("warranty_until", "ge", self.warranty_from))
        if self.warranty_quarter:
            first, beyond = quarter(self.warranty_quarter, today)
            where += [clause("warranty_until", "ge", first), clause("warranty_until", "lt", beyond)]
        return where

    def conditions(self, context: ToolContext) -> list[Clause]:
        return [
            *super().conditions(context),
            *filters(("custodian.department", "eq", self.department)),
            *none_of("status", self.exclude_status or ()),
        ]


def _criteria_schema() -> dict[str, Any]:
    """Written out in place and without nulls, as a tool's own input is: not every model follows a `$ref`."""
    schema = replace(search_assets, input_model=ReportCriteria).input_schema()
    for name in AssetCriteria.model_fields.keys() - {"query"}:  # Their names say enough, and search_assets the rest.
        schema["properties"][name].pop("description", None)
    return schema


_INLINE = WithJsonSchema(_criteria_schema())
_ONE_OR_SEVERAL = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class ReportRequest(Paged):
    filters: Annotated[ReportCriteria, _INLINE] = Field(default_factory=lambda: ReportCriteria.model_validate({}))
    group_by: Annotated[list[Dimension], Field(max_length=9), _ONE_OR_SEVERAL] = Field(
        default_factory=list, description="Leave out for the totals alone. Department is the custodian's."
    )
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 50
    currency: Currency | None = Field(None, description="Convert costs to it.")


class Sums(Costs):
    assets: int
    without_cost: int = Field(description="Assets with no recorded cost, which add nothing to the sum.")


class Group(Sums):
    group: dict[str, str | None] = Field(description="Null stands for the assets that have no such value.")


class Report(Page, Sums):
    warranty_from: date | None
    warranty_before: date | None
    groups: Bounded[Group]
    notes: list[str] = Field([], exclude_if=lambda notes: not notes)


@tool(title="Report on assets", effect=Effect.READ, toolset="reports")
def report_assets(request: ReportRequest, context: ToolContext) -> Report:
    """Exact counts and purchase costs of the assets that meet the filters, in total and in groups, the costliest
    first. Use it instead of adding up search results. For a refresh budget, filter on warranty_quarter and
    exclude retired and lost assets.
    """
    assets, by = request.filters.lookup(context), list(dict.fromkeys(request.group_by))
    if request.filters.department:
        _require_department(assets, request.filters.department)
    assets.columns.currency = request.currency
    amounts, cost = Amounts(assets.selection), assets.columns["purchase_cost"]
    total = Total("sum", cost.name, cost, amounts.shown_in(cost))
    measures, grouped = total.measures, [assets.columns[_FIELDS[each]] for each in by]
    order = [Order(grouped[0])] if by and by[0] in ("warranty_quarter", "purchase_year") else []
    ranking = total.ranking(amounts) if by else None
    if ranking:
        if ranking not in measures:
            measures.append(ranking)
        order.append(Order(ranking.column, descending=True, blank_is_zero=True))
    elif by:
        why = amounts.why_not_comparable(cost)
        assets.columns.note("The groups are in order of size, since purchase_cost" + why)
    found = summarize(assets.selection, grouped, measures, order, context.limit(request.limit), request.offset)
    groups = Bounded[Group](total=0, items=[])
    if by:
        values = [dict(zip(by, each.values, strict=True)) for each in found.groups]
        _name_links(assets, values)
        items = [
            Group(group=group, **_sums(total, each.records, each.sums, each.unsummed))
            for group, each in zip(values, found.groups, strict=True)
        ]
        groups = Bounded[Group](total=found.group_count, items=items)
    if len(total.currencies) > 1:
        assets.columns.note("The costs are in several currencies, each totalled apart. For one total, give currency.")
    if not request.filters.status and (gone := assets.selection.ended()):
        those = count(gone, "asset that is", "assets that are")
        assets.columns.note(f"This includes {those} retired or lost. For the fleet alone, use exclude_status.")
    first, beyond = _date_range(request.filters.warranty_conditions(context.clock.today()))
    return Report(
        **_sums(total, found.records, found.sums, found.blanks[len(by) :]),
        warranty_from=first,
        warranty_before=beyond,
        groups=groups,
        notes=assets.columns.notes,
        more=more(request.offset, groups=groups),
    )


def _sums(total: Total, records: int, sums: list[Decimal | None], unsummed: list[int]) -> dict[str, Any]:
    """The lists start with an entry for each currency."""
    by_currency = {code: cost for code, cost in zip(total.currencies, sums, strict=False) if cost is not None}
    with_cost = sum(records - each for each in unsummed[: len(total.currencies)])
    return {"assets": records, **costs(by_currency), "without_cost": records - with_cost}


def _name_links(assets: Lookup, groups: list[dict[Any, Any]]) -> None:
    """Puts names in place of the ids of locations and custodians."""
    names: dict[str, dict[int, str]] = {"location": {}, "custodian": {}}
    if ids := [group["location"] for group in groups if group.get("location")]:
        for place in assets.beside("locations", [clause("id", "in", ids)]).rows(as_named("id", "name")):
            names["location"][place["id"]] = place["name"]
    if ids := [group["custodian"] for group in groups if group.get("custodian")]:
        for person in assets.beside("people", [clause("id", "in", ids)]).rows(
            as_named("id", "name", "email", "username")
        ):
            address = person["email"] or person["username"]
            names["custodian"][person["id"]] = f"{person['name']} ({address})" if address else person["name"]
    for group in groups:
        for link in group.keys() & names.keys():
            group[link] = names[link].get(group[link])


def _date_range(where: list[Clause]) -> tuple[date | None, date | None]:
    """The first day that the conditions let in, and the day after the last."""
    firsts, beyonds = [], []
    for condition in (one for each in where for one in each.any if isinstance(one, Condition)):
        day = date.fromisoformat(condition.value[0])
        if condition.op == "ge":
            firsts.append(day)
        else:
            beyonds.append(day + timedelta(1) if condition.op == "le" else day)
    return max(firsts, default=None), min(beyonds, default=None)


def _require_department(assets: Lookup, department: str) -> None:
    if not assets.beside("people", [clause("department", "eq", department)]).rows({"id": "id"}, 1, sort=["id"]):
        departments = assets.beside("people", [clause("department", "not_empty")]).tally({"name": "department"})
        known = sorted(each["name"] for each in departments)
        raise unknown_value("department", department, known, len(known))
