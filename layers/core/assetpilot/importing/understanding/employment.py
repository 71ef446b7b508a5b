"""The first and last days in a list of people, and what the row's other cells say of them."""

from dataclasses import dataclass
from datetime import date

from assetpilot.importing.headers.words import meanings_among
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.contents import readings
from assetpilot.importing.understanding.sheet import Sheet

_AT_WORK = {"active", "employed", "current", "rehired", "on leave", "actif", "aktiv", "activo", "activa"}
_GONE = {"terminated", "left", "former", "resigned", "separated", "ausgetreten", "sorti", "baja"}
# Personnel systems write days such as 1900-01-01 and 9999-12-31 where there is none.
_REAL_DAYS = (date(1901, 1, 1), date(2899, 12, 31))


@dataclass(frozen=True)
class Employment:
    starts_on: date | None
    leaves_on: date | None
    retired_on: date | None
    has_left: bool
    unread: dict[str, str]
    """A last day that was not believed, as a custom field."""


def read_employment(sheet: Sheet, today: date) -> list[Employment]:
    starts, leaves = ([_real(day) for day in sheet.dates(field)] for field in ("starts_on", "leaves_on"))
    meanings = {title: meanings_among(title) for title in sheet.unrecognised}
    statuses = [title for title, each in meanings.items() if each & {"status", "state"}]
    hirings = [title for title, each in meanings.items() if each & {"start", "hire"}]
    found = []
    for index, (starts_on, leaves_on, retired_on) in enumerate(
        zip(starts, leaves, sheet.dates("retired_on"), strict=True)
    ):
        cells = sheet.extra(index) if leaves_on or statuses else {}
        labels = [cells[title] for title in statuses if title in cells]
        unread = {}
        if retired_on and retired_on > today:
            leaves_on, retired_on = _real(retired_on), None
        elif leaves_on and leaves_on < today and not retired_on:
            hired = [starts_on, *(day for title in hirings for day in readings(cells.get(title, "")))]
            if doubt := _sign_of_return(leaves_on, hired, labels):
                sheet.warn(index, "leaves_on", f"{leaves_on} is kept as a custom field, and retires nobody: {doubt}.")
                unread, leaves_on = {_custom_title(sheet): leaves_on.isoformat()}, None
        elif not (leaves_on or retired_on) and (gone := [each for each in labels if each.lower() in _GONE]):
            sheet.warn(index, None, f"The row says {quote(gone[0])} and gives no last day, so it retires nobody.")
        has_left = bool(retired_on or (leaves_on and leaves_on < today))
        found.append(Employment(starts_on, leaves_on, retired_on, has_left, unread))
    return found


def _real(day: date | None) -> date | None:
    return day if day and _REAL_DAYS[0] <= day <= _REAL_DAYS[1] else None


def _sign_of_return(left_on: date, hired: list[date | None], labels: list[str]) -> str | None:
    """Somebody who is hired again keeps their old last day, beside a later first day or a status."""
    at_work = next((f"the row says {quote(label)}" for label in labels if label.lower() in _AT_WORK), None)
    # An offer that was taken back has its last day before its first too.
    is_gone = not at_work and any(label.lower() in _GONE for label in labels)
    if not is_gone and any(day and day > left_on for day in hired):
        return "the row has a later first day"
    return at_work


def _custom_title(sheet: Sheet) -> str:
    return sheet.title("leaves_on") or "leaves_on"
