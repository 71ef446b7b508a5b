"""A list of assets, with the locations, people and checkouts that it implies."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from assetpilot.domain.serials import identifies, is_placeholder
from assetpilot.importing.custody import Custodies, Custody
from assetpilot.importing.holders import Holders, read_holders
from assetpilot.importing.identity import AssetIndex, has_generated_tag
from assetpilot.importing.named import Register
from assetpilot.importing.plan import Ledger, Plan, fold
from assetpilot.importing.report import quote
from assetpilot.importing.sheet import Sheet
from assetpilot.importing.sources import Source, recognise
from assetpilot.importing.statuses import read_statuses
from assetpilot.store.transaction import Row

MAX_WARRANTY_MONTHS = 600
_LABELS = ("name", "category", "serial", "manufacturer", "model")


def plan_assets(sheet: Sheet, plan: Plan) -> Ledger:
    ledger = plan.ledger("assets")
    source = recognise(sheet)
    check_ins = sheet.dates("last_seen_on")
    order = _in_order(source, check_ins)
    holders = read_holders(sheet, plan, source, _superseded(sheet, order) if source.enrols else ())
    rows = _read_rows(sheet, plan, source, holders)
    said = list(map(Custody, read_statuses(sheet, source), holders.people, sheet.dates("due_on"), holders.types))
    known = AssetIndex(sheet, plan, source, rows)
    provenance, custodies = known.provenance, Custodies(sheet, plan, known.existing)
    for index in plan.counting("Matching rows", order):
        row, source_id = rows[index], known.source_ids[index]
        if not (sheet.is_faulty(index) or row["tag"] or row["serial"] or row["name"] or row["model"] or source_id):
            sheet.error(index, None, "An asset needs a tag, a serial, a name or a model.")
        asset = known.find(index)
        if asset is None:
            tag = known.tags[index]
            asset = ledger.add({"tag": tag, "name": row["model"] or tag, "status": "available"})
        if (first := ledger.claim(asset, index)) is not None:
            _report_repeat(sheet, source, index, first, row, (row, said[index]) == (rows[first], said[first]))
            continue
        sighting = provenance.sight(asset, row["tag"], source_id, check_ins[index])
        if row["tag"] and has_generated_tag(asset):
            name = row["tag"] if asset["name"] == asset["tag"] else None
            ledger.merge(asset, {"tag": row["tag"], "name": name})
        sets_custody = any(said[index])
        ledger.merge(asset, provenance.admit(sighting, asset, _offered(row, asset), sets_custody))
        known.note(index, asset)
        if sets_custody and not sheet.is_faulty(index) and provenance.may_set_custody(sighting, asset):
            custodies.apply(index, asset, said[index])
            provenance.note_custody(sighting, asset)
    return ledger


def _in_order(source: Source, check_ins: list[date | None]) -> Sequence[int]:
    """Of a device's enrolments, the one that checked in last comes first, and so counts."""
    indexes = range(len(check_ins))
    return sorted(indexes, key=lambda index: check_ins[index] or date.min, reverse=True) if source.enrols else indexes


def _superseded(sheet: Sheet, order: Sequence[int]) -> list[int]:
    """The rows of a device's earlier enrolments."""
    tags, serials = sheet.prose("tag"), sheet.prose("serial")
    latest: dict[tuple[str | None, str], int] = {}
    return [
        at for at in order if identifies(serials[at]) and latest.setdefault((tags[at], fold(serials[at])), at) != at
    ]


def _offered(row: Row, asset: Row) -> Row:
    """The row without its tag, and without a placeholder that would replace a real serial."""
    keeps_serial = identifies(asset["serial"]) and not identifies(row["serial"])
    return row | {"tag": None, "serial": None if keeps_serial else row["serial"]}


def _read_rows(sheet: Sheet, plan: Plan, source: Source, holders: Holders) -> list[Row]:
    locations = Register(plan, "locations")
    tags, homes, purchases = sheet.text("tag"), sheet.text("location"), sheet.dates("purchased_on")
    ids = {name: locations.find_or_add(name)["id"] for name in dict.fromkeys(homes + holders.places) if name}
    places = [placement or home for placement, home in zip(holders.places, homes, strict=True)]
    extras = [sheet.extra(index) for index in range(len(sheet))]
    for extra, home, place in zip(extras, homes, places, strict=True):
        if home and home != place:
            extra.setdefault("Default Location", home)
    for index, more in holders.extras.items():
        extras[index].update(more)
    if not source.is_register:
        # Firmware answers "No Asset Tag".
        tags = [None if tag and is_placeholder(tag) else tag for tag in tags]
    if source.aliases:
        # Several of another system's labels come to one status here.
        for extra, label in zip(extras, sheet.prose("status"), strict=True):
            if label:
                extra[f"Status in {source.name}"] = label
    columns: dict[str, Sequence[Any]] = {
        "tag": tags,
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


def _report_repeat(sheet: Sheet, source: Source, index: int, first: int, row: Row, identical: bool) -> None:
    field = "tag" if row["tag"] else "serial" if identifies(row["serial"]) else "source_id"
    subject = quote(row[field]) if field in row else "This"
    repeat = f"{subject} is the same asset as row {sheet.numbers[first]}"
    if identical:
        sheet.warn(index, field, f"{repeat}, and is skipped.")
    elif source.enrols:
        sheet.warn(index, field, f"{repeat}, which checked in no earlier, and is skipped.")
    else:
        sheet.error(index, field, f"{repeat}, with other values. Keep one row, or give each its own {field}.")
