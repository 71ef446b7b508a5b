from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.fields import MAX_ID, WHOLE, LongText, Text
from assetpilot.domain.holding_notices import named
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.wording import listing
from assetpilot.inventory.confirming import Holding
from assetpilot.store.access.confinement import unconfined
from assetpilot.store.inventory import confirmations
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.editing import lock_linked
from assetpilot.store.inventory.references import ASSET, resolve
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.requesting.reading import held_asset

MAX_AT_ONCE = 100


class HolderAnswer(ToolInput):
    asset: Text | None = None
    answer: Literal["accept", "have", "dispute"]
    notes: LongText | None = None
    terms_version: Text | None = Field(None, description="To accept: of the terms that the user has read.")
    confirmations: list[Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]] = Field(
        [], max_length=MAX_AT_ONCE, description="In place of asset: ids from to_confirm."
    )


class Answered(BaseModel):
    summary: str
    assets: list[str] = Field(description="The tags of those that the answer now stands for.")


@tool(title="Confirm a holding", effect=Effect.DESTRUCTIVE, toolset="people", for_employees=True)
def confirm_holding(request: HolderAnswer, context: ToolContext) -> Answered:
    """The user's own word on an asset that they hold: they `accept` its loan, still `have` it, or `dispute` the record.
    Nobody can answer for another.
    """
    tx, notes = context.tx, (request.notes or "").strip() or None
    person_id = context.caller.require_person("answer for an asset. Only its holder can")
    if bool(request.asset) == bool(request.confirmations):
        raise invalid_fields([("asset", "Give either an asset, or confirmations")])
    if request.asset is None:
        return _answer_as_asked(request, notes, context, person_id)
    asset_id = _own_asset(context, person_id, request.asset)
    with unconfined(tx):
        _lock(tx, person_id, [asset_id])
        # All that is read here is about an asset which, under the lock, is this person's.
        if asset := confirmations.holding(tx, person_id, asset_id):
            holding = Holding(tx, context.clock, person_id, asset)
            if request.answer == "accept":
                summary = holding.accept(request.terms_version, notes)
            elif request.answer == "dispute":
                summary = holding.dispute(notes)
            else:
                holding.confirm(notes)
                summary = f"You have confirmed that you have {holding.name}."
            return Answered(summary=summary, assets=[asset["tag"]])
    raise _not_theirs(tx, person_id, request.asset)


def _answer_as_asked(request: HolderAnswer, notes: str | None, context: ToolContext, person_id: int) -> Answered:
    """For a message's button, which may be pressed long after it was sent."""
    tx, ids = context.tx, sorted(set(request.confirmations))
    if request.answer == "accept":
        raise invalid_fields([("confirmations", "They go with have and dispute. Accept one asset at a time")])
    if len(asked := confirmations.asked_of(tx, person_id, ids)) < len(ids):
        raise AssetPilotError("not_found", "Nothing was recorded: you are not being asked about all of these.")
    answered: dict[str, str] = {}
    disputed, moved_on, summaries = [], [], []
    with unconfined(tx):
        _lock(tx, person_id, [each["asset_id"] for each in asked])
        asked = confirmations.asked_of(tx, person_id, ids)
        if not all(each["is_open"] for each in asked):
            raise AssetPilotError("conflict", "Nothing was recorded: IT has closed this round of questions.")
        for each in {each["asset_id"]: each for each in asked}.values():
            if (asset := confirmations.holding(tx, person_id, each["asset_id"])) is None:
                moved_on.append(named(each))
                continue
            holding = Holding(tx, context.clock, person_id, asset)
            if request.answer == "dispute":
                summaries.append(holding.dispute(notes))
            elif holding.is_disputed and len(ids) > 1:  # "All of these" may mean all the others.
                disputed.append(holding.name)
                continue
            else:
                holding.confirm(notes)
            answered[asset["tag"]] = holding.name
    if answered and request.answer == "have":
        summaries.append(f"You have confirmed that you have {listing(list(answered.values()))}.")
    if disputed:
        summaries.append(f"Your dispute of {listing(disputed)} stands.")
    if moved_on:
        summaries.append(f"No longer recorded as yours, and so left unanswered: {listing(moved_on)}.")
    return Answered(summary=" ".join(summaries), assets=list(answered))


def _own_asset(context: ToolContext, person_id: int, reference: str) -> int:
    """In their own words, such as "my laptop", or else by any reference to an asset, such as a former tag."""
    try:
        return held_asset(context, person_id, reference).id
    except AssetPilotError as error:
        if error.code != "not_found":
            raise
    with suppress(AssetPilotError):
        return int(resolve(context.tx, ASSET, reference)["id"])
    raise _not_theirs(context.tx, person_id, reference)


def _lock(tx: Transaction, person_id: int, asset_ids: list[int]) -> None:
    lock_linked(tx, BY_NAME["people"], [person_id])
    lock_assets(tx, asset_ids)
    confirmations.hold_rounds_open(tx, person_id)


def _not_theirs(tx: Transaction, person_id: int, reference: str) -> AssetPilotError:
    """The same for another's asset as for one that does not exist."""
    held = [named(each) for each in confirmations.held_by(tx, person_id)]
    theirs = f"You hold {listing(held, shown=10)}." if held else "You hold no asset on record."
    message = f'Only its holder can answer for an asset, and "{printable(reference)}" is not recorded as with you.'
    return AssetPilotError("not_found", f"{message} {theirs}")
