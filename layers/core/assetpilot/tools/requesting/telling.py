"""Tells each party of a step of a request, bar whoever took it, and keeps note of who could not be told."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assetpilot.domain.notices import Button, Notice
from assetpilot.domain.requests import Action, Party, Request
from assetpilot.domain.wording import listing
from assetpilot.store.notifying.notices import tell_it, tell_person
from assetpilot.tools.contract import ToolContext

IT = "IT"


@dataclass
class Telling:
    context: ToolContext
    request: Request
    event: str
    summary: str
    details: Sequence[str]
    told: list[str] = field(default_factory=list)
    not_told: list[str] = field(default_factory=list)

    def person(self, person: Party | None, buttons: Sequence[Button] = ()) -> None:
        if person and person.id != self.context.caller.person_id:
            is_sent = tell_person(self.context.tx, person.id, self._notice(buttons), self.context.clock.now())
            (self.told if is_sent else self.not_told).append(person.name)

    def it(self, buttons: Sequence[Button] = (), *, has_to_act: bool = False) -> None:
        """IT's channels hear of every step. That none did is worth saying only if the next step is IT's."""
        if tell_it(self.context.tx, self._notice(buttons), self.context.clock.now()):
            self.told.append(IT)
        elif has_to_act and not self.context.caller.may_write:
            self.not_told.append(IT)

    def caveat(self) -> str:
        """Follows a summary, so it starts with a space."""
        if not self.not_told:
            return ""
        return f" No message could be sent to {listing(self.not_told)}, who will see it only in AssetPilot."

    def _notice(self, buttons: Sequence[Button]) -> Notice:
        facts = {"request": self.request.model_dump(mode="json")}
        return Notice(self.event, self.summary, self.details, buttons, facts)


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
