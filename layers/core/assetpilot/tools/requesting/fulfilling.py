"""Does what a request asks for: the loan, handout, seat, repair, loss or return."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.records import GONE, OPEN_TASK, Asset
from assetpilot.domain.requests import Request, Thing
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause
from assetpilot.domain.wording import listing
from assetpilot.inventory import record_input
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import checkouts, editing, maintenance, plans
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.references import ASSET, assets_scanned, resolve
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.inputs.kinds import write_context
from assetpilot.tools.inputs.loans import Term, lend, open_loan
from assetpilot.tools.inputs.losing import mark_lost
from assetpilot.tools.inputs.swapping import swap
from assetpilot.tools.requesting.offers import Offer, equipment_for, free_asset, licence_for
from assetpilot.tools.requesting.reading import MOST_LISTED


@dataclass(frozen=True)
class Done:
    outcome: str
    """The person and their manager read it."""
    given_id: int | None = None
    warnings: list[str] = field(default_factory=list)
    """For IT alone."""


def fulfil(context: ToolContext, request: Request, choice: str | None, due_on: date | None) -> Done:
    """`choice` is what IT gives in place of the item, or as a broken asset's replacement."""
    if due_on and request.type != "equipment":
        raise invalid_fields([("due_on", "It goes only with equipment")])
    if choice and request.type in ("lost", "return"):
        raise invalid_fields([("asset", "Nothing is given for a loss or a return")])
    if request.type == "equipment":
        done = _equip(context, request, choice, Term(due_on=due_on, permanent=not due_on).due(context))
        return _with_held_kit(context, request, done)
    if request.type == "licence":
        return _give_seat(context, request, licence_for(context, choice or request.item or ""))
    assert request.asset
    return _act_on_report(context, request, request.asset.id, choice)


def _act_on_report(context: ToolContext, request: Request, asset_id: int, replacement: str | None) -> Done:
    """What has been done meanwhile, in another way, only closes the request."""
    tx = context.tx
    replacement_id = _replacement(context, request, asset_id, replacement) if replacement else None
    lock_assets(tx, [asset_id, replacement_id or asset_id])
    asset = get_asset(tx, asset_id, context.clock)
    is_theirs = asset.custodian and asset.custodian.id == request.person.id and asset.status not in GONE
    if request.type == "lost" and asset.status == "lost":
        return Done(f"{request.asset} had been marked as lost already.")
    if request.type == "return" and not is_theirs and asset.status != "lost":
        return Done(f"{request.asset} was no longer with {request.person.name}.")
    if not is_theirs:
        message = f"{request.person.name} no longer holds {request.asset}. Withdraw the request instead."
        raise AssetPilotError("conflict", message)
    if request.type == "lost":
        warnings = mark_lost(context, asset_id, checkouts.open_checkout(tx, asset_id))
        return Done(f"{request.asset} is marked as lost.", None, warnings)
    if request.type == "return":
        return _take_back(context, request, asset)
    if replacement_id:
        warnings = swap(context, asset_id, replacement_id, request.reason).warnings
        outcome = f"{request.asset} goes to repair, and {_thing(context, replacement_id)} takes its place."
        return Done(outcome, replacement_id, warnings)
    return _book_repair(context, request, asset)


def _take_back(context: ToolContext, request: Request, asset: Asset) -> Done:
    tx = context.tx
    if checkouts.held_as(tx, asset.category) == "installed" and not checkouts.open_checkout(tx, asset.id):
        editing.update(tx, "assets", asset.id, {"custodian_id": None})
        warning = f"{asset.tag} is installed equipment, so it keeps its status, and now has no custodian."
        return Done(f"{request.asset} is no longer in the care of {request.person.name}.", None, [warning])
    _, warnings = open_loan(context, asset.id)
    checkouts.check_in(tx, asset.id, context.clock.now())
    return Done(f"{request.asset} is checked in.", None, warnings)


def _with_held_kit(context: ToolContext, request: Request, done: Done) -> Done:
    """A joiner may ask for what is being held for them anyway."""
    held = [plan for plan in plans.waiting_for(context.tx, request.person.id) if not plan["successor_id"]]
    if not held:
        return done
    kit = listing([f"{plan['item']} on {plan['planned_on']}" for plan in held], shown=MOST_LISTED)
    return replace(done, warnings=[*done.warnings, f"This is given today. {request.person.name} also gets {kit}."])


def _chosen(context: ToolContext, choice: str) -> int | Offer:
    """A tag or a serial means that asset. A name that many share means any free one, before it means one asset."""
    if not assets_scanned(context.tx, [choice])[choice]:
        try:
            return equipment_for(context, choice)
        except AssetPilotError as error:
            if error.code != "not_found":
                raise
            with suppress(AssetPilotError):
                return int(resolve(context.tx, ASSET, choice)["id"])
            raise
    return int(resolve(context.tx, ASSET, choice)["id"])


def _replacement(context: ToolContext, request: Request, broken_id: int, choice: str) -> int:
    chosen = _chosen(context, choice)
    if isinstance(chosen, int):
        return chosen
    if chosen.stock_id:
        raise invalid_fields([("asset", f"{chosen.name} is a stock item, which cannot take over a loan")])
    return free_asset(context, chosen, request.person.id, get_asset(context.tx, broken_id, context.clock).due_on)


def _equip(context: ToolContext, request: Request, choice: str | None, due_on: date | None) -> Done:
    offer = _chosen(context, choice) if choice else equipment_for(context, request.item or "")
    if isinstance(offer, int):
        return _lend(context, request, offer, due_on)
    if not offer.stock_id:
        return _lend(context, request, free_asset(context, offer, request.person.id, due_on), due_on)
    if due_on:
        raise invalid_fields([("due_on", f"{offer.name} is handed out from stock, and does not come back")])
    handout = {"stock_id": offer.stock_id, "person_id": request.person.id}
    _, warnings = record_input.create(write_context("handouts", context), [handout])
    return Done(f"{request.person.name} is given one {offer.name}.", None, warnings)


def _lend(context: ToolContext, request: Request, asset_id: int, due_on: date | None) -> Done:
    lend(context, asset_id, request.person.id, due_on)
    until = f" until {due_on}" if due_on else ""
    return Done(f"{_thing(context, asset_id)} is lent to {request.person.name}{until}.", asset_id)


def _give_seat(context: ToolContext, request: Request, licence: Offer) -> Done:
    name, seat = licence.name, {"licence_id": licence.licence_id, "person_id": request.person.id}
    if Lookup(context.tx, "licence_seats", context.clock, [clause(key, "eq", id) for key, id in seat.items()]).count():
        return Done(f"{request.person.name} had a seat of {name} already.")
    _, warnings = record_input.create(write_context("licence_seats", context), [seat])
    return Done(f"{request.person.name} has a seat of {name}.", None, warnings)


def _book_repair(context: ToolContext, request: Request, asset: Asset) -> Done:
    repairs = [clause("asset_id", "eq", asset.id), clause("kind", "eq", "repair"), clause("status", "in", OPEN_TASK)]
    if booked := Lookup(context.tx, "maintenance", context.clock, repairs).rows(as_named("due_on"), 1):
        return Done(f"A repair of {request.asset} was booked already, for {booked[0]['due_on']}.")
    maintenance.book(context.tx, [asset.id], "repair", context.clock.today(), None, {"notes": request.reason})
    return Done(f"A repair of {request.asset} is booked.")


def _thing(context: ToolContext, asset_id: int) -> Thing:
    return Thing(**dict(get_asset(context.tx, asset_id, context.clock)))
