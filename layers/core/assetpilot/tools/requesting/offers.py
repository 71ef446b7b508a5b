"""From the words of a wish for equipment to one thing that is free. Between unlike things it does not guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from assetpilot.domain.categories import same_category
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.keys import name_key
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause
from assetpilot.domain.wording import listing
from assetpilot.inventory.finding import Lookup
from assetpilot.store.inventory.checkouts import first_free
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.requesting.reading import MOST_LISTED, bare_name

CANDIDATES = 500
_FREE = (clause("status", "eq", "available"), clause("parent", "empty"))


@dataclass(frozen=True)
class Offer:
    """Things that are alike: the free assets of a category or of a model, or one stock item."""

    name: str
    free: int
    category: str | None = None
    model: str | None = None
    stock_id: int | None = None
    place: str | None = None

    @property
    def full_name(self) -> str:
        return f"{self.name} ({self.place})" if self.place else self.name


def offer_for(context: ToolContext, item: str) -> Offer:
    """A whole name wins over a part of one, and a category that has run out is not made up for by a look-alike."""
    offers, wanted = _offers(context), bare_name(item)
    named = [each for each in offers if _is_called(each, wanted) or _is_called(each, name_key(item))]
    named = [each for each in named if not each.model] or named
    meant = named or [each for each in offers if _is_partly_called(each, wanted)]
    free = [each for each in meant if each.free]
    if len(free) == 1:
        return free[0]
    advice = "Name one as the item, or give an asset's tag."
    if free:
        raise AssetPilotError("ambiguous", f'"{printable(item)}" could be {_listed(free)}. {advice}')
    problem = (
        f'No "{printable(item)}" is free.' if meant else f'"{printable(item)}" is no category, model or stock item.'
    )
    others = [each for each in offers if each.free]
    alike = [each for each in others if set(wanted.split()) & set(name_key(each.name).split())]
    if shown := alike or [each for each in others if not each.model]:
        problem += f" There are {_listed(shown)}. {advice}"
    raise AssetPilotError("not_available" if meant else "not_found", f"Nothing was changed. {problem}")


def free_asset(context: ToolContext, offer: Offer, person_id: int, due_on: date | None) -> int:
    """The newest that nobody else has reserved."""
    sort = [clause("category", "eq", offer.category) if offer.category else clause("category", "empty")]
    if offer.model:
        sort.append(clause("model", "eq", offer.model))
    free = Lookup(context.tx, "assets", context.clock, [*sort, *_FREE])
    ids = [row["id"] for row in free.rows(as_named("id"), CANDIDATES, sort=["-purchased_on", "id"])]
    if chosen := first_free(context.tx, ids, person_id, context.clock.today(), due_on):
        return chosen
    message = f'Nothing was changed. Every free "{printable(offer.name)}" is reserved, or is being lent just now.'
    raise AssetPilotError("not_available", message)


def _offers(context: ToolContext) -> list[Offer]:
    assets = Lookup(context.tx, "assets", context.clock)
    categories: dict[str, int] = {}
    models: dict[tuple[str | None, str], int] = {}
    for group in assets.tally({"category": "category", "model": "model", "is_free": _FREE}):
        free, category = group["records"] if group["is_free"] else 0, group["category"]
        if category:
            category = next((each for each in categories if same_category(each, category)), category)
            categories[category] = categories.get(category, 0) + free
        if group["model"]:
            models[category, group["model"]] = models.get((category, group["model"]), 0) + free
    stock = assets.beside("stock").rows(as_named("id", "name", "location", "quantity"))
    return [
        *(Offer(category, free, category) for category, free in categories.items()),
        *(Offer(model, free, category, model, place=category) for (category, model), free in models.items()),
        *map(_from_stock, stock),
    ]


def _from_stock(item: Row) -> Offer:
    return Offer(item["name"], item["quantity"], stock_id=item["id"], place=item["location"])


def _is_called(offer: Offer, wanted: str) -> bool:
    return same_category(name_key(offer.name), wanted) or name_key(offer.full_name) == wanted


def _is_partly_called(offer: Offer, wanted: str) -> bool:
    """A stock item's last word says what it is: a wireless mouse is a mouse, and a mouse pad is not."""
    name = f" {name_key(offer.name)} "
    if offer.stock_id:
        return name.endswith(f" {wanted} ")
    return offer.model is not None and f" {wanted} " in name


def _listed(offers: Sequence[Offer]) -> str:
    most_first = sorted(offers, key=lambda each: (-each.free, each.full_name))
    return listing([f"{each.free:,} of {printable(each.full_name)}" for each in most_first], shown=MOST_LISTED)
