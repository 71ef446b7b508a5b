"""The words that other systems have for an asset's status."""

import re

from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import FILE, SourceSystem

STATUSES = {
    "available": ("Ready to Deploy", "Deployable", "In Stock", "In Storage", "Spare", "Inventory", "Unassigned"),
    "checked_out": ("Assigned", "On Loan"),
    "in_use": ("Installed", "In Service", "Operational"),
    # Checked out if somebody holds it, and else in use.
    "deployed": ("Active",),
    # Whatever is neither in service nor fit to lend.
    "maintenance": (
        *("In Maintenance", "Repair", "In Repair", "Out for Repair", "Out for Diagnostics", "Broken"),
        *("Broken - Not Fixable", "Pending", "Undeployable", "Offline", "Failed", "Planned", "Staged"),
        *("On Order", "In Transit", "Non-Operational"),
    ),
    "retired": (
        "Archived",
        "Disposed",
        "Decommissioned",
        "Decommissioning",
        "Scrapped",
        "Recycled",
        "Written Off",
        "Sold",
    ),
    "lost": ("Lost/Stolen", "Stolen", "Missing", "Absent"),
}
_MEANINGS = {spelling_key(word): status for status, words in STATUSES.items() for word in (status, *words)}
_WITH_TYPE = re.compile(r"(.*)\( ?(deployed|deployable|pending|archived|undeployable) ?\)", re.IGNORECASE | re.DOTALL)
_WITH_DEPLOYED = re.compile(r"(.*\S)\s+deployed", re.IGNORECASE | re.DOTALL)
_WAITING = re.compile(r"(pending|out for) \w", re.IGNORECASE)
_GRAVEST_FIRST = ("lost", "retired", "maintenance")
# What ServiceNow exports unless it is asked for display values.
_SERVICENOW_CODES = {
    **{"1": "in_use", "6": "available", "7": "retired", "8": "lost", "100": "lost"},
    **dict.fromkeys(("2", "3", "4", "5", "9"), "maintenance"),
}
_DENIAL = re.compile(r"\b(not|never|yet|be|longer|being|previously)$", re.IGNORECASE)


def read_statuses(sheet: Sheet) -> list[str | None]:
    words = {status: [*spellings] for status, spellings in STATUSES.items()}
    for text in set(filter(None, sheet.prose("status"))):
        if status := _of_custom_label(text, sheet.source):
            words[status].append(text)
    return sheet.choices("status", {status: tuple(spellings) for status, spellings in words.items()})


def is_status(text: str) -> bool:
    return spelling_key(text) in _MEANINGS or _of_custom_label(text, FILE) is not None


def _of_custom_label(text: str, source: SourceSystem) -> str | None:
    """A company makes up its own labels, so what the system appended decides."""
    if parts := _WITH_TYPE.fullmatch(text):
        is_lost = parts[2].lower() == "undeployable" and _MEANINGS.get(spelling_key(parts[1])) == "lost"
        return "lost" if is_lost else _MEANINGS[spelling_key(parts[2])]
    if (parts := _WITH_DEPLOYED.fullmatch(text)) and not _DENIAL.search(parts[1]):
        return "deployed" if source.annotates or spelling_key(parts[1]) in _MEANINGS else None
    if spelling_key(text) in _MEANINGS:
        return None
    if source.system == "servicenow" and text in _SERVICENOW_CODES:
        return _SERVICENOW_CODES[text]
    # As in "Lost - Undeployable" and "Retired (donated)".
    first, *rest = [_MEANINGS.get(spelling_key(part)) for part in re.split(r" [-\u2013] |[/:(]", text)]
    if first in _GRAVEST_FIRST and set(rest) <= {None, *_GRAVEST_FIRST}:
        return next(status for status in _GRAVEST_FIRST if status in (first, *rest))
    return "maintenance" if _WAITING.match(text) else None
