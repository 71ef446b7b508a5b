"""What each row of a list of assets says, with people and places still as the file names them."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from assetpilot.domain.serials import is_placeholder
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.amounts import read_amounts
from assetpilot.importing.understanding.devices import adopt_device_columns, read_devices
from assetpilot.importing.understanding.enrolments import in_order, superseded
from assetpilot.importing.understanding.holders import Holders, read_holders
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.statuses import read_statuses
from assetpilot.importing.understanding.units import time_unit
from assetpilot.store.transaction import Row

MAX_WARRANTY_MONTHS = 600
LIKELY_YEARS_OF_WARRANTY, LIKELY_YEARS_OF_LIFE = 5, 10
PLANNED_DISPOSAL = "Planned disposal"
_LABELS = ("name", "category", "serial", "manufacturer", "model", "supplier", "order_number")


class AssetRows(NamedTuple):
    """Each list but the last two has an entry for every row."""

    values: list[Row]
    holders: Holders
    statuses: list[str | None]
    due_dates: list[date | None]
    loan_starts: list[date | None]
    check_ins: list[date | None]
    order: Sequence[int]
    """In which to take the rows."""
    locations: list[str]
    """All that are named."""


def read_assets(sheet: Sheet, today: date) -> AssetRows:
    check_ins = _plausible(sheet, "last_seen_on", today + timedelta(2))
    order = in_order(sheet.source, check_ins)
    holders = read_holders(sheet, superseded(sheet, order) if sheet.source.enrols else ())
    homes = sheet.text("location")
    return AssetRows(
        values=_read_values(sheet, today, holders, homes),
        holders=holders,
        statuses=_read_statuses(sheet, holders),
        due_dates=sheet.dates("due_on"),
        loan_starts=_loan_starts(sheet, holders),
        check_ins=check_ins,
        order=order,
        locations=[name for name in dict.fromkeys(homes + holders.places) if name],
    )


def _read_statuses(sheet: Sheet, holders: Holders) -> list[str | None]:
    statuses = read_statuses(sheet)
    if sheet.source.annotates:
        return statuses
    for index, (status, holder, label) in enumerate(
        zip(statuses, holders.mentions, sheet.prose("status"), strict=True)
    ):
        # Snipe-IT's "deployable" labels stay on an asset that is out.
        if status == "available" and any(holder) and "deploy" not in (label or "").lower():
            sheet.warn(index, "status", f"The row says {quote(label or '')} and names a holder, so it is checked out.")
    return statuses


def _loan_starts(sheet: Sheet, holders: Holders) -> list[date | None]:
    days = sheet.dates("checked_out_on")
    # Another system's own export has the last checkout of every asset that has come back.
    if any(days) and not (sheet.system or sheet.source.annotates) and not sheet.is_also_custom("checked_out_on"):
        for index, day in enumerate(days):
            if day and not any(holders.mentions[index]):
                sheet.warn(index, "checked_out_on", "The row names no holder, so the date is ignored.")
    return days


def _plausible(sheet: Sheet, field: str, latest: date) -> list[date | None]:
    days = sheet.dates(field)
    for index, day in enumerate(days):
        if day and day > latest:
            sheet.warn(index, field, f"{day} is too far in the future, and is read as blank.")
            days[index] = None
    return days


def _read_values(sheet: Sheet, today: date, holders: Holders, homes: list[str | None]) -> list[Row]:
    source, tags = sheet.source, sheet.text("tag")
    purchases = _plausible(sheet, "purchased_on", today + timedelta(3653))
    places = [placement or home for placement, home in zip(holders.places, homes, strict=True)]
    adopt_device_columns(sheet)
    extras = [sheet.extra(index) for index in range(len(sheet))]
    for extra, home, place in zip(extras, homes, places, strict=True):
        if home and home != place:
            extra.setdefault("Default Location", home)
    for index, more in holders.extras.items():
        extras[index].update(more)
    if not source.is_register:
        # Firmware reports a placeholder, such as "No Asset Tag", where no tag was set.
        tags = [None if tag and is_placeholder(tag) else tag for tag in tags]
    if source.aliases:
        # Several of another system's labels come to one status here.
        for extra, label in zip(extras, sheet.prose("status"), strict=True):
            if label:
                extra[f"Status in {source.name}"] = label
    columns: dict[str, Sequence[Any]] = {
        "tag": tags,
        **{field: sheet.text(field) for field in _LABELS},
        "location": places,
        "purchased_on": purchases,
        **_filled(read_amounts(sheet)),
        "warranty_until": _warranty_ends(sheet, purchases),
        "depreciation_months": [
            None if each is None else each.years * 12 + each.months + each.days // 30
            for each in _lengths(sheet, "depreciation_months", 600, LIKELY_YEARS_OF_LIFE)
        ],
        "notes": sheet.prose("notes"),
        **read_devices(sheet, extras),
        **_filled({"disposed_on": _disposals(sheet, today, extras)}),
        "extra": extras,
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _filled(columns: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """Most files have none of these, and then their rows need not carry them."""
    return {field: cells for field, cells in columns.items() if any(cell is not None for cell in cells)}


def _disposals(sheet: Sheet, today: date, extras: list[dict[str, str]]) -> list[date | None]:
    days = sheet.dates("disposed_on")
    for index, day in enumerate(days):
        if day and day > today:
            note = f"A date that is still to come is no disposal, and is kept as {quote(PLANNED_DISPOSAL)}."
            sheet.warn_of_cells("disposed_on", note)
            extras[index][PLANNED_DISPOSAL], days[index] = day.isoformat(), None
    return days


def _lengths(sheet: Sheet, field: str, most_months: int, likely_years: int) -> list[relativedelta | None]:
    """Numbers without a unit are months. If none is over `likely_years`, they may well be meant as years."""
    lengths = sheet.lengths(field, most_months)
    is_bare = not time_unit(sheet.title(field) or "") and all(map(str.isdecimal, filter(None, sheet.figures(field))))
    if is_bare and any(lengths) and all(not each.years and each.months <= likely_years for each in lengths if each):
        sheet.warn_of_column(field, "These are read as months. If they are years, add (years) to the header.")
    return lengths


def _warranty_ends(sheet: Sheet, purchases: list[date | None]) -> list[date | None]:
    ends = sheet.dates("warranty_until")
    lengths = _lengths(sheet, "warranty_months", MAX_WARRANTY_MONTHS, LIKELY_YEARS_OF_WARRANTY)
    for index, length in enumerate(lengths):
        if not length or ends[index]:
            continue
        bought = purchases[index]
        if bought and bought.year < date.max.year - MAX_WARRANTY_MONTHS // 11:
            ends[index] = bought + length
        else:
            sheet.warn(index, "warranty_months", "There is no purchase date to count the months from.")
    return ends
