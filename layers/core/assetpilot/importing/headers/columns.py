"""Which header means which field, and which kind of file a set of headers makes."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.sentences import option
from assetpilot.importing.options import FILE_KINDS, Kind
from assetpilot.importing.report import refusal, some_of

NATIVE = {name: tuple(field.name for field in kind.public_fields) for name, kind in FILE_KINDS.items()}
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

# Files of any kind have these, so they prove nothing by themselves.
_COMMONPLACE = {"name", "status", "notes", "location", "custodian", "manager"}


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
    """How much a row looks like a header."""
    known = max(len(field_positions(cells, each)) for each in ALIASES if kind in (None, each))
    if known or kind not in (None, "assets"):
        return known
    return int(len(_VAGUE.intersection(map(spelling_key, cells))) > 1)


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
    if counted := _counted_kind(header, fields, telling):
        return counted
    if "tag" in telling.get("assets", ()) or "serial" in telling.get("assets", ()):
        telling = {kind: telling[kind] for kind in telling if {"asset", "tag", "serial"} & telling[kind]}
    if not telling:
        nearest = max(fields, key=lambda kind: len(fields[kind]))
        return choose_kind(header, row, nearest)
    most = max(map(len, telling.values()))
    best = [kind for kind in telling if len(telling[kind]) == most]
    proven = [kind for kind in best if telling[kind] - _COMMONPLACE]
    if len(proven) != 1:
        choices = " or ".join(proven or telling)
        raise refusal(f"The rows could be {choices}: say which with " + option("kind") + f". {seen}", row)
    return proven[0]


def _counted_kind(
    header: Sequence[str], fields: Mapping[Kind, Collection[str]], fitting: Collection[Kind]
) -> Kind | None:
    """Lists of licences and stock have most of the columns of assets. They lack tags, and have a number of each."""
    if "tag" in fields["assets"] or "handouts" in fitting:
        return None
    if "licences" in fitting:
        return "licences"
    titles = set(map(spelling_key, header))
    is_plain = "serial" not in fields["assets"] and not titles.isdisjoint(("quantity", "qty", "instock"))
    return (
        "stock"
        if "stock" in fitting and (is_plain or "reorder_at" in fields["stock"] or "remaining" in titles)
        else None
    )


def _missing(kind: Kind, header: Sequence[str]) -> tuple[str, ...]:
    present = field_positions(header, kind)
    if FILE_KINDS[kind].is_sighted and not set(map(spelling_key, VAGUE_ALIASES["name"])).isdisjoint(
        map(spelling_key, header)
    ):
        return ()
    return next((needed for needed in REQUIRED[kind] if present.keys().isdisjoint(needed)), ())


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
