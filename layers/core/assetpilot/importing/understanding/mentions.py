"""How a file names a person: by name, email or username, or as nobody."""

import re
from typing import NamedTuple

from assetpilot.domain.keys import fold
from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.understanding.sheet import Sheet

IDENTIFIERS = ("email", "username")
EMAIL = r"[^\s@<>]+@[^\s@<>]+"
_NAME_AND_EMAIL = re.compile(rf"([^<>]*[^<>\s]) *<({EMAIL})>")
_NOBODY = {
    *("unassigned", "notassigned", "unallocated", "spare", "none", "nobody", "noone", "nouser", "noowner", "vacant"),
    *("unknown", "available", "stock", "instock", "storage", "instorage", "pool", "shared", "tbd", "tba", "?"),
}


class Mention(NamedTuple):
    name: str | None
    """Given alone, it may also be an email or a username."""
    email: str | None = None
    username: str | None = None

    @property
    def identifiers(self) -> dict[str, str]:
        return {key: value for key in IDENTIFIERS if (value := getattr(self, key))}

    @property
    def label(self) -> str:
        return self.name or self.email or self.username or ""


def mentions_in(sheet: Sheet, field: str) -> list[Mention]:
    names = sheet.full_names(field, f"{field}_first_name", f"{field}_last_name")
    cells = list(zip(names, *(sheet.text(f"{field}_{part}") for part in ("email", "username", "upn")), strict=True))
    mentions = {each: _mention(*each) for each in set(cells)}
    return [mentions[each] for each in cells]


def stands_for_nobody(text: str | None) -> bool:
    return text is not None and len(text) < 30 and (spelling_key(text) or text) in _NOBODY


def _mention(name: str | None, email: str | None, username: str | None, upn: str | None) -> Mention:
    name, email, username = (None if stands_for_nobody(each) else each for each in (name, email, username))
    # A user principal name is usually the person's email. Where it is not, it is their login.
    if upn and not email and "@" in upn:
        email = upn
    elif upn and fold(upn) != fold(email):
        username = username or upn
    if name and not email and (parts := _NAME_AND_EMAIL.fullmatch(name)):
        return Mention(parts[1], parts[2], username)
    return Mention(name, email, username)
