"""Choosing a free asset: of a category or a model, or like one that a colleague has."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.where import Clause, field_key
from assetpilot.inventory.finding import Search
from assetpilot.store.inventory import plans
from assetpilot.store.inventory.checkouts import first_free
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import ToolContext

CANDIDATES = 500
Condition = dict[str, str]


@dataclass(frozen=True)
class Chooser:
    context: ToolContext
    person_id: int
    due_on: date | None
    location: str | None

    def any_of(self, wanted: str) -> int:
        """A category wins over a model, or "laptop" could be a laptop stand."""
        for sort in ({"field": "category", "value": wanted}, {"field": "model", "op": "contains", "value": wanted}):
            if self._search([sort]).total:
                return self._free([sort]) or self._refuse(wanted)
        notes = self._search([{"field": "category", "value": wanted}]).notes()
        raise AssetPilotError("not_found", " ".join([f'"{printable(wanted)}" is no category or model.', *notes[1:2]]))

    def like(self, device: Row) -> tuple[int, bool]:
        """One of the same model, or else of the same category. Also says whether the model differs."""
        category, model = (
            [{"field": name, "value": device[name]}] if device[name] else [] for name in ("category", "model")
        )
        if same := self._free([*category, *model]):
            return same, False
        return (self._free(category) if category else None) or self._refuse(_sort_of(device)), True

    def _free(self, conditions: list[Condition]) -> int | None:
        place = [{"field": "location", "value": self.location}] if self.location else []
        free = self._search(
            [*conditions, *place, {"field": "status", "value": "available"}, {"field": "parent", "op": "empty"}]
        )
        ids = [row["id"] for row in free.rows(["id"], CANDIDATES, sort=["-purchased_on"])]
        return first_free(self.context.tx, ids, self.person_id, self.context.clock.today(), self.due_on)

    def _refuse(self, wanted: str) -> int:
        where = " there" if self.location else ""
        raise AssetPilotError("not_available", f'Nothing was changed: no "{printable(wanted)}" is free{where}.')

    def _search(self, conditions: list[Condition]) -> Search:
        question = Question(where=tuple(map(Clause.model_validate, conditions)))
        return Search(self.context.tx, BY_NAME["assets"], self.context.clock, question)


def devices_lacking(tx: Transaction, person_id: int, colleague_id: int) -> list[Row]:
    """The colleague's devices for which the person has none of the same sort yet."""
    own = Counter(field_key(_sort_of(device)) for device in plans.devices_of(tx, person_id))
    lacking = []
    for device in plans.devices_of(tx, colleague_id):
        sort = field_key(_sort_of(device))
        if sort and own[sort]:
            own[sort] -= 1
        else:
            lacking.append(device)
    return lacking


def _sort_of(device: Row) -> str:
    return device["category"] or device["model"] or ""
