"""Currencies: their ISO 4217 codes, and the signs that people write for them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic_core import PydanticCustomError

UNSPECIFIED = "unspecified"
"""Stands for the currency of amounts that name none, where the installation has none either."""

_IN_USE = """
    AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY COP
    CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR
    IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU
    MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG
    SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VES VND VUV
    WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG"""
# Equipment that is still in a register may have been bought in these.
_WITHDRAWN = "ANG BGN BYR CUC EEK HRK LTL LVL MRO SKK SLL STD VEF ZMK ZWL"
CODES = frozenset(f"{_IN_USE} {_WITHDRAWN}".split())

_WITHOUT_DECIMALS = "BIF BYR CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF"
_WITH_THOUSANDTHS = "BHD IQD JOD KWD LYD OMR TND"
_DECIMALS = dict.fromkeys(_WITHOUT_DECIMALS.split(), 0) | dict.fromkeys(_WITH_THOUSANDTHS.split(), 3)

_DOLLARS = "USD AUD BBD BMD BND BSD BZD CAD FJD GYD HKD JMD KYD LRD NAD NZD SBD SGD SRD TTD TWD XCD ZWL"
# These are written with $ too, but a bare $ is never taken for one of them.
_PESOS = ("ARS", "BRL", "CLP", "COP", "CUP", "DOP", "MXN", "UYU")
# Each of these signs is the installation's currency if it can be, and otherwise the first that it stands for.
_USUAL_FIRST = {"$": _DOLLARS, "£": "GBP EGP FKP GIP SHP SSP", "¥": "JPY CNY", "₩": "KRW KPW"}
# Nothing but the installation's currency can decide these.
_RUPEES = "INR LKR MUR NPR PKR SCR"
_UNDECIDED = {"kr": "DKK ISK NOK SEK", "rs": _RUPEES, "₨": _RUPEES}
_OWN_SIGNS = {
    "ARS": "AR$",
    "AUD": "A$ AU$",
    "BRL": "R$",
    "CAD": "C$ CA$ CAN$",
    "CHF": "Fr SFr",
    "CNY": "CN¥ RMB 元",
    "CZK": "Kč",
    "DKK": "DKr",
    "DOP": "RD$",
    "EGP": "E£",
    "EUR": "€ euro euros",
    "GBP": "GB£ UK£",
    "HKD": "HK$",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": "₪ NIS",
    "INR": "₹",
    "JMD": "J$",
    "JPY": "JP¥ 円 yen",
    "KZT": "₸",
    "MXN": "MX$ Mex$",
    "MYR": "RM",
    "NAD": "N$",
    "NGN": "₦",
    "NOK": "NKr",
    "NZD": "NZ$",
    "PHP": "₱",
    "PLN": "zł",
    "RON": "lei",
    "RUB": "₽ руб",  # noqa: RUF001
    "SEK": "SKr",
    "SGD": "S$ SG$",
    "THB": "฿",
    "TRY": "₺ TL",
    "TTD": "TT$",
    "TWD": "NT$",
    "UAH": "₴ грн",
    "USD": "US$ U$S $US",
    "VND": "₫",
    "XCD": "EC$",
    "ZAR": "R",
}
_NAMES = {
    "AUD": "Australian dollar",
    "CAD": "Canadian dollar",
    "CHF": "Swiss franc",
    "CNY": "yuan, renminbi, Chinese yuan",
    "GBP": "sterling, pound, pound sterling, pounds sterling, British pound",
    "INR": "Indian rupee",
    "JPY": "Japanese yen",
    "USD": "US dollar, U.S. dollar, United States dollar",
}
_SHOWN_BY_SIGN = {"EUR": "€", "GBP": "£", "INR": "₹", "JPY": "JP¥", "USD": "US$"}
_MEANINGS: dict[str, tuple[str, ...]] = {
    **{code.lower(): (code,) for code in CODES},
    **{sign.lower(): (code,) for code, signs in _OWN_SIGNS.items() for sign in signs.split()},
    **{name.lower() + s: (code,) for code, names in _NAMES.items() for name in names.split(", ") for s in ("", "s")},
    **{sign: tuple(codes.split()) for sign, codes in (_USUAL_FIRST | _UNDECIDED).items()},
}
# Chinese and Japanese text has these signs in full width.
_NARROW = str.maketrans("\uff04\uffe1\uffe5\uffe6", "$£¥₩")


def currencies_signed(sign: str) -> tuple[str, ...]:
    """All that a symbol or a code may stand for."""
    key = _key(sign)
    return _MEANINGS[key] + _PESOS if key == "$" else _MEANINGS.get(key, ())


def most_telling_sign(signs: Sequence[str]) -> str | None:
    """As CAD is in "$100 CAD". None if there are no signs, or no one currency that they could all stand for."""
    if not signs or not set.intersection(*(set(currencies_signed(sign)) for sign in signs)):
        return None
    return min(signs, key=lambda sign: len(currencies_signed(sign)))


def currency_named(sign: str, home: str | None) -> str | None:
    """None if the sign is no currency's, or if it could be any of several. `home` is the installation's currency."""
    meanings = _MEANINGS.get(_key(sign), ())
    if home in meanings:
        return home
    return meanings[0] if meanings and _key(sign) not in _UNDECIDED else None


def is_a_guess(sign: str, home: str | None) -> bool:
    """What `currency_named` makes of the sign could well be wrong, so the user is to be told."""
    if _key(sign) == "$":
        return home in _PESOS
    return _key(sign) == "¥" and home not in currencies_signed(sign)


def why_no_currency(sign: str) -> str:
    """The rest of a sentence that starts with a sign which names no one currency."""
    if meanings := currencies_signed(sign):
        return f"could be {' or '.join(meanings)}. Write the code."
    return "is not a currency. Write an ISO 4217 code, such as EUR."


def decimals_of(currency: str | None) -> int:
    return _DECIMALS.get(currency or "", 2)


def in_words(amount: Decimal | float, currency: str | None) -> str:
    """As in £900, €1,299.50 or CHF 40. No sign is used that another currency could be taken for."""
    if currency is None:
        return f"{amount:,.2f}"
    # With two decimals, dinars would look cut short.
    decimals = max(decimals_of(currency), 2) if amount % 1 else 0
    minus = "-" if amount < 0 else ""
    return f"{minus}{_SHOWN_BY_SIGN.get(currency, currency + ' ')}{abs(amount):,.{decimals}f}"


def why_not_beside(currency: str, column: str, amount: Decimal, its_own: str | None, home: str | None) -> str:
    """Why an amount in this currency cannot join one that the record has."""
    other = f"the {column.replace('_', ' ')} of {in_words(amount, its_own)}"
    if its_own:
        return f"A record has one currency, and {other} is not in {currency}. Give the amount in {its_own}."
    state = f"counts as {home}" if home else "names none"
    return f"A record has one currency, and {other} {state}. If it is in {currency}, set the record's currency first."


def _key(sign: str) -> str:
    return sign.strip().removesuffix(".").translate(_NARROW).lower()


def _as_code(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    meanings = currencies_signed(given)
    # Nothing here knows the installation's currency, which decides a sign such as $.
    if len(meanings) != 1 and _key(given) != "£":
        raise PydanticCustomError("currency", "Give an ISO 4217 code, such as EUR, GBP or USD")
    return meanings[0]


Currency = Annotated[str, BeforeValidator(_as_code)]
"""An ISO 4217 code in any case, or a sign that leaves no doubt."""
