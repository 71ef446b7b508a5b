"""Each row's amounts and their one currency, from cells, formats, headers and a column of currencies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.money import currencies_signed, currency_named, decimals_of, is_a_guess, why_no_currency
from assetpilot.domain.written_amounts import decimal_mark, split_sign
from assetpilot.importing.headers.currencies import sign_in
from assetpilot.importing.reading.number_formats import FormatSign
from assetpilot.importing.report import quote
from assetpilot.importing.understanding import money, units
from assetpilot.importing.understanding.sheet import Sheet

_ANY_SIGN = "*"


class _Signs(NamedTuple):
    """What a row says of one amount's currency."""

    field: str
    in_cell: str | None
    in_format: FormatSign | None
    in_header: str | None


class _Verdict(NamedTuple):
    currency: str | None = None
    field: str | None = None
    error: str | None = None


def read_amounts(sheet: Sheet) -> dict[str, Sequence[Any]]:
    """A column for each of the kind's amounts, and one for `currency`."""
    if sheet.amounts_read is None:
        texts = {field: sheet.figures(field) for field in BY_NAME[sheet.kind].amounts}
        currencies = _read_currencies(sheet, texts)
        amounts = {field: _read_numbers(sheet, field, texts[field], currencies) for field in texts}
        sheet.amounts_read = {**amounts, "currency": currencies}
    return sheet.amounts_read


def read_codes(sheet: Sheet, field: str) -> list[str | None]:
    """A column of currencies that goes with no amount."""

    def code(sign: str) -> str:
        if (found := currency_named(sign, sheet.home_currency)) is None:
            raise ValueError(why_no_currency(sign))
        _tell_of_guess(sheet, field, sign, found)
        return found

    return sheet.parsed(field, sheet.figures(field), code)


def read_rates(sheet: Sheet, field: str) -> list[Decimal | None]:
    def parse(text: str) -> Decimal:
        return money.parse_rate(text, "." if text in sheet.numerals else _marks(sheet, field).get(_ANY_SIGN))

    return sheet.parsed(field, sheet.figures(field), parse)


def _read_currencies(sheet: Sheet, texts: dict[str, list[str | None]]) -> list[str | None]:
    stated = sheet.figures("currency")
    fields = [field for field in texts if sheet.title(field)]
    if not any(stated) and not any(_may_have_signs(sheet, field, texts[field]) for field in fields):
        return stated
    rows = list(zip(stated, *(_signs_of(sheet, field, texts[field]) for field in fields), strict=True))
    verdicts = {row: _judge(sheet, row[0], list(filter(None, row[1:]))) for row in dict.fromkeys(rows)}
    for index, row in enumerate(rows):
        if error := verdicts[row].error:
            sheet.error(index, verdicts[row].field, error)
    return [verdicts[row].currency for row in rows]


def _may_have_signs(sheet: Sheet, field: str, texts: list[str | None]) -> bool:
    """Most columns hold only digits and points, and are spared a look at each cell."""
    has_more = re.search(r"[^0-9.]", "".join(filter(None, texts)))
    return bool(has_more or sign_in(sheet.title(field) or "") or sheet.format_signs(field))


def _signs_of(sheet: Sheet, field: str, texts: list[str | None]) -> list[_Signs | None]:
    """None where the row has no such amount."""
    in_header = sign_in(sheet.title(field) or "")
    bare = _Signs(field, None, None, in_header)
    by_text: dict[str | None, _Signs] = {}
    for text in set(filter(None, texts)):
        sign = split_sign(text)[1]
        by_text[text] = bare._replace(in_cell=sign) if sign else bare
    signs = list(map(by_text.get, texts))
    for index, in_format in enumerate(sheet.format_signs(field)):
        if in_format and signs[index] is bare:
            signs[index] = bare._replace(in_format=in_format)
    return signs


