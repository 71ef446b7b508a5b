"""The systems that export assets: how to tell each by its headers, and what its own headers mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.columns import spelling_key
from assetpilot.importing.sheet import Sheet

MAX_NAME = 60


@dataclass(frozen=True)
class Source:
    name: str
    other_names: tuple[str, ...] = ()
    marks: tuple[tuple[str, ...], ...] = ()
    """A file with all the headers of one of these is the source's."""
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Headers such as `Type`, which mean something else in another system's file. The earlier one wins."""
    is_register: bool = True
    """It says what the company owns and who has it, so its values replace those of other sources."""
    enrols: bool = False
    """A device that is wiped and enrolled again is listed twice."""
    annotates: bool = False
    """It appends to statuses and holders, as in `Ready to Deploy Deployed` and `Ada Byrne (abyrne)`."""


FILE = Source("file")
SOURCES = (
    Source(
        "jamf",
        ("Jamf Pro",),
        marks=(
            ("JSS Computer ID",),
            ("Jamf Pro Computer ID",),
            ("Computer Name", "Last Check-in"),
            ("Computer Name", "Last Inventory Update"),
        ),
        aliases={
            "source_id": ("JSS Computer ID", "Jamf Pro Computer ID"),
            "last_seen_on": ("Last Check-in", "Last Inventory Update"),
            "location": ("Building",),
            "custodian_department": ("Department",),
        },
        is_register=False,
        enrols=True,
    ),
    Source(
        "intune",
        ("Microsoft Intune",),
        marks=(("Primary user UPN",), ("Device name", "Last check-in")),
        aliases={"source_id": ("Device ID", "Intune Device ID"), "last_seen_on": ("Last check-in",)},
        is_register=False,
        enrols=True,
    ),
    Source(
        "netbox",
        marks=(("Site", "Rack", "Role", "Type"), ("Site", "Role", "Manufacturer", "Type", "ID")),
        aliases={
            "source_id": ("ID",),
            "location": ("Site",),
            "category": ("Role", "Device Role"),
            "model": ("Type", "Device Type"),
        },
        is_register=False,
    ),
    Source(
        "snipe-it",
        marks=(
            ("Asset Tag", "Checkout Type"),
            ("Asset Tag", "Item Name", "Model Name"),
            ("Asset Tag", "Asset Name", "Checked Out To"),
            ("Asset Tag", "Checked Out", "Type"),
        ),
        aliases={"source_id": ("ID",), "custodian": ("Checked Out",), "checkout_type": ("Type",)},
        annotates=True,
    ),
)
_BY_NAME = {spelling_key(name): source for source in SOURCES for name in (source.name, *source.other_names)}


def recognise(sheet: Sheet) -> Source:
    """The file's source. From here on, the sheet reads that source's own headers too."""
    present = set(map(spelling_key, sheet.header))
    marked = (each for each in SOURCES if any(present.issuperset(map(spelling_key, mark)) for mark in each.marks))
    source = next(marked, FILE)
    if name := " ".join((sheet.options.source or "").lower().split()):
        if len(name) > MAX_NAME or not name.isprintable():
            raise AssetPilotError("invalid_input", f"source: Give a name of up to {MAX_NAME} printable characters.")
        source = _BY_NAME.get(spelling_key(name)) or replace(source, name=name)
    for meaning, aliases in source.aliases.items():
        sheet.adopt(meaning, aliases)
    return source
