"""The headers that the kinds declare for their fields, and how much a row looks like a header."""

import re
from collections.abc import Sequence
from functools import lru_cache

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.importing.headers.currencies import without_sign
from assetpilot.importing.headers.senses import is_telling, is_vague
from assetpilot.importing.options import FILE_KINDS, Kind

NATIVE = {name: tuple(field.name for field in kind.public_fields) for name, kind in FILE_KINDS.items()}
_ADDED = {"currency", "disposed_on", "sale_price", "completed_on"}
_ADDED_TO_ONE = {"people": {"starts_on", "leaves_on"}}
IN_OLDER_EXPORTS = {kind: set(keys) - _ADDED - _ADDED_TO_ONE.get(kind, set()) for kind, keys in NATIVE.items()}
WITHOUT_EXTRA = tuple(name for name, kind in FILE_KINDS.items() if not kind.has_extra)
PROBLEMS_COLUMN = "Import problems"

# A field also answers to its own name. Where a file has two headers for a field, the earlier alias wins.
ALIASES = {
    name: {field.name: field.headers for field in kind.public_fields} | dict(kind.file_columns)
    for name, kind in FILE_KINDS.items()
}
# In a list of assets these mean other things too, so each counts only where no better column gives its field.
VAGUE_ALIASES: dict[str, tuple[str, ...]] = {
    "name": ("Host", "VM", "Server", "Computer", "Device", "Item", "Description", "Asset Description"),
    "category": ("Type", "Device Type", "Equipment Type", "Class"),
    "custodian": ("User", "Assigned User", "Primary User", "Current User", "Used By", "Employee", "Assignee"),
    "location": ("Site", "Office", "Datacenter"),
}

# A file needs one field from each of its kind's tuples.
REQUIRED = {
    name: kind.file_needs or tuple((field.name,) for field in kind.public_fields if field.required)
    for name, kind in FILE_KINDS.items()
}


def spelling_key(text: str) -> str:
    """Text without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


_MEANINGS = {
    kind: {
        spelling_key(alias): (rank, field)
        for field, aliases in fields.items()
        for rank, alias in enumerate((field, *aliases))
    }
    for kind, fields in ALIASES.items()
}


_VAGUE = {spelling_key(alias) for aliases in VAGUE_ALIASES.values() for alias in aliases}


def field_positions(header: Sequence[str], kind: Kind) -> dict[str, int]:
    found = [(meaning, at) for at, title in enumerate(header) if (meaning := _meaning(title, kind))]
    return {field: at for (_, field), at in sorted(found, reverse=True)}


def field_of(title: str, kind: Kind) -> str | None:
    meaning = _meaning(title, kind)
    return meaning[1] if meaning else None


def header_score(cells: Sequence[str], kind: Kind | None = None) -> int:
    """How much a row looks like a header. A field's own name counts for more than words that suggest it."""
    if known := max(_score_as(cells, each) for each in ALIASES if kind in (None, each)):
        return known
    if kind not in (None, "assets"):
        return 0
    return int(sum(spelling_key(cell) in _VAGUE or is_vague(cell) for cell in set(cells)) > 1)


def _score_as(cells: Sequence[str], kind: Kind) -> int:
    suggestive = {cell for cell in cells if is_telling(cell, kind) and not _meaning(cell, kind)}
    return 2 * len(field_positions(cells, kind)) + len(suggestive)


@lru_cache(maxsize=1024)
def _meaning(title: str, kind: Kind) -> tuple[int, str] | None:
    if title.startswith(EXTRA_PREFIX):
        return None
    if exact := _MEANINGS[kind].get(spelling_key(title)):
        return exact
    # As in "Cost (EUR)" or "Due date [dd/mm/yyyy]".
    if loose := _MEANINGS[kind].get(spelling_key(re.split(r"[(\[]", title)[0])):
        return loose[0] + len(_MEANINGS[kind]), loose[1]
    # As in "Sale Price CHF".
    priced = _MEANINGS[kind].get(spelling_key(without_sign(title)))
    if priced and priced[1] in FILE_KINDS[kind].amounts:
        return priced[0] + len(_MEANINGS[kind]), priced[1]
    return None
