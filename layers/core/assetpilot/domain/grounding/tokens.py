"""Cuts a text into dates, amounts and words. An answer and its sources are cut alike, so only whole tokens match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from assetpilot.domain.grounding.vocabulary import MONTHS
from assetpilot.domain.keys import FULL_WIDTH, name_key
from assetpilot.domain.money import CODES, currencies_signed
from assetpilot.domain.written_amounts import readings

Day = tuple[int | None, int, int | None]
"""A year, a month and a day, of which a text may leave out the first or the last."""

# Chinese, Japanese, Korean and Thai put no space between a tag and the next word.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_ENDS = rf"(?!{_LETTER})"
# In "12 may be lost", it is no month.
_MONTH = rf"(?!may (?!\d{{4}}))(?i:{'|'.join(sorted(MONTHS, key=len, reverse=True))}){_ENDS}"
_DAY = rf"[0-3]?\d(?:st|nd|rd|th|er|º)?{_ENDS}"
_UNTIL = r" ?(?:[-\u2013]|to|and|or|bis|et|y) ?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[-+]\d\d:\d\d(?!:))?"
_CURRENCY_CODE = "|".join(sorted(CODES - {"ALL", "AMD", "TOP", "TRY", "PHP", "CUP", "SOS", "MAD", "PEN"}))
_SIGN = rf"(?:[A-Z]{{0,3}}[$€£¥₹₩₪₺₽]|(?:{_CURRENCY_CODE})(?![A-Za-z]))"
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "mio": 6, "bn": 9, "billion": 9}
_TOKEN = re.compile(
    rf"""(?P<date>
        (?P<y1>\d{{4}})[-/年](?P<m1>[01]?\d)(?:[-/月](?P<d1>[0-3]?\d)(?:T{_CLOCK})?|(?<=-\d\d)|月){_ENDS}(?!-\w)
      | (?P<first>[0-3]?\d)(?P<mark>[./-])(?P<second>[0-3]?\d)(?P=mark)(?P<y2>\d{{4}}){_ENDS}
      | (?P<m5>[01]?\d)月(?P<d5>[0-3]?\d)日
      | (?:{_DAY}\.?(?-x:{_UNTIL}))?(?P<d3>{_DAY})\.?[ ](?:of[ ]|de[ ])?(?P<m3>(?-x:{_MONTH}))
            (?:\.?,?[ ](?:de[ ])?(?P<y3>(?:19|20)\d\d){_ENDS})?
      | (?=[^\W\d]{{3,10}}\.?[ ]\d)(?P<m4>(?-x:{_MONTH}))\.?[ ]
            (?:(?P<d4>{_DAY})(?![.,]\d)(?:[-\u2013]{_DAY})?(?:,?[ ](?P<y4>(?:19|20)\d\d){_ENDS})?
              | (?P<y5>(?:19|20)\d\d){_ENDS}))
    | (?P<time>{_CLOCK}|\d\d?[ ]?[ap]m{_ENDS}|\d{{1,3}}(?:st|nd|rd|th){_ENDS}|24/7)
    | (?P<email>{_LETTER}[\w.+'-]{{0,63}}@{_LETTER}+(?:[.-]{_LETTER}+)+)
    | (?P<amount>(?:(?P<before>{_SIGN})[ ]?[-\u2212]?)?
        (?P<figures>(?>[1-9]\d{{0,2}}(?:[ ']\d{{3}}(?!\d)){{1,5}}(?:[.,]\d{{1,9}})?
          | [1-9]\d{{0,2}}(?:,\d{{2,3}}){{0,4}},\d{{3}}(?!\d)(?:\.\d{{1,9}})?
          | [1-9]\d{{0,2}}(?:\.\d{{3}}){{1,5}}(?!\d)(?:,\d{{1,9}})?
          | \d{{1,20}}(?:[.,]\d{{1,20}})?))
        (?:(?P<scale>[kKM]|bn|[ ](?:thousand|million|billion|Mio)){_ENDS})?
        (?:[ ]?(?P<percent>%|percent)|[ ]?(?P<after>{_SIGN}(?![ ]?\d)|(?i:dollars?|euros?|pounds?|yen){_ENDS})
          | (?:[KMGT]i?B|GHz|k?VA|k?W|ms|[dhsx])?{_ENDS}(?![._]{_LETTER}|-[A-Z]|-\d+-|-\d*[a-z]+\d)))
    | (?P<word>{_LETTER}+(?:(?:[-._]|'(?=[A-Z])){_LETTER}+)*)(?:'[a-z]{{1,2}}{_ENDS})?""",
    re.VERBOSE,
)
_ALIKE = FULL_WIDTH | str.maketrans("\u00a0\u202f\u2009\u2010\u2011\u2019", "   --'")


@dataclass(frozen=True, slots=True)
class Amount:
    values: tuple[Decimal, ...]
    """1,234 can be read in two ways."""
    scale: int
    """The power of ten that a "k" or a "million" stands for."""
    currencies: tuple[str, ...]
    """All that its sign may stand for."""
    is_percentage: bool


@dataclass(frozen=True, slots=True)
class Token:
    kind: Literal["date", "time", "email", "amount", "word"]
    text: str
    key: str
    gap: str
    """What stands between it and the token before it."""
    days: tuple[Day, ...] = ()
    amount: Amount | None = None

    @property
    def has_capital(self) -> bool:
        return self.kind == "word" and self.text[0].isupper()

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.text))


def tokens_in(text: str) -> Iterator[Token]:
    text, end = text.translate(_ALIKE), 0
    for found in _TOKEN.finditer(text):
        gap, end = text[end : found.start()], found.end()
        if found["word"]:
            yield Token("word", found["word"], name_key(found["word"]), gap)
        elif found["amount"]:
            yield Token("amount", found[0], found["figures"], gap, amount=_amount(found))
        elif found["date"]:
            yield Token("date", found[0], found[0], gap, days=_days(found))
        else:
            yield Token("email" if found["email"] else "time", found[0], name_key(found[0]), gap)


def segments(key: str) -> list[str]:
    return re.split(r"[-._]", key)


def _amount(found: re.Match[str]) -> Amount:
    figures = found["figures"]
    values = []
    for mark, value in readings(figures).items():
        decimals = len(figures.partition(mark or ".")[2])
        values.append(Decimal(f"{value:.{decimals}f}"))  # Its exponent then tells how exactly it was written.
    sign = found["after"] or found["before"] or ""
    currencies = currencies_signed("$" if sign.lower().startswith("dollar") else sign) or currencies_signed(sign[-1:])
    scale = _SCALES.get((found["scale"] or "").strip().lower(), 0)
    return Amount(tuple(values), scale, currencies, bool(found["percent"]))


def _days(found: re.Match[str]) -> tuple[Day, ...]:
    def number(*groups: str) -> int | None:
        return next((int(re.sub(r"\D", "", found[group])) for group in groups if found[group]), None)

    year = number("y1", "y2", "y3", "y4", "y5")
    if found["first"]:
        first, second = int(found["first"]), int(found["second"])
        return (year, first, second), (year, second, first)
    month = number("m1", "m5") or MONTHS.get((found["m3"] or found["m4"] or "").lower(), 0)
    return ((year, month, number("d1", "d3", "d4", "d5")),)
