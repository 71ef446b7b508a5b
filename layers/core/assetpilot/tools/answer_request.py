from typing import Annotated

from pydantic import BaseModel, Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import MAX_ID, WHOLE, Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import is_none
from assetpilot.domain.request_notices import fulfil_button
from assetpilot.domain.requests import Action, Party, Reason, Request, RequestStatus, require_answerable
from assetpilot.store.access.confinement import unconfined
from assetpilot.store.inventory import editing, requests
from assetpilot.store.inventory.bookings import lock_calendar
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.requesting.fulfilling import Done, fulfil
from assetpilot.tools.requesting.reading import no_such_request, read_request
from assetpilot.tools.requesting.telling import Telling, name_of_caller

_STATUS_AFTER = {"approve": "approved", "deny": "denied", "fulfil": "fulfilled", "withdraw": "withdrawn"}


class Answer(ToolInput):
    request: Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]
    action: Action
    reason: Reason | None = None
    asset: Text | None = Field(None, description="What to fulfil it with: a tag, category, model, stock or licence.")
    due_on: Day | None = None


class Answered(BaseModel):
    id: int
    summary: str
    status: RequestStatus
    outcome: str | None = Field(None, description="What fulfilling it did.", exclude_if=is_none)
    told: list[str] = Field(description="Those to whom a message is on its way.")
    not_told: list[str] = Field(description="Those whom no channel reaches.")
    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)


@tool(title="Answer a request", effect=Effect.DESTRUCTIVE, toolset="people", for_employees=True)
def answer_request(answer: Answer, context: ToolContext) -> Answered:
    """Approve, deny or withdraw a request by id, or fulfil it from what is free. find_records lists `requests`."""
    if answer.action != "fulfil" and (answer.asset or answer.due_on):
        raise invalid_fields([("asset" if answer.asset else "due_on", "It goes only with fulfil")])
    seen = read_request(context, answer.request)
    # A request has only what both its person and their manager may see, so it can be read again under the lock.
    with unconfined(context.tx):
        before, manager = _locked(context, seen, answer.action)
        require_answerable(before, answer.action, context.caller, manager)
        done = fulfil(context, before, answer.asset, answer.due_on) if answer.action == "fulfil" else None
        editing.update(context.tx, "requests", before.id, _changes(context, before, answer, done))
        after = read_request(context, before.id)
    telling = _announce(context, before, after, manager, _details(answer, done))
    next_step = " It waits for IT." if after.status == "approved" else ""
    return Answered(
        id=after.id,
        summary=telling.summary + (f" {done.outcome}" if done else next_step) + telling.caveat(),
        status=after.status,
        outcome=done.outcome if done else None,
        told=telling.told,
        not_told=telling.not_told,
        warnings=done.warnings if done else [],
    )


def _locked(context: ToolContext, seen: Request, action: Action) -> tuple[Request, Party | None]:
    """The request as it is now, and its person's manager. Locks are taken in the order of other writers."""
    tx, caller = context.tx, context.caller
    if action == "fulfil" and seen.type == "repair" and caller.may_write:
        lock_calendar(tx)
    editing.lock_linked(tx, BY_NAME["people"], [seen.person.id])
    editing.lock_rows(tx, "requests", [seen.id])
    manager = requests.present_approver(tx, seen.person.id, context.clock.local_now())
    if not (caller.may_write or caller.person_id == seen.person.id or (manager and caller.person_id == manager.id)):
        raise no_such_request(seen.id)
    return read_request(context, seen.id), manager


def _changes(context: ToolContext, request: Request, answer: Answer, done: Done | None) -> Row:
    caller, now, reason = context.caller, context.clock.now(), answer.reason
    name = name_of_caller(context)
    changes: Row = {"status": _STATUS_AFTER[answer.action]}
    is_decision = answer.action in ("approve", "deny")
    if is_decision or (done and request.awaits_approval):
        changes |= {"approver_id": caller.person_id, "answered_at": now, "answered_by": name}
    elif request.status == "open":
        changes["approver_id"] = None
    if answer.action != "approve":
        changes |= {"closed_at": now, "closed_by": name}
    if done:
        return changes | {"outcome": f"{done.outcome} {reason or ''}".strip(), "given_id": done.given_id}
    return changes | {"answer" if is_decision else "outcome": reason}


def _who_did_what(context: ToolContext, before: Request, after: Request, manager: Party | None) -> str:
    who = name_of_caller(context)
    verb: str = "withdrew" if after.status == "withdrawn" else after.status
    if before.awaits_approval and after.status != "withdrawn":
        if after.status == "fulfilled":
            verb = "approved and fulfilled"
        if manager and manager.id != context.caller.person_id:
            who += f", in place of {manager.name},"
    return f"{who} {verb}"


def _details(answer: Answer, done: Done | None) -> list[str]:
    details = [done.outcome] if done else []
    if answer.reason:
        details.append(f"Reason: {answer.reason}")
    return details


def _announce(
    context: ToolContext, before: Request, after: Request, manager: Party | None, details: list[str]
) -> Telling:
    step = _who_did_what(context, before, after, manager)
    telling = Telling(context, after, f"request.{after.status}", f"{step} {after.title}.", details)
    waiting = " It waits for IT." if after.status == "approved" else ""
    telling.person(after.person, summary=f"{step} {after.own_title}.{waiting}")
    if before.is_wish:
        telling.person(manager)
    if after.status == "approved":
        telling.it([fulfil_button(after)], has_to_act=True)
    else:
        telling.it()
    return telling
