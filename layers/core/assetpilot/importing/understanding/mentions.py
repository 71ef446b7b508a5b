"""How a file names a person: by name, email, username or employee number, or as nobody."""

import re

from assetpilot.domain.identity.people import NUMBER, Mention
from assetpilot.domain.keys import fold
from assetpilot.domain.serials import ROUNDED_BY_SPREADSHEET
from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet

EMAIL = r"[^\s@<>]+@[^\s@<>]+"
_NAME_AND_EMAIL = re.compile(rf"([^<>]*[^<>\s]) *<({EMAIL})>")
_NO_NUMBER = re.compile(rf"[-0x?.*_ ]+|n\.a\.?|contractor|temp|{ROUNDED_BY_SPREADSHEET}", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_NOBODY = {
    *("unassigned", "notassigned", "unallocated", "spare", "none", "nobody", "noone", "nouser", "noowner", "vacant"),
    *("unknown", "available", "stock", "instock", "storage", "instorage", "pool", "shared", "tbd", "tba", "?"),
}


def mentions_in(sheet: Sheet, field: str) -> list[Mention]:
    names = sheet.full_names(field, f"{field}_first_name", f"{field}_last_name")
    logins = (sheet.text(f"{field}_{part}") for part in ("email", "username", "upn"))
    cells = list(zip(names, *logins, employee_numbers(sheet, f"{field}_{NUMBER}"), strict=True))
    mentions = {each: _mention(*each) for each in set(cells)}
    return [mentions[each] for each in cells]


def employee_numbers(sheet: Sheet, field: str) -> list[str | None]:
    """Without what is written for those who have none, such as 0 or Pending, which would make one person of them."""
    texts = sheet.text(field)
    given = set(filter(None, texts))
    blanks = set(filter(means_no_number, given))
    words = {text for text in given - blanks if not _DIGIT.search(text)}
    if words:
        first, text = next((index, text) for index, text in enumerate(texts) if text in words)
        sheet.warn(first, field, f"A value without a digit, such as {quote(text)}, is not taken for a number.")
    blanks |= words
    return [None if text in blanks else text for text in texts] if blanks else texts


def means_no_number(text: str) -> bool:
    return stands_for_nobody(text) or bool(_NO_NUMBER.fullmatch(text))


def stands_for_nobody(text: str | None) -> bool:
    return text is not None and len(text) < 30 and "@" not in text and (spelling_key(text) or text) in _NOBODY


def _mention(name: str | None, email: str | None, username: str | None, upn: str | None, number: str | None) -> Mention:
    name, email, username = (None if stands_for_nobody(each) else each for each in (name, email, username))
    # A user principal name is usually the person's email. Where it is not, it is their login.
    if upn and not email and "@" in upn:
        email = upn
    elif upn and fold(upn) != fold(email):
        username = username or upn
    if name and not email and (parts := _NAME_AND_EMAIL.fullmatch(name)):
        return Mention(parts[1], parts[2], username, number)
    return Mention(name, email, username, number)
