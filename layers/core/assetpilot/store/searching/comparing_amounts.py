"""A condition on an amount, which is only ever compared within one currency."""

import re
from dataclasses import replace

from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.money import UNSPECIFIED, currency_named, why_no_currency
from assetpilot.domain.sentences import field_name
from assetpilot.domain.where import Condition
from assetpilot.domain.wording import count, listing
from assetpilot.domain.written_amounts import read_figures
from assetpilot.store.searching.amounts import Currencies
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.matching import Test, test_of

_SIGNED = re.compile(r"(?P<minus>-?)(?P<before>[^-+\d]*)(?P<plus_or_minus>[-+]?)(?P<figures>\d[\d.,]*)(?P<after>\D*)")
_ZERO = re.compile(r"[-+]?0+(\.0+)?")


def compares_amount(condition: Condition, columns: Columns) -> bool:
    return condition.op not in ("empty", "not_empty", "contains") and bool(columns[condition.field].amount)


def amount_test(condition: Condition, columns: Columns, candidates: Currencies) -> Test:
    """`candidates` are the amounts of the records that meet the other conditions."""
    column, rates = columns[condition.field], columns.rates
    assert column.amount
    numbers, named = _read(condition, column, columns.clock.currency)
    plain = test_of(condition.model_copy(update={"value": numbers}), columns)
    sql = column.amount.sql
    is_zero = all(_ZERO.fullmatch(each) for each in numbers)
    currency = None if is_zero else named or columns.currency or _implied(column, columns, candidates)
    if currency and candidates.keys() == {UNSPECIFIED} and not columns.currency:
        columns.note(field_name(column.name) + f" names no currency, and is compared as if it were in {currency}.")
    elif currency and candidates.keys() - {currency}:
        if columns.currency:
            rates.require(column.name, candidates, currency)
        sql = columns.converted(column.amount, currency)
        _note_conversion(column, columns, candidates, currency, "included" if condition.op == "ne" else "left out")
    elif currency and candidates and not (named or columns.currency or currency == columns.clock.currency):
        columns.note(field_name(column.name) + f" is compared in {currency}.")
    # Without a rate, the converted amount would pass for a blank one.
    return replace(plain, column=replace(column, sql=column.amount.sql), holds=lambda _: plain.holds(sql))


def _read(condition: Condition, column: Column, home: str | None) -> tuple[tuple[str, ...], str | None]:
    """The values without their signs, and the currency that those name."""
    numbers, named = [], set()
    for text in condition.value:
        parts = _SIGNED.fullmatch(text)
        if not parts or not (sign := (parts["before"] + parts["after"]).strip()):
            numbers.append(text)
            continue
        if not (currency := currency_named(sign, home)):
            raise invalid_fields([(column.name, f'"{printable(sign, 20)}" {why_no_currency(sign)}')])
        named.add(currency)
        try:
            number = read_figures(parts["figures"], None, currency)
        except ValueError:
            problem = f'"{printable(text, 30)}" is no clear amount. Write it as in "1299.50 {currency}"'
            raise invalid_fields([(column.name, problem)]) from None
        numbers.append(f"{parts['minus']}{parts['plus_or_minus']}{number:f}")
    if len(named) > 1:
        raise invalid_fields([(column.name, "Give the values of one condition in one currency")])
    return tuple(numbers), named.pop() if named else None


def _implied(column: Column, columns: Columns, candidates: Currencies) -> str | None:
    """The currency of a bare number."""
    if len(candidates) <= 1:
        return next((each for each in candidates if each != UNSPECIFIED), None)
    if columns.clock.currency:
        return columns.clock.currency
    example = next(each for each in candidates if each != UNSPECIFIED)
    problem = f"The amounts are in {listing(list(candidates), shown=8)}, so say which currency the value is in"
    raise invalid_fields([(column.name, f'{problem}, as in "1000 {example}"')])


def _note_conversion(column: Column, columns: Columns, candidates: Currencies, currency: str, fate: str) -> None:
    if rates := columns.rates.named(candidates, currency):
        columns.note(rates)
    if missing := columns.rates.missing(candidates, currency):
        many = count(sum(candidates[each] for each in missing), columns.kind.noun, columns.kind.plural)
        cannot = field_name(column.name) + f" cannot be compared in {currency} for {many}. They are {fate}."
        columns.note(cannot + columns.rates.why_missing(missing, currency))
