import re
from dataclasses import replace

from assetpilot.domain import disposal, records
from assetpilot.domain.custody import COMPONENTS_FOLLOW, held_as
from assetpilot.domain.held_kit import ASSET_IS_KEPT, HELD_FOR
from assetpilot.domain.kind_parts import (
    EXPIRY_DAYS,
    Check,
    Computed,
    Ended,
    Item,
    Own,
    Reminder,
    Reverse,
    Screen,
    days_overdue,
    heading,
    in_graph,
)
from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import CURRENCY, Field, Harm, Kind, Say, State
from assetpilot.domain.rules import After, Invariant, Stage, not_given_to
from assetpilot.domain.shapes import Nested, shape_of
from assetpilot.domain.where import clause, ends_within, none_of, within_days

STATUSES = dict.fromkeys(("available", "checked_out", "in_use", "maintenance", "retired", "lost"), ())
_HARMS: dict[str, Harm] = {"retired": "retired", "lost": "lost", "maintenance": "out_of_service"}

_SAYS_SO = "format('%s is %s.', tag, status)"
RETIRED = Stage("assets", "status", "{value} = 'retired'", _SAYS_SO)
GONE = Stage("assets", "status", "{value} IN ('retired', 'lost')", _SAYS_SO)
SEARCHED_COLUMNS = ("tag", "name", "serial", "manufacturer", "model", "category")
_LIVE = none_of("status", records.GONE)
_LOAN = "FROM checkouts loan WHERE loan.asset_id = {t}.id AND loan.in_at IS NULL"
_OF_LEAVER = [*_LIVE, clause("custodian.retired_on", "not_empty")]
SILENT_DAYS = 90
_SIGHTED = "SELECT FROM sightings seen WHERE seen.asset_id = {t}.id"
_SINCE = f"{{today}} - {SILENT_DAYS}"
# A listing shows nothing either way: a register keeps a device that has gone, and may never be imported again.
_SILENT = f"""CASE
    WHEN EXISTS ({_SIGHTED} AND has_check_ins AND last_seen_on > {_SINCE}) THEN false
    WHEN EXISTS ({_SIGHTED} AND has_check_ins) THEN true END"""
_UNREGISTERED = f"""CASE WHEN EXISTS (SELECT FROM sightings WHERE NOT is_register) THEN EXISTS (
    {_SIGHTED} AND added_asset AND NOT is_register
        AND NOT EXISTS (SELECT FROM sightings other WHERE other.asset_id = seen.asset_id AND other.is_register)) END"""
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


def searchable(record: str) -> str:
    """The expression that the trigram indexes are built on."""
    return f"searchable({', '.join(f'{record}.{column}' for column in SEARCHED_COLUMNS)})"


def loan_is_overdue(loan: str) -> str:
    """It is never NULL, and the index of open loans can serve it."""
    return f"({loan}.in_at IS NULL AND {loan}.due_on IS NOT NULL AND {loan}.due_on < {{today}})"


