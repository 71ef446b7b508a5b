from assetpilot.domain.kind_parts import Screen
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import Invariant


def _label(rate: State, say: Say) -> str:
    pair = f"{rate['currency']} in {rate['in_currency']}" if rate["in_currency"] else rate["currency"]
    return f"{pair} from {rate['starts_on']}"


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    return f"{subject} was set to {say('rate')}." if before is None else None


KIND = Kind(
    name="exchange_rates",
    table="exchange_rates",
    noun="exchange rate",
    identity=("currency", "in_currency", "starts_on"),
    fields=(
        Field("currency", required=True, is_currency=True, headers=("Currency Code", "From Currency")),
        Field(
            "rate",
            "number",
            required=True,
            headers=("Exchange Rate", "FX Rate"),
            description="What one unit of currency is worth in in_currency.",
        ),
        Field(
            "starts_on",
            "day",
            required=True,
            headers=("Start Date", "Valid From", "Effective Date", "Date"),
            description="It holds until the next rate starts.",
        ),
        Field(
            "in_currency",
            is_currency=True,
            label="target currency",
            headers=("To Currency", "Target Currency"),
            description="By default the installation's.",
        ),
    ),
    order=("currency", "-starts_on"),
    is_named=False,
    has_extra=False,
    screen=Screen(titles=("{currency} in {in_currency} from {starts_on}", "{currency} from {starts_on}")),
    rules=(
        Invariant("exchange_rates_key", "conflict", "This currency has a rate from that day already. Change that one."),
        Invariant(
            "rate_is_between_two_currencies",
            "invalid_input",
            "A rate is between two currencies. One unit of a currency is always worth 1 of itself.",
            lambda rate: rate["currency"] == rate["in_currency"],
            "currency",
        ),
    ),
    label=_label,
    subject=lambda rate, say: f"The rate of {_label(rate, say)}",
    sentence=_sentence,
)
