"""The inputs and the checks that the tools which lend assets share."""

from datetime import date, timedelta

from pydantic import Field

from assetpilot.domain import holding_notices
from assetpilot.domain.custody import not_known
from assetpilot.domain.due_dates import require_between
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Day, LongText, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import GONE, Asset, Checkout
from assetpilot.domain.sentences import advice, choice
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import checkouts, confirmations
from assetpilot.store.inventory.assets import lock_assets
from assetpilot.store.inventory.editing import lock_linked
from assetpilot.store.inventory.references import ASSET, PERSON, resolve
from assetpilot.store.notifying.notices import tell_person
from assetpilot.tools.contract import ToolContext, ToolInput
from assetpilot.tools.inputs.one_asset import OneAsset

LONGEST_LOAN = timedelta(days=180)


class Term(ToolInput):
    due_on: Day | None = Field(None, description="0 to 180 days from today.")
    permanent: bool = Field(False, description="Theirs to keep, with no due_on.")

    def due(self, context: ToolContext, begins_on: date | None = None) -> date | None:
        if self.permanent == bool(self.due_on):
            raise invalid_fields([("due_on", "Give either a due date, or permanent: true")])
        if self.due_on:
            first_day = begins_on or context.clock.today()
            # Kit that is held for a later day is for longer than that day.
            earliest = first_day + timedelta(days=1) if begins_on else first_day
            require_between(self.due_on, earliest, first_day + LONGEST_LOAN)
        return self.due_on


class OpenLoan(OneAsset):
    holder: Text | None = Field(None, description="Who should have it. Else nothing is changed.")
    notes: LongText | None = None

    def locked(self, context: ToolContext) -> tuple[int, Checkout, list[str]]:
        """The asset's id, its open checkout, to which the notes have been added, and any warnings."""
        tx = context.tx
        asset_id = resolve(tx, ASSET, self.asset)["id"]
        loan, warnings = open_loan(context, asset_id)
        person = loan.person
        if (
            self.holder not in (None, person.name, person.email)
            and resolve(tx, PERSON, self.holder or "")["id"] != person.id
        ):
            message = f"Nothing was changed: it is checked out to {person.name}, and not to {self.holder}."
            raise AssetPilotError("conflict", message, holder=person)
        if self.notes:
            checkouts.add_note(tx, loan.id, self.notes)
        return asset_id, loan, warnings


def open_loan(context: ToolContext, asset_id: int) -> tuple[Checkout, list[str]]:
    """Locks the asset. One that may be a personal device counts as lent to its custodian, with a warning."""
    tx = context.tx
    lock_assets(tx, [asset_id])
    if loan := checkouts.open_checkout(tx, asset_id):
        return loan, []
    asset = get_asset(tx, asset_id, context.clock)
    if not asset.custodian or asset.status in GONE or checkouts.held_as(tx, asset.category) == "installed":
        raise _not_out(asset)
    loan = checkouts.imply_loan(tx, asset_id, context.clock.now())
    return loan, [f"It was taken to be on loan to {loan.person.name}. " + not_known([asset.tag])]


def borrower(context: ToolContext, reference: str) -> int:
    person_id: int = resolve(context.tx, PERSON, reference)["id"]
    lock_linked(context.tx, BY_NAME["people"], [person_id])
    return person_id


def lend(
    context: ToolContext, asset_id: int, person_id: int, due_on: date | None, notes: str | None = None
) -> Checkout:
    lock_assets(context.tx, [asset_id])
    if checkout := checkouts.check_out(context.tx, asset_id, person_id, due_on, context.clock.now(), notes):
        _ask_to_accept(context, asset_id, checkout)
        return checkout
    raise _conflict(get_asset(context.tx, asset_id, context.clock))


def _ask_to_accept(context: ToolContext, asset_id: int, checkout: Checkout) -> None:
    if asset := confirmations.holding(context.tx, checkout.person.id, asset_id):
        notice = holding_notices.given(asset, checkout.due_on, asset["terms"], asset["terms_version"])
        tell_person(context.tx, checkout.person.id, notice, context.clock.now())


def _not_out(asset: Asset) -> AssetPilotError:
    message = f"{asset.tag} is not checked out: its status is " + choice(asset.status) + "."
    if asset.custodian:
        message += f" {asset.custodian.name} is its custodian" + advice("change_custodian") + "."
    return AssetPilotError("not_checked_out", message, tag=asset.tag, status=asset.status)


def _conflict(asset: Asset) -> AssetPilotError:
    details = asset.model_dump(include={"tag", "name", "status", "category", "model"})
    if asset.status == "checked_out" and asset.custodian:
        due = f", due back on {asset.due_on}" if asset.due_on else ""
        message = f"{asset.tag} is already checked out to {asset.custodian.name}{due}."
        return AssetPilotError("already_checked_out", message, **details, holder=asset.custodian, due_on=asset.due_on)
    message = f"{asset.tag} has the status " + choice(asset.status) + ". Only an available asset can be checked out."
    return AssetPilotError("not_available", message, **details)
