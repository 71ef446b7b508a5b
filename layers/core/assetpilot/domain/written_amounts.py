"""Amounts as people write them. Each ValueError has the rest of a sentence that starts with the text."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any

from pydantic import PlainSerializer, ValidatorFunctionWrapHandler, WithJsonSchema, WrapValidator
from pydantic_core import PydanticCustomError

from assetpilot.domain.fields import Money
from assetpilot.domain.money import currencies_signed, currency_named, decimals_of, most_telling_sign, why_no_currency

MAX_AMOUNT = 10**12
_LONGEST = 50
# A full stop ends an abbreviation such as Fr., but in $.50 it is the decimal point.
_SIGN = r"[^\d\s.,'\u2019()+\u2212-]{1,6}(?:(?<=[^\W\dA-Z_])\.)?"
_AMOUNT = re.compile(rf"({_SIGN}(?: ?[$£¥])?)?\s?([\d.,][\d.,'\u2019\s]*?)(?:[.,]-)?\s?({_SIGN})?")
# A spreadsheet's accounting format shows zero as "$ -".
_ACCOUNTING_ZERO = re.compile(rf"({_SIGN})\s*-|-\s*({_SIGN})")
_PLAIN = re.compile(r"[0-9]{1,11}(\.[0-9]{1,2})?")
_NEGATIVE = re.compile(r"[^\d]*[-(\u2212].*\d.*|.*\d-")
_WITH_DECIMAL_MARK = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{2,3}})*[{group}'\u2019\s]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}
# Where these are at home the decimal mark is a point, so $1.125 may be a price to a tenth of a cent.
_WITH_DECIMAL_POINT = ("USD", "GBP", "AUD", "CAD", "NZD", "HKD", "SGD", "CHF", "CNY", "INR")


def is_plain(text: str) -> bool:
    """It is written as most are, and can be read in only one way."""
    return bool(_PLAIN.fullmatch(text))


def split_sign(text: str) -> tuple[str, str | None]:
    """An amount's figures, and its currency's symbol or code. Any other text comes back whole."""
    if len(text) >= _LONGEST or is_plain(text):
        return text, None
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        figures, signs = "0", [zero[1] or zero[2]]
    elif parts := _AMOUNT.fullmatch(text):
        figures, signs = parts[2], [sign for sign in (parts[1], parts[3]) if sign]
    else:
        return text, None
    if len(signs) == 1 and not currencies_signed(signs[0]):
        signs = [signs[0][:-1], signs[0][-1]]  # As in "CAD $100".
    sign = most_telling_sign(signs)
    if signs and sign is None:
        return text, None
    return figures, sign


def readings(figures: str) -> dict[str | None, Decimal]:
    """The number under each decimal mark that makes sense of it."""
    if len(figures) >= _LONGEST or not figures:
        return {}
    return {
        mark: Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[2] or "0"))
        for mark, pattern in _WITH_DECIMAL_MARK.items()
        if (parts := pattern.fullmatch(figures))
    }


def decimal_mark(column: Iterable[str]) -> str | None:
    """That on which the figures agree that can be read in only one way."""
    marks = {mark for figures in column if len(found := readings(figures)) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None


def read_figures(figures: str, mark: str | None, currency: str | None = None) -> Decimal:
    """Without a known decimal mark, 1,100 is over a thousand if its currency has no thousandths."""
    found = readings(figures)
    if not found:
        raise ValueError("is negative." if _NEGATIVE.fullmatch(figures) else "is not an amount, such as 1299.50.")
    small, large = min(found.values()), max(found.values())
    if small == large:
        return large
    if mark:
        return found[mark]
    if currency and decimals_of(currency) < 3 and not ("." in figures and currency in _WITH_DECIMAL_POINT):
        return large
    raise ValueError(f"could be {large:.0f} or {small}. Write one of the column's amounts with two decimals.")


def storable_amount(number: Decimal, currency: str | None) -> Decimal:
    if number >= MAX_AMOUNT - Decimal("0.005"):
        raise ValueError(f"is not below {MAX_AMOUNT:,}.")
    rounded = number.quantize(Decimal("0.01"), ROUND_HALF_UP)
    if rounded != number and decimals_of(currency) > 2:
        raise ValueError(f"has thousandths of {currency}, and amounts are kept to two decimals. Round it to {rounded}.")
    return rounded


def read_signed(text: str, known: Iterable[str | None], home: str | None) -> tuple[Decimal, str]:
    """An amount on its own, with its currency. A sign such as $ is the first of the `known` ones that it can be."""
    figures, sign = split_sign(text)
    assert sign
    currency = next((each for each in known if each in currencies_signed(sign)), None) or currency_named(sign, home)
    if currency is None:
        raise ValueError(why_no_currency(sign))
    try:
        number = read_figures(figures, None, currency)
    except ValueError:
        raise ValueError("can be read in two ways. Give a plain number, with the currency beside it.") from None
    return storable_amount(number, currency), currency


def _number_or_signed(given: Any, as_number: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(given, str):
        figures, sign = split_sign(given.strip())
        if sign and readings(figures):
            return given.strip()
        if re.search(r"[^\d\s.eE+-]", given):
            raise PydanticCustomError("amount", "Give an amount such as 1299.50, £900 or 40 CHF, and not below 0")
    return as_number(given)


GivenAmount = Annotated[
    Money,
    WrapValidator(_number_or_signed),
    PlainSerializer(lambda amount: amount, return_type=Any),
    WithJsonSchema({"anyOf": [{"type": "number", "minimum": 0}, {"type": "string", "examples": ["£900"]}]}),
]
"""A number, or a text such as "£900". That stays a text for `read_signed`, as only the write knows what $ means."""
