from contextlib import suppress
from datetime import timedelta

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.requests import PENDING, WISHES
from assetpilot.domain.request_notices import asking, decision_buttons, fulfil_button, next_step, particulars
from assetpilot.domain.requests import MAX_REASON, Item, Reason, Request, RequestStatus, RequestType
from assetpilot.domain.where import clause
from assetpilot.store.access.confinement import unconfined
from assetpilot.store.inventory import editing, requests
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.requesting.reading import bare_name, held_asset, read_request, requests_where
from assetpilot.tools.requesting.telling import Telling, name_of_caller

MOST_PENDING, MOST_IN_A_DAY = 20, 40


class NewRequest(ToolInput):
    type: RequestType
    item: Item | None = Field(None, description="The equipment or licence wanted.")
    asset: Text | None = Field(None, description="One that they hold: a tag, or such as laptop.")
    reason: Reason | None = None
    person: Text | None = Field(None, description="If IT files it for someone.")


class Filed(BaseModel):
    id: int
    summary: str
    status: RequestStatus
    is_new: bool = Field(description="False if the same request was waiting already.")
    told: list[str] = Field([], description="Those to whom a message is on its way.")
    not_told: list[str] = Field([], description="Those whom no channel reaches.")


@tool(title="Make a request", effect=Effect.WRITE, toolset="people", for_employees=True)
def create_request(new: NewRequest, context: ToolContext) -> Filed:
    """Ask IT for equipment or a licence, or report a fault, a loss or a return. Pass on the summary."""
    tx, caller = context.tx, context.caller
    person_id, is_wish = _person_meant(new, context), new.type in WISHES
    if is_wish and not new.item:
        raise invalid_fields([("item", "Say what is wanted")])
    asset = held_asset(context, person_id, new.asset or new.item) if new.asset or not is_wish else None
    with unconfined(tx):
        editing.lock_linked(tx, BY_NAME["people"], [person_id])
        requests.lock_requests_of(tx, person_id)
    pending = requests_where(context, clause("person_id", "eq", person_id), clause("status", "in", PENDING))
    for same in (each for each in pending if each.type == new.type and each.asset == asset):
        if not is_wish or bare_name(same.item or "") == bare_name(new.item or ""):
            return _repeat(context, same, new.reason)
    if not caller.may_write:
        _require_room(context, person_id, len(pending))
    with unconfined(tx):
        approver = requests.present_approver(tx, person_id, context.clock.local_now()) if is_wish else None
        values = {
            "person_id": person_id,
            "type": new.type,
            "item": " ".join(new.item.split()) if new.item and is_wish else None,
            "asset_id": asset and asset.id,
            "reason": new.reason,
            "approver_id": approver and approver.id,
            "requested_at": context.clock.now(),
            "requested_by": name_of_caller(context),
        }
        request_id = editing.insert(tx, "requests", values)
    request = read_request(context, request_id)
    telling = _announce(context, request)
    summary = f"Filed {request.title}. {next_step(request)}{telling.caveat()}"
    return Filed(
        id=request.id, summary=summary, status="open", is_new=True, told=telling.told, not_told=telling.not_told
    )


def _person_meant(new: NewRequest, context: ToolContext) -> int:
    caller = context.caller
    if not new.person:
        if caller.person_id is None:
            raise invalid_fields([("person", "Say whom it is for, since you are not tied to a person")])
        return caller.person_id
    if caller.may_write:
        return int(resolve(context.tx, PERSON, new.person)["id"])
    with suppress(AssetPilotError):  # An employee's search finds no stranger, and must not say that none exists.
        if resolve(context.tx, PERSON, new.person)["id"] == caller.person_id:
            return caller.require_person("make a request")
    raise AssetPilotError("forbidden", "Only IT can file a request for somebody else. For your own, leave person out.")


def _require_room(context: ToolContext, person_id: int, pending: int) -> None:
    if pending >= MOST_PENDING:
        message = f"You have {pending} requests waiting, and {MOST_PENDING} is the most. Withdraw one, or ask IT."
        raise AssetPilotError("conflict", message)
    if requests.filed_since(context.tx, person_id, context.clock.now() - timedelta(days=1)) >= MOST_IN_A_DAY:
        raise AssetPilotError("conflict", f"You can make {MOST_IN_A_DAY} requests in 24 hours. Try later, or ask IT.")


def _repeat(context: ToolContext, same: Request, reason: str | None) -> Filed:
    """New words are added to a report. A wish keeps the reason on which it is decided."""
    summary = f"Nothing new was filed, since this is {same.status} already, as {same.title}."
    filed = Filed(id=same.id, summary=f"{summary} {next_step(same)}", status=same.status, is_new=False)
    if not reason or reason in (same.reason or ""):
        return filed
    whole = f"{same.reason}\n{reason}" if same.reason else reason
    if same.is_wish or len(whole) > MAX_REASON:
        filed.summary += " The new reason was not kept. To give it, withdraw that request and make another."
        return filed
    with unconfined(context.tx):
        editing.lock_rows(context.tx, "requests", [same.id])
        if read_request(context, same.id).status != same.status:
            raise AssetPilotError("conflict", f"Request {same.id} was closed just now. Nothing was added to it.")
        editing.update(context.tx, "requests", same.id, {"reason": whole})
    request = read_request(context, same.id)
    telling = Telling(context, request, "request.amended", f"{name_of_caller(context)} adds to {same.title}.", [reason])
    telling.it(has_to_act=True)
    summary = f"Added to {same.title}. {next_step(same)}{telling.caveat()}"
    return filed.model_copy(update={"summary": summary, "told": telling.told, "not_told": telling.not_told})


def _announce(context: ToolContext, request: Request) -> Telling:
    details = particulars(request)
    if context.caller.person_id != request.person.id:
        details.append(f"It was filed by {request.requested_by}.")
    details.append(f"This is request {request.id}. {next_step(request)}")
    telling = Telling(context, request, "request.opened", asking(request), details)
    telling.person(request.person, summary=f"IT has filed {request.own_title}.")
    if request.approver:
        telling.person(request.approver, decision_buttons(request))
        telling.it()
    else:
        telling.it(decision_buttons(request) if request.is_wish else [fulfil_button(request)], has_to_act=True)
    return telling