def in_reminder(item: Item) -> str:
    tag, name = item["asset"]["tag"], item["asset"]["name"]
    return f"{tag} ({name})" if name and name != tag else str(tag)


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
            is_code=True,
            keeps_former=True,
        ),
        Field(
            "name",
            required=True,
            headers=("Asset Name", "Item Name", "Hostname", "Device Name", "Computer Name", "Server Name", "VM Name"),
            keeps_former=True,
        ),
        Field("category", headers=("Asset Category", "Asset Type"), is_spelt_freely=True, is_suggested=True),
        Field(
            "status",
            "choice",
            choices=STATUSES,
            default="available",
            merged="apart",
            headers=("Asset Status", "Install Status", "Asset State", "Device Status", "Lifecycle Status"),
        ),
        Field("serial", headers=("Serial Number", "Serial No", "S/N", "Service Tag"), is_code=True, keeps_former=True),
        Field("manufacturer", headers=("Make", "Brand"), is_suggested=True),
        Field("model", headers=("Model Name",), is_suggested=True),
        Field("location_id", "link", to="locations", headers=("Location Name",)),
        Field(
            "custodian_id",
            "link",
            to="people",
            verb="holds",
            merged="apart",
            headers=("Assigned To", "Checked Out To", "Holder", "Full Name", "Primary User Display Name"),
            screen_label="Holder",
            reverse=Reverse(title="Assets held", shape=shape_of(records.AssetSummary)),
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
            screen_label="Within",
            reverse=Reverse("components", "Parts", shape=shape_of(records.AssetRef)),
        ),
        Field("supplier", headers=("Supplier Name",), is_suggested=True),
        Field("order_number", headers=("Order No",)),
        Field("depreciation_months", "whole", bounds=(0, 600), headers=("Depreciation Years", "Useful Life")),
        Field(
            "os",
            label="operating system",
            screen_label="Operating system",
            headers=("Operating System", "OS Name"),
            is_suggested=True,
            is_measured=True,
        ),
        Field(
            "os_version",
            label="OS version",
            screen_label="OS version",
            headers=("Operating System Version",),
            is_version=True,
            is_measured=True,
        ),
        Field("encrypted", "flag", description="Blank if it is not known.", is_measured=True),
        CURRENCY,
        Field(
            "disposed_on",
            "day",
            label="disposal date",
            headers=disposal.DATE_HEADERS,
            description="When it was sold, scrapped or written off. That retires it.",
        ),
        Field("sale_price", "money", headers=disposal.PRICE_HEADERS, description="What its disposal brought in."),
    ),
    listed=("tag", "name", "category", "status", "model", "location", "custodian", "due_on"),
    computed={
        "due_on": Computed("date", f"(SELECT due_on {_LOAN})", "Of its open checkout."),
        "overdue": Computed(
            "boolean", f"EXISTS (SELECT {_LOAN} AND {loan_is_overdue('loan')})", "Out past its due date."
        ),
        "days_overdue": Computed(
            "number",
            f"coalesce((SELECT {days_overdue(loan_is_overdue('loan'), 'loan')} {_LOAN}), 0)",
            "0 if it is not.",
        ),
        "held_as": Computed(
            "text",
            held_as("{t}"),
            "personal, installed or unknown, by its category. An admin corrects it in category_types.",
            quotes=(),
            is_searched=False,
        ),
        "last_seen_on": Computed(
            "date", "(SELECT max(last_seen_on) FROM sightings WHERE asset_id = {t}.id)", "By any imported source."
        ),
        **disposal.VALUES,
        "silent": Computed(
            "boolean", _SILENT, f"It has not checked in for {SILENT_DAYS} days. Blank if no source can tell."
        ),
        "unregistered": Computed(
            "boolean",
            _UNREGISTERED,
            "A device manager added it, and no register lists it. Blank until one has been imported.",
        ),
        "next_reserved_on": Computed(
            "date",
            "(SELECT min(starts_on) FROM reservations WHERE asset_id = {t}.id AND ends_on >= {today})",
            "The start of its current or next reservation.",
        ),
        "held_for": Computed("text", HELD_FOR, "Who gets it by a plan. Nobody else can take it.", is_searched=False),
        **in_graph("{t}.id"),
        "names": Computed(
            "text", searchable("{t}"), "Its tag and names.", SEARCHED_COLUMNS, is_internal=True, is_indexed=True
        ),
    },
    order=("tag.exact",),
    ended=Ended("status", f"{{t}}.status IN {records.GONE}", "retired or lost"),
    also_called="name",
    rank=1,
    checks=(
        Check(
            "Warranties that end within 90 days",
            [*_LIVE, *within_days("warranty_until", 90)],
            "warranty_until",
            rank=5,
        ),
        Check(
            "Devices to collect from leavers",
            [*_OF_LEAVER, *none_of("held_as", ["installed"])],
            rank=3,
            is_rare=True,
            covers=("custodian_is_no_leaver", "leaver_holds_nothing"),
        ),
        Check(
            "Installed assets that leavers own",
            # PostgreSQL takes "is installed" for rare, and would then judge every asset before it looked for leavers.
            [*_OF_LEAVER, *none_of("held_as", ["personal", "unknown"])],
            rank=10,
            is_rare=True,
            description="Each needs another owner.",
        ),
        Check(
            "Silent devices",
            [*_LIVE, clause("silent", "eq", True)],
            rank=11,
            is_rare=True,
            description=f"They have not checked in with any source for {SILENT_DAYS} days.",
        ),
        Check(
            "Devices in no register",
            [clause("unregistered", "eq", True)],
            rank=11,
            is_rare=True,
            description="A device manager reports them, and no register lists them.",
        ),
        Check(
            "Held assets not known to be personal or installed",
            [
                clause("status", "eq", "in_use"),
                clause("custodian", "not_empty"),
                clause("held_as", "eq", "unknown"),
            ],
            is_rare=True,
            description="An admin can say which their category is, in category_types.",
        ),
        Check("Lost assets", [clause("status", "eq", "lost")], rank=9),
    ),
    reminders=(
        Reminder(
            "warranty.expiring",
            lambda today: [*ends_within("warranty_until", today, EXPIRY_DAYS), *_LIVE],
            {"asset": Nested(None, shape_of(records.AssetRef)), "expires_on": "warranty_until"},
            ("warranty_until", "tag.exact"),
            "warranty_until",
            heading("warranty ends", "warranties end", "soon"),
            lambda item: f"{in_reminder(item)} is covered until {item['expires_on']}.",
            rank=4,
            not_covered=[clause("warranty_until", "empty"), *_LIVE],
            lack="warranty date",
            has_check=True,
        ),
    ),
    screen=Screen(titles=("{name} ({tag})", "{tag}"), made_up_title=_GENERATED_TAG.pattern),
    has_labels=True,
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
        "custodian_employee_number": people.EMPLOYEE_NUMBER_HEADERS,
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
    own=Own(
        "{t}.custodian_id = {me}",
        (*SEARCHED_COLUMNS, "status", "location_id", "custodian_id", "warranty_until", "os", "os_version"),
        computed=("due_on", "overdue", "days_overdue", "names"),
    ),
    rules=(
        Invariant("assets_tag_key", "conflict", "Another asset has this tag."),
        Invariant("not_within_itself", "invalid_input"),
        Invariant("available_has_no_custodian", "invalid_input", "An available asset has no custodian."),
        COMPONENTS_FOLLOW,
        ASSET_IS_KEPT,
        *disposal.RULES,
        replace(
            not_given_to(
                "custodian_is_no_leaver",
                "custodian_id",
                people.RETIRED,
                among="{t}.status NOT IN ('retired', 'lost')",
                also=(After("status", "old IN ('retired', 'lost')"),),
            ),
            if_reported=" The asset is to be collected, or given another owner.",
        ),
    ),
    cautions=_cautions,
    label=_label,
    subject=lambda asset, say: f"{asset['name']} ({asset['tag']})",
)
