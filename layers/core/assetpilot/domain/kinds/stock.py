from assetpilot.domain.held_kit import STOCK_HELD, STOCK_IS_KEPT
from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Item,
    Reminder,
    heading,
)
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause

_IS_LOW = clause("low", "eq", True)


def _in_reminder(item: Item) -> str:
    where = f" in {item['location']}" if item["location"] else ""
    return f"{item['name']}{where} has {item['quantity']:,} left, and is to be reordered at {item['reorder_at']:,}."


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
    computed={
        "low": Computed("boolean", "({t}.quantity <= {t}.reorder_at)", "At or below reorder_at."),
        "held": Computed("number", STOCK_HELD, "Of the quantity, those that plans hold."),
    },
    rank=6,
    checks=(Check("Stock that is low", [_IS_LOW], rank=7),),
    reminders=(
        Reminder(
            "stock.low",
            lambda today: [_IS_LOW],
            as_named("id", "name", "quantity", "reorder_at", "location"),
            ("name.exact",),
            None,
            heading("stock item is", "stock items are", "low"),
            _in_reminder,
            rank=6,
            not_covered=[clause("reorder_at", "empty")],
            lack="reorder level",
            has_check=True,
        ),
    ),
    before_removing=" Set its quantity to 0 instead.",
    rules=(
        Invariant("stock_name_key", "conflict", "This location has a stock item of this name already."),
        Invariant("enough_in_stock", "not_available"),
        STOCK_IS_KEPT,
    ),
)
