"""From the words of a wish to one thing that is free. Between unlike things it does not guess."""

import re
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
_ADVICE = "Say which to give, as the asset."
_SEAT_WORDS = re.compile(r"^(?:licen[cs]e|seat) (?:of|for) | (?:licen[cs]e|seat)$")
_FREE = (clause("status", "eq", "available"), clause("parent", "empty"), clause("held_for", "empty"))


@dataclass(frozen=True)
class Offer:
    """Things that are alike: the free assets of a category or of a model, a stock item, or a licence's seats."""

    name: str
    free: int
    category: str | None = None
    model: str | None = None
    stock_id: int | None = None
    licence_id: int | None = None
    within: str | None = None
    """Tells it from another of the same name: a model's category, or a stock item's location."""

    @property
    def full_name(self) -> str:
        return f"{self.name} ({self.within})" if self.within else self.name


def equipment_for(context: ToolContext, item: str) -> Offer:
    """A category that has run out is not made up for by a look-alike."""
    offers = _offers(context)
    meant = _meant(offers, item, bare_name(item))
    free = [each for each in meant if each.free]
    if meant and not free:
        raise _refusal("not_available", f'No "{printable(item)}" is free.', item, offers)
    return _only(free, item, offers, "category, model or stock item")


def licence_for(context: ToolContext, item: str) -> Offer:
    licences = Lookup(context.tx, "licences", context.clock).rows(as_named("id", "name", "seats_free"))
    offers = [Offer(each["name"], max(each["seats_free"], 0), licence_id=each["id"]) for each in licences]
    return _only(_meant(offers, item, _SEAT_WORDS.sub("", bare_name(item))), item, offers, "licence")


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


def _meant(offers: Sequence[Offer], item: str, bare: str) -> list[Offer]:
    """A whole name wins over a part of one, and a category over a model."""
    named = [each for each in offers if _is_called(each, name_key(item))]
    named = named or [each for each in offers if _is_called(each, bare)]
    return [each for each in named if not each.model] or named or [each for each in offers if _has_part(each, bare)]


def _only(meant: Sequence[Offer], item: str, offers: Sequence[Offer], sought: str) -> Offer:
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise AssetPilotError("ambiguous", f'"{printable(item)}" could be {_listed(meant)}. {_ADVICE}')
    raise _refusal("not_found", f'"{printable(item)}" is no {sought}.', item, offers)


def _refusal(code: str, problem: str, item: str, offers: Sequence[Offer]) -> AssetPilotError:
    """Lists what is free and shares a word with the item, or else what is free at all."""
    free, words = [each for each in offers if each.free], set(bare_name(item).split())
    alike = [each for each in free if words & set(name_key(each.name).split())]
    if shown := alike or [each for each in free if not each.model]:
        problem += f" You could give {_listed(shown)}. {_ADVICE}"
    return AssetPilotError(code, f"Nothing was changed. {problem}")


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
    stock = assets.beside("stock").rows(as_named("id", "name", "location", "quantity", "held"))
    return [
        *(Offer(category, free, category) for category, free in categories.items()),
        *(Offer(model, free, category, model, within=category) for (category, model), free in models.items()),
        *map(_from_stock, stock),
    ]


def _from_stock(item: Row) -> Offer:
    return Offer(item["name"], max(item["quantity"] - item["held"], 0), stock_id=item["id"], within=item["location"])


def _is_called(offer: Offer, wanted: str) -> bool:
    return same_category(name_key(offer.name), wanted) or name_key(offer.full_name) == wanted


def _has_part(offer: Offer, wanted: str) -> bool:
    """A stock item's last word says what it is: a wireless mouse is a mouse, and a mouse pad is not."""
    name = f" {name_key(offer.name)} "
    if offer.stock_id:
        return name.endswith(f" {wanted} ")
    return bool(offer.model or offer.licence_id) and f" {wanted} " in name


def _listed(offers: Sequence[Offer]) -> str:
    most_first = sorted(offers, key=lambda each: (-each.free, each.full_name))
    return listing([f"{printable(each.full_name)} [{each.free:,} free]" for each in most_first], shown=MOST_LISTED)
