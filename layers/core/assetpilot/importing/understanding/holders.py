"""Who or what has each asset of a file: a person, a location or another asset."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from assetpilot.domain.identity.people import Mention
from assetpilot.domain.keys import name_key
from assetpilot.importing.understanding.mentions import mentions_in, stands_for_nobody
from assetpilot.importing.understanding.sheet import Sheet

CHECKOUT_TYPES: dict[str, tuple[str, ...]] = {"user": ("Person",), "location": (), "asset": ()}
_NOBODY = Mention(None)
_HELD_BY_ASSET = "Checked Out To Asset"
_NAME_AND_KEY = re.compile(r"(.*?) ?\(([^()\s]+)\)( [-\u2013\u2014] .+)?")


@dataclass
class Holders:
    """Each list has an entry for every row."""

    types: list[str | None]
    mentions: list[Mention]
    departments: list[str | None]
    places: list[str | None]
    extras: dict[int, dict[str, str]]
    """What the inventory has no field for, by row."""
    parents: dict[int, str] = field(default_factory=dict)
    """The asset that a row's is checked out to, as the file calls it."""
    unheld: set[int] = field(default_factory=set)
    """The rows that say in words that nobody has the asset."""


def read_holders(sheet: Sheet, superseded: Iterable[int]) -> Holders:
    types = sheet.choices("checkout_type", CHECKOUT_TYPES)
    places, mentions = sheet.text("checkout_location"), mentions_in(sheet, "custodian")
    for index in superseded:
        mentions[index] = _NOBODY
    extras: dict[int, dict[str, str]] = {}
    if sheet.source.annotates:
        _read_annotations(sheet, types, mentions)
    for index, mention in enumerate(mentions):
        if places[index] and not (types[index] or any(mention)):
            types[index] = "location"
        elif types[index] == "location" and not places[index] and mention.name and not mention.identifiers:
            places[index], mentions[index] = mention.name, _NOBODY
        elif types[index] == "asset":
            # It is in use wherever that asset is.
            types[index], mentions[index] = "location", _NOBODY
            if mention.name:
                extras[index] = {_HELD_BY_ASSET: mention.name}
    departments = sheet.text("custodian_department")
    for index, department in enumerate(departments):
        if department and not any(mentions[index]):
            extras.setdefault(index, {})["Department"] = department
    parents = {index: more[_HELD_BY_ASSET] for index, more in extras.items() if _HELD_BY_ASSET in more}
    words = {index: text for index, text in enumerate(sheet.prose("custodian")) if stands_for_nobody(text)}
    if words:
        sheet.read_as.setdefault("custodian", {}).update({text: "" for text in words.values() if text})
    unheld = {index for index in words if not any(mentions[index])}
    return Holders(types, mentions, departments, places, extras, parents, unheld)


def _read_annotations(sheet: Sheet, types: list[str | None], mentions: list[Mention]) -> None:
    """One column may hold `Person (username)`, `Asset (tag) - Model` or the name of the row's location."""
    locations = sheet.text("location")
    names = dict(zip(sheet.text("tag"), sheet.text("name"), strict=True))
    for index, mention in enumerate(mentions):
        if not mention.name or types[index] not in (None, "user"):
            continue
        is_open = not (types[index] or mention.identifiers)
        if is_open and name_key(mention.name) == name_key(locations[index]):
            types[index] = "location"
        elif parts := _NAME_AND_KEY.fullmatch(mention.name):
            name, key, model = parts.groups()
            if is_open and (model or (key in names and name_key(names[key]) == name_key(name))):
                types[index] = "asset"
            elif not model and mention.username in (None, key):
                email = mention.email or (key if "@" in key else None)
                mentions[index] = Mention(name or None, email, key, mention.employee_number)
