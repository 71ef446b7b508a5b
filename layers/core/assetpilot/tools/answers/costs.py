"""A total of purchase costs, which never adds one currency to another."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field

from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.records import is_none


class Costs(BaseModel):
    purchase_cost: float | None = Field(description="Null if the costs are in several currencies.")
    sum_by_currency: dict[str, dict[str, float]] | None = Field(
        None, description="Under purchase_cost, each currency's total, if a currency is known.", exclude_if=is_none
    )


def costs(by_currency: Mapping[str, Decimal]) -> dict[str, Any]:
    """The fields of `Costs`."""
    total = sum(by_currency.values()) if len(by_currency) <= 1 else None
    is_named = bool(by_currency.keys() - {UNSPECIFIED})
    return {"purchase_cost": total, "sum_by_currency": {"purchase_cost": by_currency} if is_named else None}
