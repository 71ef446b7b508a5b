"""The exchange rates that a search converts amounts with, and what it must say of them."""

from collections.abc import Iterable, Mapping

from assetpilot.domain.caching import read_once
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.exchange import Conversion, Rate, conversions_to
from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.sentences import advice, choice, field_name
from assetpilot.domain.wording import listing
from assetpilot.store.transaction import Transaction

Currencies = Mapping[str, int]
"""How many amounts are in each currency. Those that name none are under UNSPECIFIED."""
RATES_NAMED = 30


class Rates:
    """Those in force on the clock's day."""

    def __init__(self, tx: Transaction, clock: Clock) -> None:
        self._tx, self._clock = tx, clock
        self._conversions: dict[str, dict[str, Conversion]] = {}

    @read_once
    def _started(self) -> list[Rate]:
        rows = self._tx.rows(
            """SELECT DISTINCT ON (currency, in_currency)
                      currency, coalesce(in_currency, :home) AS in_currency, rate, starts_on
               FROM exchange_rates WHERE starts_on <= :day ORDER BY currency, in_currency, starts_on DESC""",
            home=self._clock.currency,
            day=self._clock.today(),
        )
        return [Rate(**row) for row in rows]

    def to(self, target: str) -> dict[str, Conversion]:
        if target not in self._conversions:
            self._conversions[target] = conversions_to(target, self._started)
        return self._conversions[target]

    def missing(self, currencies: Iterable[str], target: str) -> list[str]:
        return sorted(set(currencies) - self.to(target).keys())

    def named(self, currencies: Iterable[str], target: str) -> str | None:
        """A sentence that names the rates which those currencies are converted with, if any is."""
        known = self.to(target)
        used = dict.fromkeys(rate for each in sorted(currencies) if each in known for rate in known[each].rates)
        if not used:
            return None
        rates = listing([str(rate) for rate in used], shown=RATES_NAMED)
        return f"Amounts are converted to {target} at the rates in force on {self._clock.today()}: {rates}."

    def why_missing(self, missing: list[str], target: str) -> str:
        sentences = ""
        if codes := [each for each in missing if each != UNSPECIFIED]:
            sentences += (
                " " + choice("exchange_rates") + f" has no rate from {listing(codes, shown=RATES_NAMED)} to {target}"
            )
            sentences += f" that is in force on {self._clock.today()}."
        is_unnamed = any(rate.in_currency is None for rate in self._started)
        if UNSPECIFIED in missing or is_unnamed:
            what = "amounts" if UNSPECIFIED in missing else "rates"
            sentences += f" Some {what} name no currency, and the installation has none"
            sentences += advice("see_setting", "ASSETPILOT_CURRENCY") + "."
        return sentences

    def require(self, field: str, currencies: Iterable[str], target: str) -> None:
        if missing := self.missing(currencies, target):
            message = field_name(field) + f" cannot be converted to {target}." + self.why_missing(missing, target)
            raise AssetPilotError("invalid_input", message, field=field, currency=target, missing_rates=missing)
