"""Anthropic's list prices, in dollars per million tokens, which is also microdollars per token."""

import math
from typing import NamedTuple

from assetpilot.domain.runs import Usage
from assetpilot.settings import Settings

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


def price_of(model: str, settings: Settings) -> Price:
    """An unknown model counts as the dearest known one, so that the cost caps still hold."""
    listed = next((price for name, price in LIST_PRICES.items() if name in model), max(LIST_PRICES.values()))
    if settings.agent_input_price_usd is not None:
        listed = listed._replace(input=settings.agent_input_price_usd, cache_read=settings.agent_input_price_usd / 10)
    if settings.agent_output_price_usd is not None:
        listed = listed._replace(output=settings.agent_output_price_usd)
    return listed


def microdollars(usage: Usage, price: Price) -> int:
    exact = (
        (usage.input_tokens + usage.cache_creation_input_tokens * CACHE_WRITE_FACTOR) * price.input
        + usage.cache_read_input_tokens * price.cache_read
        + usage.output_tokens * price.output
    )
    return math.ceil(round(exact, 6))
