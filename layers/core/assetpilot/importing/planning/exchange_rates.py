"""A list of exchange rates. One that names no target is in the installation's currency, and is stored so."""

from assetpilot.domain.kinds.exchange_rates import KIND
from assetpilot.domain.money import CODES, currency_named, why_no_currency
from assetpilot.domain.sentences import advice, field_name
from assetpilot.importing.headers.currencies import quotation_in
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import Columns, plan_declared
from assetpilot.importing.report import quote, refusal
from assetpilot.importing.understanding.sheet import Sheet


def plan_exchange_rates(sheet: Sheet, plan: ImportPlan) -> Ledger:
    def complete(columns: Columns, register: Register) -> Columns:
        columns = _as_quoted(sheet, columns)
        _require_every_currency_read(sheet, columns)
        columns = _with_targets(sheet, columns, register)
        _require_agreement(sheet, columns)
        return columns

    def own_currency(columns: Columns, register: Register) -> set[int]:
        """A bank's table lists the currency that it is in too, at 1."""
        rows = zip(columns["currency"], columns["in_currency"], columns["rate"], strict=True)
        return {index for index, (currency, target, rate) in enumerate(rows) if currency == target and rate == 1}

    return plan_declared(KIND, sheet, plan, own_currency, complete)


def _as_quoted(sheet: Sheet, columns: Columns) -> Columns:
    """The header of the rates may name the other currency, and may turn the pair round, as in "Rate (per EUR)"."""
    title = sheet.title("rate") or ""
    signs, is_base = quotation_in(title)
    if not signs:
        return columns
    if len(signs) > 1:
        raise refusal(f"{quote(title)} names two currencies, and could be read either way. Name them in columns.")
    if (other := currency_named(signs[0], sheet.home_currency)) is None:
        raise refusal(f"In {quote(title)}, {quote(signs[0])} {why_no_currency(signs[0])}")
    listed, targets = list(columns["currency"]), list(columns["in_currency"])
    for index, (currency, target) in enumerate(zip(columns["currency"], columns["in_currency"], strict=True)):
        if currency is None:
            continue
        if target is None:
            target = other
        if is_base and target == other:
            currency, target = target, currency
        if other != (currency if is_base else target):
            sheet.error(index, "rate", f"The header says {other}, but the row gives {currency} in {target}.")
        listed[index], targets[index] = currency, target
    return columns | {"currency": listed, "in_currency": targets}


def _require_every_currency_read(sheet: Sheet, columns: Columns) -> None:
    """A column such as Base says which way round the rate is, so to ignore it could invert every conversion."""
    for index, (currency, target) in enumerate(zip(columns["currency"], columns["in_currency"], strict=True)):
        for title, text in sheet.extra(index).items():
            if currency and not target and text in CODES and text != currency and not sheet.is_mapped(title):
                fault = f"{quote(title)} names {text}, so the rate could be that of either currency. Map the one "
                how = "whose unit is priced to " + field_name("currency") + ", and the other to "
                sheet.error(index, "rate", fault + how + field_name("in_currency") + "." + advice("name_column"))


def _with_targets(sheet: Sheet, columns: Columns, register: Register) -> Columns:
    targets = list(columns["in_currency"])
    for index, (currency, day) in enumerate(zip(columns["currency"], columns["starts_on"], strict=True)):
        # A rate from before the installation had a currency is still that rate.
        if currency and targets[index] is None and not register.find(currency, None, day):
            targets[index] = sheet.home_currency
            if sheet.home_currency is None:
                note = "Nothing says which currency these rates are in. They will count as in the installation's, "
                sheet.warn_of_cells(
                    "rate", note + "once it has one" + advice("see_setting", "ASSETPILOT_CURRENCY") + "."
                )
    return columns | {"in_currency": targets}


def _require_agreement(sheet: Sheet, columns: Columns) -> None:
    rates = columns["rate"]
    first_rows: dict[object, int] = {}
    for index, key in enumerate(zip(*(columns[column] for column in KIND.identity), strict=True)):
        if sheet.is_faulty(index) or rates[index] is None:
            continue
        first = first_rows.setdefault(key, index)
        if rates[first] != rates[index]:
            sheet.error(index, "rate", f"Row {sheet.numbers[first]} gives another rate for the same day. Keep one.")
