"""A list of assets, with the locations, people and checkouts that it implies."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from assetpilot.domain.serials import identifies, is_placeholder
from assetpilot.importing.matching.assets import AssetIndex, shared_serials
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import Ledger, Plan, fold
from assetpilot.importing.planning.asset_merger import AssetMerger
from assetpilot.importing.planning.components import link_components
from assetpilot.importing.planning.custody import Custody
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.holders import Holders, read_holders
from assetpilot.importing.understanding.lookalikes import adopt_lookalikes
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.statuses import read_statuses
from assetpilot.importing.understanding.systems import Source, recognise
from assetpilot.importing.understanding.units import time_unit
from assetpilot.store.transaction import Row

MAX_WARRANTY_MONTHS = 600
_LABELS = ("name", "category", "serial", "manufacturer", "model", "supplier", "order_number")


def plan_assets(sheet: Sheet, plan: Plan) -> Ledger:
    ledger = plan.ledger("assets")
    source = recognise(sheet)
    adopt_lookalikes(sheet)
    check_ins = _plausible(sheet, "last_seen_on", plan.now.date() + timedelta(2))
    order = in_order(source, check_ins)
    holders = read_holders(sheet, plan, source, _superseded(sheet, order) if source.enrols else ())
    rows = _read_rows(sheet, plan, source, holders)
    said = _read_custodies(sheet, source, holders)
    known = AssetIndex(sheet, plan, source, rows)
    merger = AssetMerger(sheet, plan, known, holders)
    listed: dict[int, Row] = {}
    for index in plan.counting("Matching rows", order):
        row, source_id = rows[index], known.source_ids[index]
        if not (sheet.is_faulty(index) or row["tag"] or row["serial"] or row["name"] or row["model"] or source_id):
            sheet.error(index, None, "An asset needs a tag, a serial, a name or a model.")
        asset = known.find(index)
        if asset is None:
            tag = known.tags[index]
            asset = ledger.add({"tag": tag, "name": row["model"] or tag, "status": "available"})
        if (place := plan.earlier.places.get(asset["id"])) is not None:
            _report_repeat(sheet, source, index, sheet.number_of(place), row, sheet.is_same_as(index, place))
        elif (first := ledger.claim(asset, index)) is not None:
            is_identical = (row, said[index]) == (rows[first], said[first])
            _report_repeat(sheet, source, index, sheet.numbers[first], row, is_identical)
        elif merger.merge(index, asset, row, said[index], check_ins[index]):
            listed[index] = asset
    link_components(sheet, plan, listed, holders.parents, stated=not plan.earlier.is_batched)
    return ledger


def in_order(source: Source, check_ins: list[date | None]) -> Sequence[int]:
    """Of a device's enrolments, the one that checked in last comes first, and so counts."""
    indexes = range(len(check_ins))
    return sorted(indexes, key=lambda index: check_ins[index] or date.min, reverse=True) if source.enrols else indexes


def _plausible(sheet: Sheet, field: str, latest: date) -> list[date | None]:
    days = sheet.dates(field)
    for index, day in enumerate(days):
        if day and day > latest:
            sheet.warn(index, field, f"{day} is too far in the future, and is read as blank.")
            days[index] = None
    return days


def _read_custodies(sheet: Sheet, source: Source, holders: Holders) -> list[Custody]:
    statuses = read_statuses(sheet, source)
    for index, (status, holder, label) in enumerate(zip(statuses, holders.people, sheet.prose("status"), strict=True)):
        # Snipe-IT's "deployable" labels stay on an asset that is out.
        if holder and status == "available" and not source.annotates and "deploy" not in (label or "").lower():
            sheet.warn(index, "status", f"The row says {quote(label or '')} and names a holder, so it is checked out.")
    return list(
        map(Custody, statuses, holders.people, sheet.dates("due_on"), holders.types, sheet.dates("checked_out_on"))
    )


def _superseded(sheet: Sheet, order: Sequence[int]) -> list[int]:
    """The rows of a device's earlier enrolments."""
    tags, serials = sheet.prose("tag"), sheet.prose("serial")
    latest: dict[tuple[str | None, str], int] = {}
    shared = shared_serials(sheet)
    return [
        at
        for at in order
        if identifies(serials[at])
        and fold(serials[at]) not in shared
        and latest.setdefault((tags[at], fold(serials[at])), at) != at
    ]


def _read_rows(sheet: Sheet, plan: Plan, source: Source, holders: Holders) -> list[Row]:
    locations = Register(plan, "locations")
    tags, homes, purchases = (
        sheet.text("tag"),
        sheet.text("location"),
        _plausible(sheet, "purchased_on", plan.now.date() + timedelta(3653)),
    )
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
        "depreciation_months": [
            each.years * 12 + each.months + each.days // 30 or None if each else None
            for each in sheet.lengths("depreciation_months", 600)
        ],
        "notes": sheet.prose("notes"),
        "extra": extras,
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _warranty_ends(sheet: Sheet, purchases: list[date | None]) -> list[date | None]:
    ends, lengths = sheet.dates("warranty_until"), sheet.lengths("warranty_months", MAX_WARRANTY_MONTHS)
    is_bare = not time_unit(sheet.title("warranty_months") or "") and all(
        map(str.isdecimal, filter(None, sheet.prose("warranty_months")))
    )
    if is_bare and any(lengths) and all(not each.years and each.months <= 5 for each in lengths if each):
        sheet.warn_of_column(
            "warranty_months", "These are read as months. If they are years, add (years) to the header."
        )
    for index, length in enumerate(lengths):
        if not length or ends[index]:
            continue
        bought = purchases[index]
        if bought and bought.year < date.max.year - MAX_WARRANTY_MONTHS // 11:
            ends[index] = bought + length
        else:
            sheet.warn(index, "warranty_months", "There is no purchase date to count the months from.")
    return ends


def _report_repeat(sheet: Sheet, source: Source, index: int, first: int, row: Row, identical: bool) -> None:
    field = "tag" if row["tag"] else "serial" if identifies(row["serial"]) else "source_id"
    subject = quote(row[field]) if field in row else "This"
    repeat = f"{subject} is the same asset as row {first}"
    if identical:
        sheet.warn(index, field, f"{repeat}, and is skipped.")
    elif source.enrols:
        sheet.warn(index, field, f"{repeat}, which checked in no earlier, and is skipped.")
    else:
        sheet.error(index, field, f"{repeat}, with other values. Keep one row, or give each its own {field}.")