def _judge(sheet: Sheet, stated: str | None, amounts: list[_Signs]) -> _Verdict:
    """Each sign narrows down what the others may stand for."""
    if stated and not currencies_signed(stated):
        return _Verdict(None, "currency", f"{quote(stated)} {why_no_currency(stated)}")
    said = [("currency", stated)] if stated else []
    said += [(each.field, sign) for each in amounts for sign in _telling_signs(sheet, each, bool(stated))]
    if not said:
        return _Verdict()
    field, sign = said[0]
    for other_field, other in said[1:]:
        if set(currencies_signed(sign)).isdisjoint(currencies_signed(other)):
            return _Verdict(None, other_field, _contradiction(sheet, field, sign, other))
        if len(currencies_signed(other)) < len(currencies_signed(sign)):
            field, sign = other_field, other
    home, currency = sheet.home_currency, currency_named(sign, sheet.home_currency)
    if currency is None:
        # Without a currency, the amount would count as the installation's, which it plainly is not.
        if home:
            return _Verdict(None, field, f"{quote(sign)} {why_no_currency(sign)}")
        sheet.warn_of_cells(field, f"{quote(sign)} {why_no_currency(sign)} Until then, the amounts name no currency.")
        return _Verdict()
    if not stated and said[0][0] != amounts[0].field and home not in (None, currency):
        bare = quote(sheet.title(amounts[0].field) or "")
        return _Verdict(None, field, f"This is in {currency}, and {bare} counts as {home}. A record has one currency.")
    _tell_of_guess(sheet, field, sign, currency)
    return _Verdict(currency)


def _telling_signs(sheet: Sheet, signs: _Signs, is_stated: bool) -> list[str]:
    """A cell knows better than its header, and anything knows better than the format that a computer came with."""
    own, header = signs.in_cell, signs.in_header
    if signs.in_format and not (signs.in_format.is_default and (is_stated or header)):
        own = signs.in_format.sign
    if own and header and set(currencies_signed(own)).isdisjoint(currencies_signed(header)):
        sheet.warn_of_cells(signs.field, f"Cells that show {quote(own)} are read so, and not as {quote(header)}.")
        return [own]
    return [sign for sign in (own, header) if sign]


def _contradiction(sheet: Sheet, field: str, sign: str, other: str) -> str:
    title = quote(sheet.title(field) or "")
    if field == "currency":
        return f"The amount is in {quote(other)}, but {title} says {quote(sign)}. Correct one of them."
    return f"This is in {quote(other)}, and {title} is in {quote(sign)}. A record has one currency, so convert one."


def _tell_of_guess(sheet: Sheet, field: str, sign: str, currency: str) -> None:
    if is_a_guess(sign, sheet.home_currency):
        sheet.warn_of_cells(field, f"{quote(sign)} is read as {currency}. For another currency, write its code.")


def _read_numbers(
    sheet: Sheet, field: str, texts: list[str | None], currencies: list[str | None]
) -> list[Decimal | None]:
    scale = units.money_scale(sheet.title(field) or "")

    def parse(currency: str | None, text: str) -> Decimal:
        is_clear = text in sheet.numerals or money.is_plain(text)
        mark = "." if is_clear else _mark_for(_marks(sheet, field), split_sign(text)[1], currency, scale)
        return money.parse_money(text, mark, scale, currency)

    if not any(currencies):
        return sheet.parsed(field, texts, partial(parse, None))
    numbers: list[Decimal | None] = [None] * len(texts)
    for currency in dict.fromkeys(currencies):
        own = [text if each == currency else None for text, each in zip(texts, currencies, strict=True)]
        for index, number in enumerate(sheet.parsed(field, own, partial(parse, currency))):
            if number is not None:
                numbers[index] = number
    return numbers


def _mark_for(marks: dict[str, str | None], sign: str | None, currency: str | None, scale: Decimal) -> str | None:
    """Beside "1.299,50 €", "$1,100" is still over a thousand. So is 150.000 yen, whatever the others show."""
    if decimals_of(currency) == 0 and scale == 1:
        return None
    if sign and currency and decimals_of(currency) == 2 and scale == 1:
        return marks.get(sign)
    return marks.get(sign or _ANY_SIGN) or marks.get(_ANY_SIGN)


def _marks(sheet: Sheet, field: str) -> dict[str, str | None]:
    """The decimal mark of the whole column, and that of the cells with each sign."""

    def settle(column: Iterable[str]) -> dict[str, str | None]:
        by_sign = defaultdict(list)
        for figures, sign in map(split_sign, set(column).difference(sheet.numerals)):
            by_sign[_ANY_SIGN].append(figures)
            if sign:
                by_sign[sign].append(figures)
        return {sign: decimal_mark(figures) for sign, figures in by_sign.items()}

    return sheet.from_whole_column(field, "marks", settle)
