"""Anthropic's list prices, in dollars per million tokens, which is also microdollars per token."""

import math
from typing import NamedTuple
from urllib.parse import urlsplit

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.runs import Usage
from assetpilot.settings import Settings, is_loopback

CACHE_WRITE_FACTOR = 1.25


class Price(NamedTuple):
    input: float
    output: float
    cache_read: float


# A longer name comes before any that it contains.
LIST_PRICES = {
    "claude-fable-5": Price(10, 50, 1),
    "claude-opus-5-5": Price(4, 20, 0.2),
    "claude-opus-5": Price(5, 25, 0.5),
    "claude-sonnet-5": Price(2, 10, 0.2),
    "claude-haiku-4-5": Price(1, 5, 0.1),
}
DEAREST = max(LIST_PRICES.values())


def list_price(model: str) -> Price | None:
    return next((price for name, price in LIST_PRICES.items() if name in model), None)


def price_of(model: str, settings: Settings) -> Price:
    """Raises for a model with no known price, since no cost cap could hold."""
    price = list_price(model)
    given_in, given_out = settings.agent_input_price_usd, settings.agent_output_price_usd
    on_this_machine = settings.agent_provider == "openai" and is_loopback(urlsplit(settings.openai_url).hostname or "")
    if price is None and not on_this_machine and None in (given_in, given_out):
        message = f"The price of {printable(model)} is not known. Set AGENT_INPUT_PRICE_USD and AGENT_OUTPUT_PRICE_USD."
        raise AssetPilotError("no_price", message)
    price = price or Price(0, 0, 0)
    if given_in is not None:
        price = price._replace(input=given_in, cache_read=given_in / 10)
    return price if given_out is None else price._replace(output=given_out)


def total_price(by_model: dict[str, Usage], settings: Settings) -> int:
    total = 0
    for model, usage in by_model.items():
        try:
            total += microdollars(usage, price_of(model, settings))
        except AssetPilotError:  # The provider answered with another model than the one that was asked for.
            total += microdollars(usage, DEAREST)
    return total


def microdollars(usage: Usage, price: Price) -> int:
    exact = (
        (usage.input_tokens + usage.cache_creation_input_tokens * CACHE_WRITE_FACTOR) * price.input
        + usage.cache_read_input_tokens * price.cache_read
        + usage.output_tokens * price.output
    )
    return math.ceil(round(exact, 6))
