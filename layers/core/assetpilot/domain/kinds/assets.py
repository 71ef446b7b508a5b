from assetpilot.domain.kinds.declaration import Field, Harm, Kind, State

STATUSES = dict.fromkeys(("available", "checked_out", "in_use", "maintenance", "retired", "lost"), ())
_HARMS: dict[str, Harm] = {"retired": "retired", "lost": "lost", "maintenance": "out_of_service"}


def _cautions(asset: State) -> dict[str, str]:
    bought, ends = asset["purchased_on"], asset["warranty_until"]
    if bought and ends and ends < bought:
        return {"purchased_on warranty_until": f"The warranty ends on {ends}, before the purchase on {bought}."}
    return {}


KIND = Kind(
    name="assets",
    table="assets",
    noun="asset",
    identity=("tag",),
    fields=(
        Field("tag", required=True),
        Field("name", required=True),
        Field("category"),
        Field("status", "choice", choices=STATUSES, default="available"),
        Field("serial"),
        Field("manufacturer"),
        Field("model"),
        Field("location_id", "link", to="locations"),
        Field("custodian_id", "link", to="people", verb="holds"),
        Field("due_on", "day", stored=False, edited="never"),
        Field("purchased_on", "day"),
        Field("purchase_cost", "money"),
        Field("warranty_until", "day"),
        Field("notes", "prose"),
        Field(
            "parent_id",
            "link",
            to="assets",
            is_history=True,
            description="The asset that it is a component of.",
        ),
        Field("supplier"),
        Field("order_number"),
        Field("depreciation_months", "whole", bounds=(1, 600)),
    ),
    listed=("tag", "name", "category", "status", "model", "location", "custodian", "due_on"),
    has_log_groups=True,
    retired=lambda asset, today: {"status": "retired"},
    harm=lambda before, after: _HARMS.get(after.get("status", "")),
    constraints={
        "assets_tag_key": ("conflict", "Another asset has this tag."),
        "not_within_itself": ("invalid_input", None),
    },
    cautions=_cautions,
    subject=lambda asset, say: f"{asset['name']} ({asset['tag']})",
)
