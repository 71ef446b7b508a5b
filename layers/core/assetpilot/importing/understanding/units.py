"""The units that a header or a cell gives."""

import re
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from assetpilot.domain.fields import DateOrder
from assetpilot.domain.keys import name_key
from assetpilot.importing.reading.cells import scientific

_TIME_UNITS = {
    "years": r"years?|yrs?|y|ans|an$|annees?|jahren?|jahr|anos?",
    "months": r"months?|mos?|mths?|m|mois|monaten?|monat|mon|mes|meses",
    "weeks": r"weeks?|wks?|semaines?|wochen?|semanas?",
    # In "Durée d'amortissement", the d is no unit.
    "days": r"days?|d(?!')|jours?|tagen?|dias?",
}
_LENGTH = re.compile(r"(\d{1,9}(?:[.,]\d\d?)?)[ -]?([^\W\d_]*)\.?")
_SCALES = {
    Decimal(
        1000
    ): r"thousands?|milliers|tausend|tsd|miles|'?000s?|k ?[$€£]|[$€£] ?k|[kt] ?(eur|usd|gbp|chf)|(eur|usd|gbp|chf) k",
    Decimal("0.01"): r"cents?|pence|centimes|centimos|centavos",
}


def _has(words: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9])({words})(?![a-z0-9])", name_key(text)))


def time_unit(text: str) -> str | None:
    # A German compound ends in its unit, as Garantiejahre does.
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]|(jahre|monate)\b)", " ", text)
    return next((unit for unit, words in _TIME_UNITS.items() if _has(words, spaced)), None)


def money_scale(title: str) -> Decimal:
    return next((scale for scale, words in _SCALES.items() if _has(words, title)), Decimal(1))


def date_order(title: str) -> DateOrder | None:
    if _has(r"(dd?|jj|tt)[-/.]mm?", title):
        return "dmy"
    return "mdy" if _has(r"mm?[-/.](dd?|jj|tt)[-/.](y+|a+|j+)", title) else None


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
