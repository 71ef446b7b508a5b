"""The currency that a header gives its column, as in "Cost (EUR)", "Price £" or "cost_usd"."""

import re

from assetpilot.domain.money import CODES, currencies_signed

_WORD = re.compile(r"[^\s\d_()\[\]/,:'-]+")
# As in k€ and TEUR, which are thousands.
_SCALED = re.compile(r"[kt](eur|usd|gbp|chf|[$€£])|([$€£])k", re.IGNORECASE)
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
    signs = [sign for word in _WORD.findall(title) if (sign := _as_sign(word, title))]
    meanings = [set(currencies_signed(sign)) for sign in signs]
    if not signs or not set.intersection(*meanings):
        return None
    return min(signs, key=lambda sign: len(currencies_signed(sign)))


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
