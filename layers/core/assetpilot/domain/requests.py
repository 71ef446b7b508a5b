"""A request as its tools see it, and who may give it which answer."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, StringConstraints

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text, storable
from assetpilot.domain.kinds.requests import PENDING, WISHES

RequestType = Literal["equipment", "licence", "repair", "lost", "return"]
RequestStatus = Literal["open", "approved", "denied", "fulfilled", "withdrawn"]
Action = Literal["approve", "deny", "fulfil", "withdraw"]
MAX_REASON = 1000
Item = Annotated[Text, StringConstraints(max_length=200)]
Reason = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_REASON), AfterValidator(storable)
]

_REPORTS = {"repair": "that {} needs repair", "lost": "that {} is lost", "return": "the return of {}"}


class Party(BaseModel):
    id: int
    name: str


class Thing(BaseModel):
    id: int
    tag: str
    name: str

    def __str__(self) -> str:
        return self.tag if self.name == self.tag else f"{self.name} ({self.tag})"


class Request(BaseModel):
    """It has nothing that the person or their manager may not see."""

    id: int
    person: Party
    type: RequestType
    item: str | None
    asset: Thing | None
    reason: str | None
    status: RequestStatus
    approver: Party | None
    requested_by: str | None
    answered_by: str | None
    closed_by: str | None

    @property
    def is_wish(self) -> bool:
        return self.type in WISHES

    @property
    def awaits_approval(self) -> bool:
        return self.is_wish and self.status == "open"

    @property
    def what(self) -> str:
        """Follows "asks for" or "reports". The item is quoted, since it is a user's own text."""
        if not self.is_wish:
            return _REPORTS[self.type].format(self.asset)
        return f'a licence of "{self.item}"' if self.type == "licence" else f'"{self.item}"'

    @property
    def title(self) -> str:
        """As in: request 7 of Ann for "a laptop"."""
        if self.is_wish:
            return f"request {self.id} of {self.person.name} for {self.what}"
        return f"request {self.id}, in which {self.person.name} reports {self.what}"

    @property
    def own_title(self) -> str:
        """As its person is told of it."""
        if self.is_wish:
            return f"your request {self.id} for {self.what}"
        return f"your request {self.id}, in which you report {self.what}"


def require_answerable(request: Request, action: Action, caller: Caller, manager: Party | None) -> None:
    """`manager` answers the person's wishes now. The caller is the person, their manager, or IT."""
    is_own = caller.person_id == request.person.id
    if action == "fulfil" and not caller.may_write:
        raise AssetPilotError("forbidden", "Only IT can fulfil a request.")
    if action == "withdraw" and not (is_own or caller.may_write):
        raise AssetPilotError("forbidden", f"Only {request.person.name} or IT can withdraw this request.")
    if request.status not in PENDING or (request.status == "approved" and action in ("approve", "deny")):
        raise _already_answered(request)
    if action == "fulfil" and request.awaits_approval and manager:
        message = f"Request {request.id} has not been approved. It waits for {manager.name}."
        advice = "" if is_own else " IT may approve it in their place."
        raise AssetPilotError("conflict", message + advice, status=request.status)
    if is_own and (action in ("approve", "deny") or (action == "fulfil" and request.awaits_approval)):
        who = manager.name if manager and request.is_wish else "somebody else in IT"
        raise AssetPilotError("forbidden", f"Nobody answers their own request. It waits for {who}.")
    if action == "approve" and not request.is_wish:
        message = f"Request {request.id} needs no approval. It waits for IT to fulfil it."
        raise AssetPilotError("conflict", message, status=request.status)
    if action == "deny" and not (request.is_wish or caller.may_write):
        raise AssetPilotError("forbidden", "Only IT can deny a fault, a loss or a return.")


def _already_answered(request: Request) -> AssetPilotError:
    who = request.answered_by if request.status == "approved" else request.closed_by
    message = f"Request {request.id} has already been {request.status}{f' by {who}' if who else ''}."
    return AssetPilotError("conflict", f"{message} Nothing was changed.", status=request.status)
