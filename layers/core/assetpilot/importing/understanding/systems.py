"""The systems that export assets: how to tell each by its headers, and what its own headers mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.headers.columns import spelling_key

MAX_NAME = 60


@dataclass(frozen=True)
class SourceSystem:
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
    system: str = ""
    """What it is, where its name is the user's own."""
    types: Mapping[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    """The marks of each other type of object that it exports, whose ids count from 1 too."""
    likely_types: Mapping[str, str] = field(default_factory=dict)
    """For a file without the marks of any type, and without models: the one header that points to each."""
    has_hostnames: bool = False
    """Its names are as good as ids, so one may match an asset that has no serial to match by."""


FILE = SourceSystem("file")
_RACKS = (("Site", "Height", "ID"), ("site", "u_height", "id"))
_MACHINES = (("Cluster", "vCPUs", "ID"),)
# What an API adds to each related record.
API_LINKS = re.compile(r"(^|\.)(url|display_url|display)$|\.(id|slug|link|\w+_count|_depth)$|^(config|local)_context")
SOURCES = (
    SourceSystem(
        "jamf",
        ("Jamf Pro",),
        marks=(
            ("JSS Computer ID",),
            ("Jamf Pro Computer ID",),
            ("Computer Name", "Last Check-in"),
            ("Computer Name", "Last Inventory Update"),
            ("JSS Mobile Device ID",),
            ("Jamf Pro Mobile Device ID",),
        ),
        aliases={
            "source_id": (
                "JSS Computer ID",
                "Jamf Pro Computer ID",
                "JSS Mobile Device ID",
                "Jamf Pro Mobile Device ID",
            ),
            "name": ("Display Name",),
            "last_seen_on": ("Last Check-in", "Last Inventory Update"),
            "location": ("Building",),
            "custodian_department": ("Department",),
        },
        types={"mobile": (("JSS Mobile Device ID",), ("Jamf Pro Mobile Device ID",))},
        is_register=False,
        enrols=True,
    ),
    SourceSystem(
        "intune",
        ("Microsoft Intune",),
        marks=(("Primary user UPN",), ("Device name", "Last check-in")),
        aliases={"source_id": ("Device ID", "Intune Device ID"), "last_seen_on": ("Last check-in",)},
        is_register=False,
        enrols=True,
    ),
    SourceSystem(
        "netbox",
        marks=(
            ("Site", "Rack", "Role", "Type"),
            ("Site", "Role", "Manufacturer", "Type", "ID"),
            ("device_type.model",),
            *_RACKS,
            *_MACHINES,
        ),
        types={"rack": _RACKS, "vm": _MACHINES},
        likely_types={"vm": "Cluster", "rack": "Height"},
        aliases={
            "source_id": ("ID",),
            "location": ("Site",),
            "category": ("Role", "Device Role"),
            "model": ("device_type.model", "Type", "Device Type"),
            "manufacturer": ("device_type.manufacturer",),
            "status": ("status.value",),
        },
        is_register=False,
    ),
    SourceSystem(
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
    SourceSystem(
        "servicenow",
        marks=(
            ("install_status", "model_id"),
            ("install_status", "sys_id"),
            ("sys_class_name", "name"),
            ("Model ID", "Class"),
        ),
        aliases={
            "source_id": ("sys_id",),
            "model": ("model_id",),
            "category": ("model_category", "sys_class_name", "Class"),
            "last_seen_on": ("last_discovered", "Most recent discovery"),
            "checked_out_on": ("assigned",),
        },
    ),
    *(SourceSystem(name, is_register=False, has_hostnames=True) for name in ("rvtools", "aws", "kubernetes")),
)
_BY_NAME = {spelling_key(name): source for source in SOURCES for name in (source.name, *source.other_names)}


def marked(header: Sequence[str]) -> SourceSystem | None:
    return next((each for each in SOURCES if _has_marks(header, each.marks)), None)


def source_of(header: Sequence[str], system: str | None, given_name: str | None) -> SourceSystem:
    source = marked(header) or FILE
    if system:
        known = _BY_NAME.get(spelling_key(system), SourceSystem(system))
        source = replace(known, aliases={}, annotates=False, has_hostnames=not (known.is_register or known.enrols))
    elif "metadata.name" in header:
        source = SourceSystem("backstage")
    source = replace(source, system=source.name)
    if name := source_name(given_name or ""):
        known_as = _BY_NAME.get(spelling_key(name))
        return replace(known_as, system=known_as.name) if known_as and not system else replace(source, name=name)
    return source


def source_name(given: str) -> str:
    name = " ".join(given.lower().split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise AssetPilotError("invalid_input", f"source: Give a name of up to {MAX_NAME} printable characters.")
    return _BY_NAME[spelling_key(name)].name if spelling_key(name) in _BY_NAME else name


def object_type(header: Sequence[str], source: SourceSystem) -> str:
    """Empty for the source's usual one."""
    if bears_marks(header, source):
        return next((name for name, marks in source.types.items() if _has_marks(header, marks)), "")
    if _has_marks(header, [(title,) for title in source.aliases.get("model", ())]):
        return ""
    return next((name for name, title in source.likely_types.items() if _has_marks(header, [(title,)])), "")


def bears_marks(header: Sequence[str], source: SourceSystem) -> bool:
    return _has_marks(header, source.marks)


def _has_marks(header: Sequence[str], marks: Sequence[Sequence[str]]) -> bool:
    present = {spelling_key(title) for title in header}
    return any(present.issuperset(map(spelling_key, mark)) for mark in marks)
