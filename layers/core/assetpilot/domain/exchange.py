"""From stored exchange rates to the factor between two currencies."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple


class Rate(NamedTuple):
    currency: str
    in_currency: str | None
    """None is the installation's currency, while no setting says which that is."""
    rate: Decimal
    starts_on: date

    def __str__(self) -> str:
        unit = self.in_currency or "of the installation's currency"
        return f"1 {self.currency} = {self.rate.normalize():f} {unit} (from {self.starts_on})"


class Conversion(NamedTuple):
    factor: Decimal
    rates: tuple[Rate, ...]


def conversions_to(target: str, started: Iterable[Rate]) -> dict[str, Conversion]:
    """For each currency that has a rate with the target, either way round, or else with a third one that has."""
    by_age = sorted(started, key=lambda rate: (rate.starts_on, rate.in_currency == target))
    direct = _worth_in(target, by_age)
    found: dict[str | None, Conversion] = {}
    # Where several third currencies would do, the one with the latest rate comes last, and wins.
    for third, onward in sorted(direct.items(), key=lambda each: each[1].rates[0].starts_on):
        for currency, first in _worth_in(third, by_age).items():
            found[currency] = Conversion(first.factor * onward.factor, first.rates + onward.rates)
    found |= direct
    found[target] = Conversion(Decimal(1), ())
    return {currency: conversion for currency, conversion in found.items() if currency}


def _worth_in(target: str | None, by_age: Iterable[Rate]) -> dict[str | None, Conversion]:
    """A later rate between two currencies replaces an earlier one."""
    found: dict[str | None, Conversion] = {}
    for rate in by_age:
        if rate.in_currency == target:
            found[rate.currency] = Conversion(rate.rate, (rate,))
        elif rate.currency == target:
            found[rate.in_currency] = Conversion(1 / rate.rate, (rate,))
    return found
