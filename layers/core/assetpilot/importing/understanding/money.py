"""A cell's amount or rate. Each ValueError has the rest of a sentence."""

from collections.abc import Iterable
from decimal import Decimal

from assetpilot.domain import written_amounts
from assetpilot.domain.fields import MAX_RATE, rounded_rate
from assetpilot.domain.written_amounts import is_plain as is_plain
from assetpilot.domain.written_amounts import readings, split_sign
from assetpilot.importing.reading.cells import SCIENTIFIC, scientific


def column_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if the amounts that can be read in only one way agree on it."""
    return written_amounts.decimal_mark(split_sign(text)[0] for text in texts)


def is_amount(text: str) -> bool:
    return bool(readings(split_sign(text)[0]) or SCIENTIFIC.fullmatch(text))


def parse_money(text: str, mark: str | None, scale: Decimal = Decimal(1), currency: str | None = None) -> Decimal:
    number = Decimal(text) if is_plain(text) else scientific(text)
    if number is None:
        # In thousands, even a currency without decimals has them.
        number = written_amounts.read_figures(split_sign(text)[0], mark, currency if scale == 1 else None)
    return written_amounts.storable_amount(number * scale, currency)


def parse_rate(text: str, mark: str | None) -> Decimal:
    """Rates often have three decimals, so a point is the decimal mark unless the column shows otherwise."""
    number = scientific(text)
    if number is None and (found := readings(text)):
        if len(set(found.values())) > 1 and not mark and "," in text:
            raise ValueError(f"could be {found['.']:.0f} or {found[',']}. Write it with a decimal point.")
        number = found.get(mark or ".", max(found.values()))
    if number is None or number >= MAX_RATE or not rounded_rate(number):
        raise ValueError(f"is not a rate above 0 and below {MAX_RATE:,}, such as 0.85.")
    return rounded_rate(number)
