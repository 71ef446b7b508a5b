"""The currency that a header gives its column, as in "Cost (EUR)", "Price £" or "cost_usd"."""

import re

from assetpilot.domain.money import CODES, currencies_signed, most_telling_sign

_WORD = re.compile(r"[^\s\d_()\[\]/,:'-]+")
# As in k€ and TEUR, which are thousands.
_SCALED = re.compile(r"[kt](eur|usd|gbp|chf|[$€£])|([$€£])k", re.IGNORECASE)
# As in "per EUR", "Units/EUR", "1 EUR" and "EUR base".
_BEFORE_BASE = re.compile(r"(\b(per|par|pro|je|por|one|1|base|from)|/)[\s:]*$", re.IGNORECASE)
_AFTER_BASE = re.compile(r"\s*(=|1\b|base\b|to\b)", re.IGNORECASE)
_ALSO_WORDS = {
    "ALL",
    "BAM",
    "BOB",
    "CUP",
    "GEL",
    "MAD",
    "MOP",
    "PEN",
    "SOS",
    "STD",
    "TOP",
    "TRY",
    "R",
    "RM",
    "FT",
    "FR",
}


def sign_in(title: str) -> str | None:
    return most_telling_sign([sign for word in _WORD.findall(title) if (sign := _as_sign(word, title))])


def quotation_in(title: str) -> tuple[list[str], bool]:
    """The signs in the header of a rate, and whether it gives what one unit of such a currency buys."""
    signs, is_base = [], False
    for word in _WORD.finditer(title.replace("=", " ")):
        if sign := _as_sign(word[0], title):
            signs.append(sign)
            is_base = bool(_BEFORE_BASE.search(title[: word.start()]) or _AFTER_BASE.match(title[word.end() :]))
    return list(dict.fromkeys(signs)), is_base


def without_sign(title: str) -> str:
    return _WORD.sub(lambda word: "" if _as_sign(word[0], title) else word[0], title)


def _as_sign(word: str, title: str) -> str | None:
    if scaled := _SCALED.fullmatch(word):
        return scaled[1] or scaled[2]
    if word.upper().rstrip(".") in _ALSO_WORDS:
        is_set_apart = f"({word})" in title or f"[{word}]" in title
        return word if is_set_apart and not word.islower() and word not in ("All", "Top") else None
    if currencies_signed(word):
        return word
    # As in "Price£" and "CostEUR".
    if word[-1] in "$€£¥":
        return word[-1]
    return word[-3:] if word[-3:] in CODES - _ALSO_WORDS and word[:-3][-1:].islower() else None
