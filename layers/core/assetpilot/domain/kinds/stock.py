from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="stock",
    table="stock",
    noun="stock item",
    identity=("name", "location_id"),
    fields=(
        Field(
            "name", required=True, headers=("Item Name", "Item", "Consumable Name", "Accessory Name", "Component Name")
        ),
        Field("location_id", "link", to="locations"),
        Field(
            "quantity",
            "whole",
            required=True,
            headers=("Qty", "In Stock", "Total"),
            merged="added",
            description="How many are left.",
        ),
        Field("reorder_at", "whole", headers=("Min Amount", "Min Amt", "Min Qty", "Minimum Quantity", "Reorder Level")),
        Field("notes", "prose"),
    ),
    listed=("name", "location", "quantity", "reorder_at", "low"),
    before_removing="Set its quantity to 0 instead.",
    rules=(
        Invariant("stock_name_key", "conflict", "This location has a stock item of this name already."),
        Invariant("enough_in_stock", "not_available"),
    ),
)
