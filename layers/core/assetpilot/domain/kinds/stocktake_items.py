from assetpilot.domain.kind_parts import (
    Reverse,
)
from assetpilot.domain.kinds.declaration import Field, Kind, Repeats
from assetpilot.domain.rules import Invariant

RESULTS = {"missing": ("missed",), "found": (), "misplaced": (), "unknown": ()}

KIND = Kind(
    name="stocktake_items",
    table="stocktake_items",
    noun="stocktake item",
    identity=("stocktake_id", "asset_id", "code"),
    part_of="stocktake_id",
    fields=(
        Field("stocktake_id", "link", to="stocktakes", edited="never"),
        Field("asset_id", "link", to="assets", is_history=True, edited="never", reverse=Reverse(None)),
        Field("code", edited="never", description="What was scanned, if it names no one asset."),
        Field("result", "choice", choices=RESULTS, edited="never"),
        Field("excuse", edited="never", description="Why applying the count left the asset as it was."),
    ),
    has_extra=False,
    operations="take_stock",
    in_files=False,
    # If either of two merged assets was scanned, the one that they become was.
    repeats=Repeats(("stocktake_id", "asset_id", "code"), stays="{t}.result <> 'missing'"),
    subject=lambda item, say: (
        f"{say('asset_id' if item['asset_id'] else 'code')} in the stocktake {say('stocktake_id')}"
    ),
    rules=(Invariant("one_item_each", "conflict", "The stocktake has this item already."),),
)
