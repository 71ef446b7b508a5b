from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import WHOLE, Day, Text, storable
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import AssetStatus, AssetSummary
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import MAX_WORDS, Clause, clause, ends_within, filters, has_ended, has_not_ended
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.finding import Search as EveryField
from assetpilot.store.inventory.references import LOCATION, PERSON, resolve
from assetpilot.tools.answers.result_size import Page, part_of
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool


class AssetCriteria(ToolInput):
    query: Text | None = Field(
        None,
        description="Words, all in its tag, name, serial, maker, model or category.",
    )
    category: Text | None = Field(None, description="Such as laptop. Case and a plural s do not matter.")
    status: AssetStatus | None = None
    location: Text | None = Field(None, description="A name, or part of it.")
    custodian: Text | None = Field(None, description="A name, email or username.")
    warranty: Literal["expired", "active"] | None = Field(None, description="One that ends today is active.")
    warranty_expires_within_days: Annotated[int, Field(ge=0, le=3660), WHOLE] | None = Field(
        None, description="Of warranties that are still active."
    )
    warranty_before: Day | None = Field(None, description="Warranties that end before this date.")
    overdue: bool | None = Field(None, description="Checked out and past its due date.")

    def warranty_conditions(self, today: date) -> list[Clause]:
        where = filters(("warranty_until", "lt", self.warranty_before))
        if self.warranty == "expired":
            where.append(has_ended("warranty_until", today))
        elif self.warranty == "active":
            where.append(has_not_ended("warranty_until", today))
        if self.warranty_expires_within_days is not None:
            where += ends_within("warranty_until", today, self.warranty_expires_within_days)
        return where

    def conditions(self, context: ToolContext) -> list[Clause]:
        tx = context.tx
        return [
            *_in_names(self.query or ""),
            *self.warranty_conditions(context.clock.today()),
            *filters(
                ("category", "eq", self.category),
                ("status", "eq", self.status),
                ("location_id", "eq", resolve(tx, LOCATION, self.location)["id"] if self.location else None),
                ("custodian_id", "eq", resolve(tx, PERSON, self.custodian)["id"] if self.custodian else None),
                ("overdue", "eq", self.overdue),
            ),
        ]

    def lookup(self, context: ToolContext) -> Lookup:
        lookup = Lookup(context.tx, "assets", context.clock, self.conditions(context))
        if self.category:
            lookup.require_in_use("category", self.category)
        return lookup


def _in_names(words: str) -> list[Clause]:
    return [clause("names", "contains", word) for word in words.split()]


class Search(AssetCriteria):
    limit: Annotated[int, Field(ge=1, le=50), WHOLE] = 20
    cursor: str | None = Field(None, max_length=3000, description="The last next_cursor, with the same filters.")


class Matches(Page):
    total: int
    assets: list[AssetSummary]
    next_cursor: str | None


@tool(title="Search assets", effect=Effect.READ, toolset="search")
def search_assets(request: Search, context: ToolContext) -> Matches:
    """Find assets that meet all of the given filters, in tag order, each with its custodian and due date.
    `total` counts every match; while `next_cursor` is set there are more pages.
    """
    after = _tag_in(request.cursor) if request.cursor else None
    lookup, limit = request.lookup(context), context.limit(request.limit)
    rows = lookup.rows(shape_of(AssetSummary), limit + 1, sort=["tag.exact"], after=after)
    assets = [AssetSummary(**row) for row in rows[:limit]]
    goes_on = len(rows) > limit
    # A first page that holds every match spares a second search.
    total = lookup.count() if goes_on or after is not None else len(rows)
    cursor = advice = None
    if goes_on:
        cursor = urlsafe_b64encode(f">{assets[-1].tag}".encode()).decode()
        advice = f"{part_of(total, len(assets))} Add a filter, or pass next_cursor as cursor."
    elif request.query and not total:
        advice = _elsewhere(request.query, context)
    return Matches(total=total, assets=assets, next_cursor=cursor, more=advice)


def _elsewhere(query: str, context: ToolContext) -> str | None:
    """Or a zero would pass for an answer, when the words are in a field that this tool does not read."""
    words = " ".join(query.split()[:MAX_WORDS])
    wider = EveryField(context.tx, BY_NAME["assets"], context.clock, Question(words)).total
    if wider > Lookup(context.tx, "assets", context.clock, _in_names(words)).count():
        return (
            f"{wider:,} assets have these words if custom fields, notes and places are searched too. Use find_records."
        )
    return None


def _tag_in(cursor: str) -> str:
    try:
        before, tag = storable(urlsafe_b64decode(cursor).decode()).split(">", 1)
        if not before:
            return tag
    except ValueError:
        pass
    raise AssetPilotError("invalid_input", "cursor: Give a next_cursor exactly as it was returned.")
