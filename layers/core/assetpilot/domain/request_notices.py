"""The words and buttons of the messages about a request."""

from collections.abc import Sequence

from assetpilot.domain.notices import Button, Notice
from assetpilot.domain.requests import Action, Request

IT = "IT"


def about(
    request: Request, event: str, summary: str, details: Sequence[str] = (), buttons: Sequence[Button] = ()
) -> Notice:
    return Notice(event, summary, details, buttons, {"request": request.model_dump(mode="json")})


def asking(request: Request) -> str:
    return f"{request.person.name} {'asks for' if request.is_wish else 'reports'} {request.what}."


def particulars(request: Request) -> list[str]:
    details = [f"Reason: {request.reason}"] if request.reason else []
    if request.is_wish and request.asset:
        details.append(f"It is about {request.asset}.")
    return details


def next_step(request: Request) -> str:
    if request.awaits_approval:
        return f"It waits for {request.approver.name if request.approver else IT} to approve it."
    return f"It waits for {IT}."


def decision_buttons(request: Request) -> list[Button]:
    return [
        Button("Approve", "answer_request", _input(request, "approve"), "reason", "primary"),
        Button("Deny", "answer_request", _input(request, "deny"), "reason", "danger"),
    ]


def fulfil_button(request: Request) -> Button:
    """What is typed beside it says what to give, where something can be given."""
    typed_into = "reason" if request.type in ("lost", "return") else "asset"
    return Button("Fulfil", "answer_request", _input(request, "fulfil"), typed_into, "primary")


def _input(request: Request, action: Action) -> dict[str, object]:
    return {"request": request.id, "action": action}
