"""What an asset is worth in the books, and how it leaves them. `{t}` is the asset in SQL, and `{today}` the day."""

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.rules import Consequence, Invariant, Policy

DATE_HEADERS = (
    "Disposal Date",
    "Date of Disposal",
    "Date Disposed",
    "Disposed Date",
    "Sold On",
    "Date Sold",
    "Sale Date",
)
PRICE_HEADERS = ("Proceeds", "Sale Proceeds", "Disposal Proceeds", "Disposal Price", "Sold For", "Sold Price")


def _depreciated(day: str) -> str:
    return f"book_value({{t}}.purchase_cost, {{t}}.purchased_on, {{t}}.depreciation_months, {day})"


# An asset that is gone may or may not be off the books, which matters only until it is written down to nothing.
_BOOK_VALUE = f"""CASE
    WHEN {{t}}.purchase_cost IS NULL THEN NULL
    WHEN {{today}} < {{t}}.purchased_on OR {{today}} >= {{t}}.disposed_on THEN 0.00
    WHEN {{t}}.disposed_on IS NULL AND {{t}}.status IN ('retired', 'lost') AND {_depreciated("{today}")} > 0 THEN NULL
    ELSE {_depreciated("{today}")} END"""
_AT_DISPOSAL = f"CASE WHEN {{today}} >= {{t}}.disposed_on THEN {_depreciated('{t}.disposed_on')} END"

VALUES = {
    "book_value": Computed(
        "money",
        _BOOK_VALUE,
        "Straight-line, and 0 before the purchase and from disposed_on. Blank if it is not known: without a cost, a "
        "purchase date and depreciation_months, or when retired or lost with no disposed_on.",
    ),
    "value_at_disposal": Computed("money", _AT_DISPOSAL, "The book value that it had reached on disposed_on."),
    "disposal_gain": Computed(
        "money",
        f"({{t}}.sale_price - {_AT_DISPOSAL})",
        "sale_price less value_at_disposal, so a loss is below 0. Blank without a sale_price, which is 0 for scrap.",
    ),
}
RULES: tuple[Invariant | Consequence | Policy, ...] = ()
