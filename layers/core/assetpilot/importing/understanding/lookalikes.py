"""Columns of a list of assets that only look like a field: which to read after all, and which to point out."""

import re

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.sentences import advice, field_name, joined
from assetpilot.domain.wording import count
from assetpilot.importing.headers.columns import VAGUE_ALIASES, spelling_key
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.statuses import is_status

LONGEST_NAME = 120
_WORDS = {
    "status": r"status|state|lifecycle|condition|disposition",
    "custodian": r"user|owner|assign|employee|holder|person|staff|issued|borrow",
    "name": r"name|host|title|descr",
    "tag": r"tag|barcode|label|inventory|asset.?(id|no|num|#)|^ref",
    "serial": r"serial|^s/?n\b|imei",
    "location": r"locat|site|office|building|room|campus|branch",
    "category": r"type|class|categ|kind",
    "warranty_until": r"warrant|support.*(end|expir)",
    "purchased_on": r"purchas.*(date|on)|acqui|bought",
}
_GIVEN_BY = {
    "custodian": ("custodian", "custodian_email", "custodian_username", "custodian_upn", "custodian_last_name"),
    "warranty_until": ("warranty_until", "warranty_months"),
}
_DEFAULTS = {
    "status": "No column gives a status, so {} available unless somebody holds them.",
    "custodian": "No column gives a holder, so {} held by nobody.",
    "name": "No column gives a name, so {} named by model or tag.",
}


def adopt_lookalikes(sheet: Sheet) -> None:
    """Not in a file with our own headers, whose other columns are custom fields on purpose."""
    if sheet.system or "tag" in sheet.header:
        return
    for field, aliases in VAGUE_ALIASES.items():
        if not has_column(sheet, field):
            keys = set(map(spelling_key, aliases))
            prose = {name for name in _open(sheet) if spelling_key(name) in keys and _is_prose(sheet.sample(name))}
            sheet.adopt(field, (alias for alias in aliases if spelling_key(alias) not in map(spelling_key, prose)))
    if not sheet.title("status"):
        named = (name for name in _open(sheet) if re.search(_WORDS["status"], name, re.IGNORECASE))
        sheet.adopt("status", (name for name in named if _share_of_statuses(sheet, name) == 1))


def proposals(sheet: Sheet) -> dict[str, str]:
    """For each column that is not read and looks like a field that no column gives, that field."""
    proposed: dict[str, str] = {}
    for field in (field for field in _WORDS if not has_column(sheet, field)):
        for name in _open(sheet):
            by_values = field == "status" and _share_of_statuses(sheet, name) > 0.6
            if by_values or (re.search(_WORDS[field], name, re.IGNORECASE) and sheet.sample(name)):
                proposed.setdefault(name, field)
    return proposed


def notes_on_defaults(missing: list[str], proposed: dict[str, str], created: int) -> list[str]:
    notes = []
    for field in _WORDS:
        titles = [title for title, meant in proposed.items() if meant == field][:5]
        told = (
            [_DEFAULTS[field].format(count(created, "new asset is", "new assets are"))]
            if field in missing and created
            else []
        )
        if titles:
            how = advice("map_column", field, column=titles[0])
            told.append("Not read, but like " + field_name(field) + f": {', '.join(titles)}." + how)
        if told:
            notes.append(joined(" ", told))
    return notes


def defaulted(sheet: Sheet) -> list[str]:
    return [field for field in _DEFAULTS if not has_column(sheet, field)]


def has_column(sheet: Sheet, field: str) -> bool:
    return any(map(sheet.title, _GIVEN_BY.get(field, (field,))))


def _open(sheet: Sheet) -> list[str]:
    names = [name for name, at in sheet.unrecognised.items() if not sheet.header[at].startswith(EXTRA_PREFIX)]
    return [name for name in names if not sheet.is_mapped(name)][:200]


def _is_prose(values: list[str]) -> bool:
    return any(len(value) > LONGEST_NAME for value in values)


def _share_of_statuses(sheet: Sheet, name: str) -> float:
    values = set(sheet.sample(name))
    return sum(map(is_status, values)) / len(values) if values else 0
