from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="stocktakes",
    table="stocktakes",
    noun="stocktake",
    fields=(
        Field("name", required=True),
        Field("location_id", "link", to="locations", edited="never"),
        Field(
            "status",
            "choice",
            choices=dict.fromkeys(("open", "applied", "cancelled"), ()),
            default="open",
            edited="never",
        ),
        Field("started_on", "day", edited="never"),
        Field("notes", "prose"),
    ),
    rank=9,
    has_extra=False,
    operations="take_stock",
    in_files=False,
    rules=(Invariant("one_open_stocktake", "conflict", "A stocktake of this location is open already."),),
    subject=lambda stocktake, say: f"The stocktake {stocktake['name']}",
)
