"""A list of exchange rates. One that names no target is in the installation's currency, and is stored so."""

from assetpilot.domain.kinds.exchange_rates import KIND
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import Columns, plan_declared
from assetpilot.importing.understanding.sheet import Sheet


def plan_exchange_rates(sheet: Sheet, plan: ImportPlan) -> Ledger:
    def with_targets(columns: Columns, register: Register) -> Columns:
        targets = list(columns["in_currency"])
        for index, (currency, day) in enumerate(zip(columns["currency"], columns["starts_on"], strict=True)):
            # A rate from before the installation had a currency is still that rate.
            if currency and targets[index] is None and not register.find(currency, None, day):
                targets[index] = sheet.home_currency
        return columns | {"in_currency": targets}

    def own_currency(columns: Columns, register: Register) -> set[int]:
        """A bank's table lists the currency that it is in too, at 1."""
        rows = zip(columns["currency"], columns["in_currency"], columns["rate"], strict=True)
        return {index for index, (currency, target, rate) in enumerate(rows) if currency == target and rate == 1}

    return plan_declared(KIND, sheet, plan, own_currency, with_targets)
