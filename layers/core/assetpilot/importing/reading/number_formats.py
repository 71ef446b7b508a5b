"""The currency that a workbook's number format shows beside a cell's number."""

import re
from bisect import bisect_right
from collections import defaultdict
from locale import windows_locale
from typing import NamedTuple

from assetpilot.domain.money import currencies_signed

# A spreadsheet shows these built-in formats in the currency of whichever computer opens the file.
_OF_THE_COMPUTER = ("5", "6", "7", "8", "42", "44")
_WITH_LOCALE = re.compile(r"\[\$([^\]-]+)(?:-([^\]]*))?\]")
# Colours, conditions, spacing and padding show no text.
_UNSHOWN = re.compile(r"\[[^\]]*\]|[_*].")
_FIGURES = re.compile(r"[#0?][#0?.,\s]*")


class FormatSign(NamedTuple):
    sign: str
    is_default: bool
    """It is only that of the computer which saved the file."""


class FormatSigns:
    """A column seldom changes its format, so only the rows at which it does are kept."""

    def __init__(self) -> None:
        self._starts: dict[int, list[int]] = defaultdict(list)
        self._signs: dict[int, list[FormatSign | None]] = defaultdict(list)
        self._latest: dict[int, FormatSign | None] = {}

    def note(self, number: int, column: int, sign: FormatSign | None) -> None:
        """Rows come in their order."""
        if sign != self._latest.get(column):
            self._latest[column] = sign
            self._starts[column].append(number)
            self._signs[column].append(sign)

    def has(self, column: int) -> bool:
        return column in self._latest

    def at(self, number: int, column: int) -> FormatSign | None:
        run = bisect_right(self._starts[column], number)
        return self._signs[column][run - 1] if run else None


def sign_of_format(format_id: str, code: str) -> FormatSign | None:
    """A built-in format that the file does not spell out has no code, and so gives no currency."""
    for_positives = code.partition(";")[0]
    if named := _WITH_LOCALE.search(for_positives):
        sign = _in_country(named[1].strip(), named[2] or "")
    else:
        shown = re.sub(r'["\\]', "", _UNSHOWN.sub("", for_positives))
        sign = _FIGURES.sub("", shown).strip() if _FIGURES.search(shown) else ""
    return FormatSign(sign, format_id in _OF_THE_COMPUTER) if currencies_signed(sign) else None


def _in_country(sign: str, locale: str) -> str:
    """The locale is a name such as en-CA, or Windows's number for it. A currency's code starts with its country's."""
    if re.fullmatch(r"[0-9A-Fa-f]{1,8}", locale):
        locale = windows_locale.get(int(locale[-4:], 16), "")
    country = re.split(r"[-_]", locale)[-1]
    return next((code for code in currencies_signed(sign) if code[:2] == country), sign)
