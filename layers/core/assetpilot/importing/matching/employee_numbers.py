"""An employee number is a key only if its file gives it to one person."""

from collections.abc import Sequence

from assetpilot.domain.identity.people import Mention, are_two_people
from assetpilot.domain.keys import fold
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet

# A row is compared with only so many others, which keeps a file linear however it is written.
MAX_COMPARED = 20


class SharedNumbers:
    """It lasts from one batch of a file to the next."""

    def __init__(self) -> None:
        self._given_to: dict[str, list[Mention]] = {}
        self._shared: set[str] = set()

    def removed_from(self, sheet: Sheet, field: str, mentions: Sequence[Mention]) -> Sequence[Mention]:
        if not sheet.title(field):
            return mentions
        for index, mention in enumerate(mentions):
            if mention.employee_number and (other := self._first_clash(mention)):
                both = f"{quote(_plainly(other))} and {quote(_plainly(mention))}"
                sheet.warn(index, field, f"{quote(mention.employee_number)} is given to {both}, so it matches nobody.")
        if not self._shared:
            return mentions
        return [
            each._replace(employee_number=None) if fold(each.employee_number) in self._shared else each
            for each in mentions
        ]

    def _first_clash(self, mention: Mention) -> Mention | None:
        number = fold(mention.employee_number)
        earlier = self._given_to.setdefault(number, [])
        if number in self._shared or mention in earlier:
            return None
        for other in earlier:
            if are_two_people(mention, other):
                self._shared.add(number)
                return other
        if len(earlier) < MAX_COMPARED:
            earlier.append(mention)
        return None


def _plainly(mention: Mention) -> str:
    return mention.email or mention.username or mention.label
