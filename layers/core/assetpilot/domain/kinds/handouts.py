from assetpilot.domain.kind_parts import (
    Own,
    Reverse,
    Screen,
)
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import After, Consequence, not_by_merge
from assetpilot.domain.shapes import as_named

# Each stock item falls by what its handouts now take from it, less what they took before.
_MOVE_STOCK = """UPDATE stock SET quantity = quantity - taken FROM (
    SELECT handout.stock_id, sum(sign * handout.quantity) AS taken
    FROM written, LATERAL (VALUES (after, 1), (before, -1)) side (state, sign),
        jsonb_populate_record(CAST(NULL AS handouts), state) handout
    WHERE handout.from_stock GROUP BY 1) moved
    WHERE id = stock_id AND taken <> 0"""


KIND = Kind(
    name="handouts",
    table="handouts",
    noun="handout",
    identity=("stock_id", "person_id", "given_on"),
    fields=(
        Field("stock_id", "link", to="stock", required=True, headers=("Consumable", "Accessory")),
        Field(
            "person_id",
            "link",
            to="people",
            required=True,
            is_history=True,
            headers=("User", "Checked Out To"),
            reverse=Reverse(shape=as_named("id", "stock", "quantity", "given_on"), sort=("-given_on", "-id")),
        ),
        Field("quantity", "whole", default=1, bounds=(1, 1_000_000), headers=("Qty",)),
        Field("given_on", "day", headers=("Date", "Checkout Date"), description="Today, unless it is given."),
        Field("notes", "prose"),
        # An imported handout is history, and its source has counted it in the stock that is left.
        Field("from_stock", "flag", default=True, imported_as=False, public=False),
    ),
    screen=Screen(titles=("{stock} to {person}",), is_added_from_links=True),
    has_extra=False,
    subject=lambda handout, say: f"The handout of {handout['quantity']} {say('stock_id')} to {say('person_id')}",
    own=Own("{t}.person_id = {me}", ("stock_id", "person_id", "quantity", "given_on")),
    rules=(
        Consequence(
            "handout_moves_stock",
            (After("stock_id", not_by_merge("stock")), After("quantity")),
            _MOVE_STOCK,
            is_cumulative=True,
        ),
    ),
)
