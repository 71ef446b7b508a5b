import re

from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Harm, Kind, Say, State
from assetpilot.domain.rules import After, Invariant, Stage, not_given_to

STATUSES = dict.fromkeys(("available", "checked_out", "in_use", "maintenance", "retired", "lost"), ())
_HARMS: dict[str, Harm] = {"retired": "retired", "lost": "lost", "maintenance": "out_of_service"}

_SAYS_SO = "format('%s is %s.', tag, status)"
RETIRED = Stage("assets", "status", "{value} = 'retired'", _SAYS_SO)
GONE = Stage("assets", "status", "{value} IN ('retired', 'lost')", _SAYS_SO)
_GENERATED_TAG = re.compile(r"AUTO-[0-9A-F]{12}(-\d+)?")


def has_generated_tag(asset: State) -> bool:
    return bool(_GENERATED_TAG.fullmatch(asset["tag"]))


def _label(asset: State, say: Say) -> str:
    is_telling = has_generated_tag(asset) and asset["name"] != asset["tag"]
    return f"{asset['name']} ({asset['tag']})" if is_telling else str(asset["tag"])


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
        Field(
            "tag",
            required=True,
            headers=(
                "Asset Tag",
                "Asset Number",
                "Inventory Number",
                "Asset ID",
                "Asset No",
                "Asset Code",
                "Tag Number",
                "Tag No",
            ),
        ),
        Field(
            "name",
            required=True,
            headers=("Asset Name", "Item Name", "Hostname", "Device Name", "Computer Name", "Server Name", "VM Name"),
        ),
        Field("category", headers=("Asset Category", "Asset Type")),
        Field(
            "status",
            "choice",
            choices=STATUSES,
            default="available",
            merged="apart",
            headers=("Asset Status", "Install Status", "Asset State", "Device Status", "Lifecycle Status"),
        ),
        Field("serial", headers=("Serial Number", "Serial No", "S/N", "Service Tag")),
        Field("manufacturer", headers=("Make", "Brand")),
        Field("model", headers=("Model Name",)),
        Field("location_id", "link", to="locations", headers=("Location Name",)),
        Field(
            "custodian_id",
            "link",
            to="people",
            verb="holds",
            merged="apart",
            headers=("Assigned To", "Checked Out To", "Holder", "Full Name", "Primary User Display Name"),
        ),
        Field("due_on", "day", stored=False, edited="never", headers=("Due Date", "Due", "Expected Checkin Date")),
        Field("purchased_on", "day", headers=("Purchase Date", "Purchased")),
        Field("purchase_cost", "money", headers=("Purchase Price", "Cost", "Price")),
        Field(
            "warranty_until",
            "day",
            headers=("Warranty Expires", "Warranty Expiry", "Warranty Expiration", "Warranty End", "Warranty End Date"),
        ),
        Field("notes", "prose", headers=("Asset Notes", "Note", "Comments")),
        Field(
            "parent_id",
            "link",
            to="assets",
            is_history=True,
            description="The asset that it is a component of.",
            headers=("Parent Asset", "Component Of"),
        ),
        Field("supplier", headers=("Supplier Name",)),
        Field("order_number", headers=("Order No",)),
        Field("depreciation_months", "whole", bounds=(1, 600), headers=("Depreciation Years", "Useful Life")),
    ),
    listed=("tag", "name", "category", "status", "model", "location", "custodian", "due_on"),
    file_columns={
        "checked_out_on": (
            "Checkout Date",
            "Last Checkout",
            "Date Checked Out",
            "Assigned On",
            "Date Assigned",
            "Issued On",
        ),
        "warranty_months": ("Warranty", "Warranty Years", "Warranty Days", "Warranty Period", "Warranty Length"),
        "checkout_type": (),
        "checkout_location": ("Checked Out To: Location",),
        "custodian_first_name": ("Checked Out To: First Name",),
        "custodian_last_name": ("Checked Out To: Last Name",),
        "custodian_email": ("Checked Out To: Email", "Email", "Email Address", "Primary User Email Address"),
        "custodian_username": ("Checked Out To: Username", "Username"),
        "custodian_upn": ("Primary User UPN",),
        "custodian_department": (),
        "source_id": (),
        "last_seen_on": (),
    },
    file_needs=(("tag", "serial", "name", "model"),),
    is_mirrored=True,
    is_sighted=True,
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
    label=_label,
    subject=lambda asset, say: f"{asset['name']} ({asset['tag']})",
)
