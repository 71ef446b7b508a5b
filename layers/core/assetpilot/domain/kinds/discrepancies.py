from assetpilot.domain.kind_parts import Check, Reverse, Screen
from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="discrepancies",
    table="discrepancies",
    noun="discrepancy",
    plural="discrepancies",
    identity=("asset_id", "person_id", "field", "source"),
    fields=(
        Field("asset_id", "link", to="assets", edited="never", reverse=Reverse(title="Sources disagree")),
        Field("person_id", "link", to="people", edited="never", reverse=Reverse(title="Sources disagree")),
        Field("field", edited="never", required=True, is_suggested=True),
        Field("value", edited="never", description="The inventory's.", screen_label="Inventory says"),
        Field("source", edited="never", required=True, is_suggested=True),
        Field("source_value", edited="never", screen_label="Source says"),
        Field("since", "moment", edited="never"),
    ),
    checks=(Check("Discrepancies with sources", [], "since", rank=6, is_rare=True),),
    screen=Screen(titles=("{asset}: {field}", "{person}: {field}")),
    rank=3,
    is_named=False,
    is_view=True,
    has_extra=False,
    operations="imports and settle_discrepancies",
    in_files=False,
)
