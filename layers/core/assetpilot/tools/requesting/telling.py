"""Tells each party of a step of a request, bar whoever took it, and keeps note of who could not be told."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assetpilot.domain.notices import Button
from assetpilot.domain.request_notices import IT, about
from assetpilot.domain.requests import Party, Request
from assetpilot.domain.wording import listing
from assetpilot.inventory.views import person_of
from assetpilot.store.notifying.notices import tell_it, tell_person
from assetpilot.tools.contract import ToolContext


@dataclass
class Telling:
    context: ToolContext
    request: Request
    event: str
    summary: str
    details: Sequence[str]
    told: list[str] = field(default_factory=list)
    not_told: list[str] = field(default_factory=list)

    def person(self, person: Party | None, buttons: Sequence[Button] = (), *, summary: str | None = None) -> None:
        """`summary` is for this reader, in place of the one that the others get."""
        if person and person.id != self.context.caller.person_id:
            notice = about(self.request, self.event, summary or self.summary, self.details, buttons)
            is_sent = tell_person(self.context.tx, person.id, notice, self.context.clock.now())
            (self.told if is_sent else self.not_told).append(person.name)

    def it(self, buttons: Sequence[Button] = (), *, has_to_act: bool = False) -> None:
        """IT's channels hear of every step. That none did is worth saying only if the next step is IT's."""
        notice = about(self.request, self.event, self.summary, self.details, buttons)
        if tell_it(self.context.tx, notice, self.context.clock.now()):
            self.told.append(IT)
        elif has_to_act and not self.context.caller.may_write:
            self.not_told.append(IT)

    def caveat(self) -> str:
        """Follows a summary, so it starts with a space."""
        if not self.not_told:
            return ""
        return f" No message could be sent to {listing(self.not_told)}, who will see it only in AssetPilot."


def name_of_caller(context: ToolContext) -> str:
    """As their colleagues know them, and not as their token or account is called."""
    person = person_of(context.tx, context.caller, context.clock)
    return person.name if person else context.caller.name
