"""Currencies: their ISO 4217 codes, and the signs that people write for them."""

from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic_core import PydanticCustomError

from assetpilot.domain.wording import listing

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

_DOLLARS = "USD AUD BBD BMD BND BSD BZD CAD FJD GYD HKD JMD KYD LRD NAD NZD SBD SGD SRD TTD TWD XCD ZWL"
# Each of these signs is the installation's currency if it can be, and otherwise the first that it stands for.
_USUAL_FIRST = {"$": _DOLLARS, "£": "GBP EGP FKP GIP SHP SSP", "¥": "JPY CNY", "₩": "KRW KPW"}
# Nothing but the installation's currency can decide these.
_UNDECIDED = {"kr": "DKK ISK NOK SEK", "rs": "INR LKR MUR NPR PKR SCR", "₨": "INR LKR MUR NPR PKR SCR"}
_OWN_SIGNS = {
    "AUD": "A$ AU$",
    "BRL": "R$",
    "CAD": "C$ CA$ CAN$",
    "CHF": "Fr SFr",
    "CNY": "CN¥ RMB 元",
    "CZK": "Kč",
    "DKK": "DKr",
    "EUR": "€ euro euros",
    "HKD": "HK$",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": "₪ NIS",
    "INR": "₹",
    "JPY": "JP¥ 円 yen",
    "KZT": "₸",
    "MXN": "MX$ Mex$",
    "MYR": "RM",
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
    "TWD": "NT$",
    "UAH": "₴ грн",
    "USD": "US$ U$S $US",
    "VND": "₫",
    "ZAR": "R",
}
_MEANINGS: dict[str, tuple[str, ...]] = {
    **{code.lower(): (code,) for code in CODES},
    **{sign.lower(): (code,) for code, signs in _OWN_SIGNS.items() for sign in signs.split()},
    **{sign: tuple(codes.split()) for sign, codes in (_USUAL_FIRST | _UNDECIDED).items()},
}
# Chinese and Japanese text has these signs in full width.
_NARROW = str.maketrans("\uff04\uffe1\uffe5\uffe6", "$£¥₩")


def currencies_signed(sign: str) -> tuple[str, ...]:
    """All that a symbol or a code may stand for."""
    return _MEANINGS.get(_key(sign), ())


def currency_named(sign: str, home: str | None) -> str | None:
    """None if the sign is no currency's, or if it could be any of several. `home` is the installation's currency."""
    meanings = currencies_signed(sign)
    if home in meanings:
        return home
    return meanings[0] if meanings and _key(sign) not in _UNDECIDED else None


def why_no_currency(sign: str) -> str:
    """The rest of a sentence that starts with a sign which names no one currency."""
    if meanings := currencies_signed(sign):
        return f"could be any of {listing(meanings)}. Write the code"
    return "is not a currency. Write an ISO 4217 code, such as EUR"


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
