from dataclasses import dataclass, field
from datetime import date

from pydantic import BaseModel, Field

from assetpilot.domain.due_dates import a_year_from
from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.fields import Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import AssetSummary, is_none
from assetpilot.inventory import record_input
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import editing, loading, plans
from assetpilot.store.inventory.references import PERSON, resolve, resolve_ids
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import write_context
from assetpilot.tools.inputs.kit_choice import Chooser, devices_lacking
from assetpilot.tools.inputs.loans import Term, borrower, lend

MOST = 25


class Kit(Term):
    person: Text
    assets: list[Text] = Field([], max_length=MOST, description="Tags.")
    any_of: list[Text] = Field(
        [], max_length=MOST, description="Categories or models. The newest free one of each is chosen."
    )
    location: Text | None = Field(None, description="Where to choose them from.")
    licences: list[Text] = Field([], max_length=MOST)
    stock: list[Text] = Field([], max_length=MOST, description="One of each.")
    like: Text | None = Field(None, description="A colleague whose devices and licences to match.")
    on: Day | None = Field(None, description="By default today, or a coming starts_on.")


class Equipped(BaseModel):
    assets: list[AssetSummary]
    seats: int
    handouts: int
    warnings: list[str]
    held_until: date | None = Field(
        None, description="Nothing is given yet. It is all held, and given on this day.", exclude_if=is_none
    )


@dataclass
class _Giver:
    """Gives each thing now, or holds it if there is a day to wait for."""

    context: ToolContext
    person_id: int
    held_until: date | None
    due_on: date | None
    assets: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def asset(self, asset_id: int) -> None:
        self.assets.append(asset_id)
        if self.held_until:
            self._hold("asset_id", asset_id, {"due_on": self.due_on})
        else:
            self._end_plans("asset_id", [asset_id])
            lend(self.context, asset_id, self.person_id, self.due_on)

    def others(self, kind: str, link: str, ids: list[int]) -> None:
        if self.held_until:
            for each in ids:
                self._hold(link, each, {})
        elif ids:
            self._end_plans(link, ids)
            records = [{link: each, "person_id": self.person_id} for each in ids]
            self.warnings += record_input.create(write_context(kind, self.context), records)[1]

    def _hold(self, link: str, record_id: int, more: Row) -> None:
        """An asset or a seat that is held for them already moves to the new day."""
        writing, values = write_context("plans", self.context), {"planned_on": self.held_until, **more}
        if link != "stock_id" and (planned := self._planned(link, [record_id])):
            record_input.update(writing, editing.lock_rows(self.context.tx, "plans", planned), values)
        else:
            record_input.create(writing, [{"person_id": self.person_id, link: record_id, **values}])

    def _end_plans(self, link: str, ids: list[int]) -> None:
        """What is given early is not given again on its day."""
        editing.delete_all(self.context.tx, "plans", self._planned(link, ids))

    def _planned(self, link: str, ids: list[int]) -> list[int]:
        return [plan["id"] for plan in plans.waiting_for(self.context.tx, self.person_id) if plan[link] in ids]


@tool(title="Equip a person", effect=Effect.DESTRUCTIVE, toolset="people")
def equip_person(request: Kit, context: ToolContext) -> Equipped:
    """Give someone a whole kit, such as a starter's: assets, licence seats and stock, all or none. Assets need due_on
    or permanent. For a later day it is held as `plans`, which remove_records calls off.
    """
    tx = context.tx
    if not (request.assets or request.any_of or request.licences or request.stock or request.like):
        raise invalid_fields([("assets", "Give something: assets, any_of, licences, stock or like")])
    person_id = borrower(context, request.person)
    held_until = _day_to_wait_for(request, context, person_id)
    # A colleague's kit is for good, unless a date is given.
    needs_term = request.due_on if request.like else request.assets or request.any_of
    due_on = request.due(context, held_until) if needs_term else None
    giver = _Giver(context, person_id, held_until, due_on)
    chooser = Chooser(context, person_id, due_on, request.location)
    named = list(dict.fromkeys(resolve_ids(tx, BY_NAME["assets"], request.assets)))
    for asset_id in sorted(named):
        giver.asset(asset_id)
    giver.assets = named
    for wanted in request.any_of:
        giver.asset(chooser.any_of(wanted))
    licences = resolve_ids(tx, BY_NAME["licences"], request.licences)
    if request.like:
        licences += [each for each in _match(request.like, giver, chooser) if each not in licences]
    giver.others("licence_seats", "licence_id", licences)
    giver.others("handouts", "stock_id", resolve_ids(tx, BY_NAME["stock"], request.stock))
    if not (giver.assets or licences or request.stock):
        giver.warnings.append("Nothing was changed: the colleague has no device or licence that this person lacks.")
    return Equipped(
        assets=[get_asset(tx, each, context.clock) for each in giver.assets],
        seats=len(licences),
        handouts=len(request.stock),
        warnings=giver.warnings,
        held_until=held_until,
    )


def _day_to_wait_for(request: Kit, context: ToolContext, person_id: int) -> date | None:
    today = context.clock.today()
    if request.on and not today <= request.on <= a_year_from(today):
        raise invalid_fields([("on", f"Give a day from today, {today}, to {a_year_from(today)}")])
    day: date | None = request.on or loading.by_id(context.tx, "people", [person_id])[person_id]["starts_on"]
    return day if day and day > today else None


def _match(reference: str, giver: _Giver, chooser: Chooser) -> list[int]:
    """Gives the devices that the person lacks beside the colleague, and returns the licences."""
    tx = giver.context.tx
    colleague = resolve(tx, PERSON, reference)
    if colleague["id"] == giver.person_id:
        raise invalid_fields([("like", "Name somebody else")])
    devices = devices_lacking(tx, giver.person_id, colleague["id"])
    if len(devices) > MOST:
        raise invalid_fields([("like", f"{colleague['name']} has {len(devices):,} devices, and a kit at most {MOST}")])
    for device in devices:
        theirs = f"{colleague['name']}'s {printable(device['tag'])}"
        if not (device["category"] or device["model"]):
            giver.warnings.append(f"Nothing was chosen for {theirs}, which has no category or model.")
            continue
        asset_id, is_other_model = chooser.like(device)
        giver.asset(asset_id)
        if is_other_model:
            giver.warnings.append(
                f'No "{printable(device["model"])}" like {theirs} is free, so another of its category was chosen.'
            )
    own = plans.licences_of(tx, giver.person_id)
    return [each for each in plans.licences_of(tx, colleague["id"]) if each not in own]
