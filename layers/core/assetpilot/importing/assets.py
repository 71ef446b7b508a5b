"""A list of assets, with the locations, people and checkouts that it implies."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from assetpilot.importing.custody import CHECKOUT_TYPES, STATUSES, Custodies, Custody
from assetpilot.importing.directory import Directory, mentions_in
from assetpilot.importing.identity import AssetIndex, has_generated_tag
from assetpilot.importing.named import Register
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.report import quote
from assetpilot.importing.sheet import Sheet
from assetpilot.store.transaction import Row

MAX_WARRANTY_MONTHS = 600
_LABELS = ("tag", "name", "category", "serial", "manufacturer", "model")


def plan_assets(sheet: Sheet, plan: Plan) -> Ledger:
    ledger = plan.ledger("assets")
    placements = sheet.text("checkout_location")
    rows = _read_rows(sheet, plan, placements)
    said = _read_custody(sheet, plan, placements)
    known = AssetIndex(sheet, plan, rows)
    custodies = Custodies(sheet, plan, known.existing)
    for index, row in enumerate(rows):
        if not (sheet.is_faulty(index) or row["tag"] or row["serial"] or row["name"] or row["model"]):
            sheet.error(index, None, "An asset needs a tag, a serial, a name or a model.")
        tag = known.tags[index]
        asset = known.find(index) or ledger.add({"tag": tag, "name": row["model"] or tag, "status": "available"})
        if (first := ledger.claim(asset, index)) is not None:
            _report_repeat(sheet, index, first, row, (row, said[index]) == (rows[first], said[first]))
            continue
        ledger.merge(asset, row if has_generated_tag(asset) else row | {"tag": None})
        known.note(index, asset)
        if not sheet.is_faulty(index):
            custodies.apply(index, asset, said[index])
    return ledger


def _read_rows(sheet: Sheet, plan: Plan, placements: list[str | None]) -> list[Row]:
    locations = Register(plan, "locations")
    homes, purchases = sheet.text("location"), sheet.dates("purchased_on")
    ids = {name: locations.find_or_add(name)["id"] for name in dict.fromkeys(homes + placements) if name}
    places = [placement or home for placement, home in zip(placements, homes, strict=True)]
    extras = [sheet.extra(index) for index in range(len(sheet))]
    for extra, home, place in zip(extras, homes, places, strict=True):
        if home and home != place:
            extra["Default Location"] = home
    columns: dict[str, Sequence[Any]] = {
        **{field: sheet.text(field) for field in _LABELS},
        "location_id": [place and ids[place] for place in places],
        "purchased_on": purchases,
        "purchase_cost": sheet.amounts("purchase_cost"),
        "warranty_until": _warranty_ends(sheet, purchases),
        "notes": sheet.prose("notes"),
        "extra": extras,
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _warranty_ends(sheet: Sheet, purchases: list[date | None]) -> list[date | None]:
    ends = sheet.dates("warranty_until")
    for index, months in enumerate(sheet.whole_numbers("warranty_months", 0, MAX_WARRANTY_MONTHS, "month")):
        if not months or ends[index]:
            continue
        bought = purchases[index]
        if bought and bought.year < date.max.year - MAX_WARRANTY_MONTHS // 12:
            ends[index] = bought + relativedelta(months=months)
        else:
            sheet.warn(index, "warranty_months", "There is no purchase date to count the months from.")
    return ends


def _read_custody(sheet: Sheet, plan: Plan, placements: list[str | None]) -> list[Custody]:
    types = sheet.choices("checkout_type", CHECKOUT_TYPES)
    mentions = mentions_in(sheet, "custodian")
    for index, placement in enumerate(placements):
        if placement and not (types[index] or any(mentions[index])):
            types[index] = "location"
    holders = Directory(plan).resolve(sheet, "custodian", mentions)
    return list(map(Custody, sheet.choices("status", STATUSES), holders, sheet.dates("due_on"), types))


def _report_repeat(sheet: Sheet, index: int, first: int, row: Row, identical: bool) -> None:
    field = "tag" if row["tag"] else "serial"
    repeat = f"{quote(row[field] or '')} is the same asset as row {sheet.numbers[first]}"
    if identical:
        sheet.warn(index, field, f"{repeat}, and is skipped.")
    else:
        sheet.error(index, field, f"{repeat}, with other values. Keep one row, or give each its own {field}.")
