from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Harm, Kind, State
from assetpilot.domain.rules import After, Invariant, Stage, not_given_to

STATUSES = dict.fromkeys(("available", "checked_out", "in_use", "maintenance", "retired", "lost"), ())
_HARMS: dict[str, Harm] = {"retired": "retired", "lost": "lost", "maintenance": "out_of_service"}

_SAYS_SO = "format('%s is %s.', tag, status)"
RETIRED = Stage("assets", "status", "{value} = 'retired'", _SAYS_SO)
GONE = Stage("assets", "status", "{value} IN ('retired', 'lost')", _SAYS_SO)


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
        Field("status", "choice", choices=STATUSES, default="available", merged="apart"),
        Field("serial"),
        Field("manufacturer"),
        Field("model"),
        Field("location_id", "link", to="locations"),
        Field("custodian_id", "link", to="people", verb="holds", merged="apart"),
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
    node_sign=1,
    retired=lambda asset, today: {"status": "retired"},
    harm=lambda before, after: _HARMS.get(after.get("status", "")),
    rules=(
        Invariant("assets_tag_key", "conflict", "Another asset has this tag."),
        Invariant("not_within_itself", "invalid_input"),
        Invariant("available_has_no_custodian", "invalid_input", "An available asset has no custodian."),
        not_given_to(
            "custodian_is_no_leaver",
            "custodian_id",
            people.RETIRED,
            among="{t}.status NOT IN ('retired', 'lost')",
            also=(After("status", "old IN ('retired', 'lost')"),),
        ),
    ),
    cautions=_cautions,
    subject=lambda asset, say: f"{asset['name']} ({asset['tag']})",
)
