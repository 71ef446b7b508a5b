"""The units that a header or a cell gives."""

import re
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from assetpilot.domain.fields import DateOrder
from assetpilot.importing.reading.cells import scientific

_TIME_UNITS = {
    "years": r"years?|yrs?|y|jahre?",
    "months": r"months?|mos?|mths?|m",
    "weeks": r"weeks?|wks?",
    "days": r"days?|d",
}
_LENGTH = re.compile(r"(\d{1,9}(?:[.,]\d\d?)?)[ -]?([a-z]*)\.?", re.IGNORECASE)
_SCALES = {
    Decimal(1000): r"thousands?|'?000s?|k ?[$€£]|[$€£] ?k|[kt] ?(eur|usd|gbp|chf)|(eur|usd|gbp|chf) k",
    Decimal("0.01"): r"cents?|pence",
}


def _has(words: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9])({words})(?![a-z0-9])", text.lower()))


def time_unit(text: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return next((unit for unit, words in _TIME_UNITS.items() if _has(words, spaced)), None)


def money_scale(title: str) -> Decimal:
    return next((scale for scale, words in _SCALES.items() if _has(words, title)), Decimal(1))


def date_order(title: str) -> DateOrder | None:
    return "dmy" if _has(r"dd?[-/.]mm?", title) else "mdy" if _has(r"mm?[-/.]dd?[-/.]y+", title) else None


def parse_length(text: str, unit: str | None, most_months: int) -> relativedelta:
    """Raises ValueError with the rest of a sentence that starts with the text."""
    parts = _LENGTH.fullmatch(text)
    number = Decimal(parts[1].replace(",", ".")) if parts else scientific(text)
    unit = time_unit(parts[2]) if parts and parts[2] else unit or "months"
    if number is not None and unit:
        in_months = unit in ("years", "months")
        steps = number * {"years": 12, "weeks": 7}.get(unit, 1)
        if steps % 1 == 0 and steps <= most_months * (1 if in_months else 31):
            return relativedelta(months=int(steps)) if in_months else relativedelta(days=int(steps))
    raise ValueError(f"is not a whole number of months from 0 to {most_months:,}, or a length such as 3 years.")
