"""The words that other systems have for an asset's status."""

import re

from assetpilot.importing.columns import spelling_key
from assetpilot.importing.sheet import Sheet
from assetpilot.importing.sources import Source

STATUSES = {
    "available": ("Ready to Deploy", "Deployable", "In Stock", "Spare", "Inventory"),
    "checked_out": ("Assigned", "On Loan"),
    "in_use": ("Installed",),
    # Checked out if somebody holds it, and else in use.
    "deployed": ("Active",),
    # Whatever is neither in service nor fit to lend.
    "maintenance": (
        *("In Maintenance", "Repair", "In Repair", "Out for Repair", "Out for Diagnostics", "Broken"),
        *("Broken - Not Fixable", "Pending", "Undeployable", "Offline", "Failed", "Planned", "Staged"),
    ),
    "retired": ("Archived", "Disposed", "Decommissioned", "Decommissioning"),
    "lost": ("Lost/Stolen", "Stolen", "Missing"),
}
_MEANINGS = {spelling_key(word): status for status, words in STATUSES.items() for word in (status, *words)}
_WITH_TYPE = re.compile(r"(.*)\( ?(deployed|deployable|pending|archived|undeployable) ?\)", re.IGNORECASE | re.DOTALL)
_WITH_DEPLOYED = re.compile(r"(.*\S)\s+deployed", re.IGNORECASE | re.DOTALL)
_DENIAL = re.compile(r"\b(not|never|yet|be|longer|being|previously)$", re.IGNORECASE)


def read_statuses(sheet: Sheet, source: Source) -> list[str | None]:
    words = {status: [*spellings] for status, spellings in STATUSES.items()}
    for text in set(filter(None, sheet.prose("status"))):
        if status := _of_custom_label(text, source):
            words[status].append(text)
    return sheet.choices("status", {status: tuple(spellings) for status, spellings in words.items()})


def _of_custom_label(text: str, source: Source) -> str | None:
    """A company makes up its own labels, so what the system appended decides."""
    if parts := _WITH_TYPE.fullmatch(text):
        is_lost = parts[2].lower() == "undeployable" and _MEANINGS.get(spelling_key(parts[1])) == "lost"
        return "lost" if is_lost else _MEANINGS[spelling_key(parts[2])]
    if (parts := _WITH_DEPLOYED.fullmatch(text)) and not _DENIAL.search(parts[1]):
        return "deployed" if source.annotates or spelling_key(parts[1]) in _MEANINGS else None
    return None
