"""Amounts as people write them. Where one could be read in two ways, the rest of its column decides."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from assetpilot.importing.reading.cells import SCIENTIFIC, scientific

MAX_AMOUNT = 10**12
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|[A-Z]{3}|kr\.?|zł|Kč|Fr\."
_AMOUNT = re.compile(rf"({_CURRENCY})? ?([\d.,][\d.,'\u2019\s]*?)(?:[.,]-)? ?({_CURRENCY})?")
# A spreadsheet's accounting format shows zero as "$ -".
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_PLAIN = re.compile(r"[0-9]{1,11}(\.[0-9]{1,2})?")
_NEGATIVE = re.compile(r"[^\d]*[-(\u2212].*\d.*|.*\d-")
_WITH_DECIMAL_MARK = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{2,3}})*[{group}'\u2019\s]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}


def column_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if the amounts that can be read in only one way agree on it."""
    marks = {mark for text in texts if len(readings := _readings(text)) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def is_plain(text: str) -> bool:
    """It is written as most are, and can be read in only one way."""
    return bool(_PLAIN.fullmatch(text))


def is_amount(text: str) -> bool:
    return bool(_readings(text) or _ACCOUNTING_ZERO.fullmatch(text) or SCIENTIFIC.fullmatch(text))


def currencies(texts: Iterable[str]) -> list[str]:
    found = {parts[1] or parts[3] for text in texts if (parts := _AMOUNT.fullmatch(text))}
    return sorted(filter(None, found))


def parse_money(text: str, mark: str | None, scale: Decimal = Decimal(1)) -> Decimal:
    """Raises ValueError with the rest of a sentence that starts with the text."""
    if _ACCOUNTING_ZERO.fullmatch(text):
        return Decimal("0.00")
    number = Decimal(text) if is_plain(text) else scientific(text)
    readings = _readings(text) if number is None else {mark: number}
    if not readings:
        raise ValueError("is negative." if _NEGATIVE.fullmatch(text) else "is not an amount, such as 1299.50.")
    amounts = [readings[mark]] if mark in readings else sorted(set(readings.values()))
    if len(amounts) > 1:
        small, large = amounts
        raise ValueError(f"could be {large:.0f} or {small}. Write one of the column's amounts with two decimals.")
    if amounts[0] * scale >= MAX_AMOUNT - Decimal("0.005"):
        raise ValueError(f"is not below {MAX_AMOUNT:,}.")
    return (amounts[0] * scale).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _readings(text: str) -> dict[str | None, Decimal]:
    """The amount under each decimal mark that makes sense of it."""
    amount = _AMOUNT.fullmatch(text) if len(text) < 50 else None
    return {
        mark: Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[2] or "0"))
        for mark, pattern in _WITH_DECIMAL_MARK.items()
        if amount and (parts := pattern.fullmatch(amount[2]))
    }
