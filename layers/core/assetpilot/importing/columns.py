"""Which header means which field, and which kind of file a set of headers makes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from assetpilot.importing.asset_columns import ASSET_ALIASES
from assetpilot.importing.options import Kind
from assetpilot.importing.report import refusal, some_of

NATIVE: dict[Kind, tuple[str, ...]] = {
    "assets": (
        *("tag", "name", "category", "status", "serial", "manufacturer", "model", "location", "custodian"),
        *("due_on", "purchased_on", "purchase_cost", "warranty_until", "notes"),
    ),
    "people": ("name", "email", "username", "department", "retired_on"),
    "locations": ("name", "city"),
    "services": ("name", "criticality", "owner"),
    "dependencies": ("source", "target", "source_type", "target_type", "kind", "group", "min_up"),
    "maintenance": ("asset", "kind", "due_on", "status", "repeat_months"),
}
WITHOUT_EXTRA = ("dependencies", "maintenance")
# A header that starts so names a key of `extra`, even one that is also a field's name.
EXTRA_PREFIX = "extra."
PROBLEMS_COLUMN = "Import problems"

# A field also answers to its own name. Where a file has two headers for a field, the earlier alias wins.
ALIASES: dict[Kind, dict[str, tuple[str, ...]]] = {
    "assets": ASSET_ALIASES,
    "people": {
        "name": ("Full Name", "Display Name"),
        "first_name": ("Given Name",),
        "last_name": ("Surname", "Family Name"),
        "email": ("Email Address", "Mail"),
        "username": ("Login",),
        "department": ("Dept",),
        "retired_on": (),
    },
    "locations": {"name": ("Location Name", "Location"), "city": ("Town",)},
    "services": {
        "name": ("Service Name", "Service", "metadata.name"),
        "criticality": (),
        "owner": ("Service Owner", "spec.owner"),
        "metadata_namespace": (),
        "spec_depends_on": (),
        "spec_dependency_of": (),
        "spec_provides_apis": (),
        "spec_consumes_apis": (),
    },
    "dependencies": {
        "source": (),
        "target": ("Depends On",),
        "source_type": (),
        "target_type": (),
        "kind": (),
        "group": ("Redundancy Group",),
        "min_up": (),
        "parent": ("Parent Name",),
        "child": ("Child Name",),
    },
    "maintenance": {
        "asset": ("Asset Tag", "Tag"),
        "kind": ("Maintenance Type",),
        "due_on": ("Due Date", "Due"),
        "status": (),
        "repeat_months": (),
    },
}

# A file needs one field from each of its kind's tuples.
_REQUIRED: dict[Kind, tuple[tuple[str, ...], ...]] = {
    "assets": (("tag", "serial", "name", "model"),),
    "people": (("name", "first_name", "last_name", "email", "username"),),
    "locations": (("name",),),
    "services": (("name",),),
    "dependencies": (("source", "parent"), ("target", "child")),
    "maintenance": (("asset",), ("due_on",)),
}

# Files of any kind have these, so they prove nothing by themselves.
_COMMONPLACE = {"name", "status", "notes", "location", "custodian"}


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


def field_positions(header: Sequence[str], kind: Kind) -> dict[str, int]:
    found = [(meaning, at) for at, title in enumerate(header) if (meaning := _meaning(title, kind))]
    return {field: at for (_, field), at in sorted(found, reverse=True)}


def field_of(title: str, kind: Kind) -> str | None:
    meaning = _meaning(title, kind)
    return meaning[1] if meaning else None


def header_score(cells: Sequence[str], kind: Kind | None = None) -> int:
    """How much a row looks like a header."""
    return max(len(field_positions(cells, each)) for each in ALIASES if kind in (None, each))


def choose_kind(header: Sequence[str], row: int, requested: Kind | None) -> Kind:
    fields = {kind: field_positions(header, kind).keys() for kind in ALIASES}
    seen = f"The headers are: {some_of(header, 12)}."
    if requested:
        if missing := _missing(requested, header):
            raise refusal(f"A file of {requested} needs a column for {' or '.join(missing)}. {seen}", row)
        return requested
    # A custodian's email and username would make every list of people look like assets.
    telling = {
        kind: {field for field in fields[kind] if not field.startswith("custodian_")}
        for kind in ALIASES
        if not _missing(kind, header)
    }
    if "tag" in telling.get("assets", ()) or "serial" in telling.get("assets", ()):
        telling = {kind: telling[kind] for kind in telling if kind in ("assets", "maintenance")}
    if not telling:
        nearest = max(fields, key=lambda kind: len(fields[kind]))
        return choose_kind(header, row, nearest)
    most = max(map(len, telling.values()))
    best = [kind for kind in telling if len(telling[kind]) == most]
    proven = [kind for kind in best if telling[kind] - _COMMONPLACE]
    if len(proven) != 1:
        choices = " or ".join(proven or telling)
        raise refusal(f"The rows could be {choices}: say which with --kind. {seen}", row)
    return proven[0]


def _missing(kind: Kind, header: Sequence[str]) -> tuple[str, ...]:
    present = field_positions(header, kind)
    return next((needed for needed in _REQUIRED[kind] if present.keys().isdisjoint(needed)), ())


@lru_cache(maxsize=1024)
def _meaning(title: str, kind: Kind) -> tuple[int, str] | None:
    if title.startswith(EXTRA_PREFIX):
        return None
    if exact := _MEANINGS[kind].get(spelling_key(title)):
        return exact
    # As in "Cost (EUR)" or "Due date [dd/mm/yyyy]".
    if loose := _MEANINGS[kind].get(spelling_key(re.split(r"[(\[]", title)[0])):
        return loose[0] + len(_MEANINGS[kind]), loose[1]
    return None
