from datetime import date

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import AssetSummary
from assetpilot.domain.where import Clause
from assetpilot.inventory import record_input
from assetpilot.inventory.finding import Search
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory.checkouts import first_free
from assetpilot.store.inventory.references import resolve_ids
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import write_context
from assetpilot.tools.inputs.loans import Term, borrower, lend

MOST = 25
CANDIDATES = 500


class Kit(Term):
    person: Text
    assets: list[Text] = Field([], max_length=MOST, description="Tags.")
    any_of: list[Text] = Field(
        [], max_length=MOST, description="Categories or models. The newest free one of each is chosen."
    )
    location: Text | None = Field(None, description="Where to choose them from.")
    licences: list[Text] = Field([], max_length=MOST)
    stock: list[Text] = Field([], max_length=MOST, description="One of each.")


class Equipped(BaseModel):
    assets: list[AssetSummary]
    seats: int
    handouts: int
    warnings: list[str]


@tool(title="Equip a person", effect=Effect.DESTRUCTIVE, toolset="people")
def equip_person(request: Kit, context: ToolContext) -> Equipped:
    """Give someone a whole kit, such as a starter's: assets, licence seats and stock, all or none. Assets need due_on
    or permanent.
    """
    tx = context.tx
    if not (request.assets or request.any_of or request.licences or request.stock):
        raise invalid_fields([("assets", "Give something: assets, any_of, licences or stock")])
    due_on = request.due(context) if request.assets or request.any_of else None
    person_id, warnings = borrower(context, request.person), []
    lent = list(dict.fromkeys(resolve_ids(tx, BY_NAME["assets"], request.assets)))
    for asset_id in sorted(lent):
        lend(context, asset_id, person_id, due_on)
    for wanted in request.any_of:
        lent.append(_choose(context, wanted, request.location, person_id, due_on))
        lend(context, lent[-1], person_id, due_on)
    for kind, link, names in (("licence_seats", "licence", request.licences), ("handouts", "stock", request.stock)):
        if names:
            records = [{link: name, "person_id": person_id} for name in names]
            warnings += record_input.create(write_context(kind, context), records)[1]
    assets = [get_asset(tx, each, context.clock) for each in lent]
    return Equipped(assets=assets, seats=len(request.licences), handouts=len(request.stock), warnings=warnings)


def _choose(context: ToolContext, wanted: str, location: str | None, person_id: int, due_on: date | None) -> int:
    """A category wins over a model, or "laptop" could be a laptop stand."""
    place = [{"field": "location", "value": location}] if location else []
    for sort in ({"field": "category", "value": wanted}, {"field": "model", "op": "contains", "value": wanted}):
        if not _search(context, [sort]).total:
            continue
        free = _search(
            context, [sort, *place, {"field": "status", "value": "available"}, {"field": "parent", "op": "empty"}]
        )
        ids = [row["id"] for row in free.rows(["id"], CANDIDATES, sort=["-purchased_on"])]
        if chosen := first_free(context.tx, ids, person_id, context.clock.today(), due_on):
            return chosen
        where = " there" if place else ""
        raise AssetPilotError("not_available", f'Nothing was changed: no "{printable(wanted)}" is free{where}.')
    notes = _search(context, [{"field": "category", "value": wanted}]).notes()
    raise AssetPilotError("not_found", " ".join([f'"{printable(wanted)}" is no category or model.', *notes[1:2]]))


def _search(context: ToolContext, conditions: list[dict[str, str]]) -> Search:
    return Search(
        context.tx, BY_NAME["assets"], context.clock, Question(where=tuple(map(Clause.model_validate, conditions)))
    )
