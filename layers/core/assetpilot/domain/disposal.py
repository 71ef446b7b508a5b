"""What an asset is worth in the books, and how it leaves them. `{t}` is the asset in SQL, and `{today}` the day."""

from collections.abc import Mapping
from typing import Any

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.rules import After, Invariant, Policy

DATE_HEADERS = (
    *("Disposal Date", "Date of Disposal", "Date Disposed", "Disposed Date", "Sold On", "Date Sold", "Sold Date"),
    *("Sale Date", "Date of Sale", "Scrapped On", "Written Off On", "Write-off Date"),
    *("Date de cession", "Date de vente", "Verkaufsdatum", "Verkauft am", "Abgangsdatum", "Fecha de venta"),
)
PRICE_HEADERS = (
    *("Proceeds", "Sale Proceeds", "Disposal Proceeds", "Disposal Price", "Sold For", "Sold Price", "Sale Amount"),
    *("Prix de cession", "Prix de vente", "Verkaufspreis", "Verkaufserlös", "Precio de venta"),
)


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
RULES = (
    # A lost asset that is written off stays lost, which says more than retired does.
    Invariant(
        "disposed_asset_is_gone",
        "conflict",
        "An asset that has been disposed of stays retired or lost. To bring it back, empty its disposed_on too.",
    ),
    Invariant(
        "disposal_follows_purchase",
        "invalid_input",
        "An asset cannot be disposed of before it was bought.",
        lambda asset: asset["disposed_on"] and asset["purchased_on"] and asset["disposed_on"] < asset["purchased_on"],
        "disposed_on",
    ),
    Policy(
        "disposal_has_happened",
        (After("disposed_on", "new IS NOT NULL"),),
        """CASE WHEN {t}.disposed_on > {today}
            THEN format('%s is still to come. Record the disposal of %s when it happens.', {t}.disposed_on, {t}.tag)
            END""",
        "invalid_input",
        is_lasting=False,
    ),
)


def why_no_book_value(asset: Mapping[str, Any]) -> str | None:
    """Only where the asset has all that depreciation needs, so that a blank would be a surprise."""
    is_depreciated = all(asset[name] is not None for name in ("purchase_cost", "purchased_on", "depreciation_months"))
    if is_depreciated and asset["book_value"] is None:
        return f"It is {asset['status']} and has no disposed_on, so whether it is still in the books is not known."
    return None
