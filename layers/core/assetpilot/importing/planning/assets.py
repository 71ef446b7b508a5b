"""A list of assets, with the locations, people and checkouts that it implies."""

from collections.abc import Iterator
from functools import partial

from assetpilot.domain.serials import identifies
from assetpilot.importing.matching.assets import AssetIndex
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.matching.registers import AmbiguousName, Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.asset_merger import AssetMerger
from assetpilot.importing.planning.components import link_components
from assetpilot.importing.planning.custody import Custody
from assetpilot.importing.record_past import CUSTODY, custody
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.assets import AssetRows, read_assets
from assetpilot.importing.understanding.holders import Holders
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import SourceSystem
from assetpilot.store.transaction import Row


def plan_assets(sheet: Sheet, plan: ImportPlan) -> Ledger:
    ledger, source = plan.ledger("assets"), sheet.source
    told = read_assets(sheet, plan.now.date())
    rows, holders = told.values, told.holders
    _match_locations(sheet, plan, told)
    known = AssetIndex(sheet, plan, rows)
    people = _match_holders(sheet, plan, holders, known)
    said = list(map(Custody, told.statuses, people, told.due_dates, holders.types, told.loan_starts))
    merger = AssetMerger(sheet, plan, known, holders)
    listed: dict[int, Row] = {}
    # The row of an asset that was merged away counts only where the kept asset has no row of its own.
    for index in plan.counting("Matching rows", sorted(told.order, key=known.is_of_twin)):
        row, source_id = rows[index], known.source_ids[index]
        if not (sheet.is_faulty(index) or row["tag"] or row["serial"] or row["name"] or row["model"] or source_id):
            sheet.error(index, None, "An asset needs a tag, a serial, a name or a model.")
        asset = known.find(index)
        if asset is None:
            tag = known.tags[index]
            asset = ledger.add({"tag": tag, "name": row["model"] or tag, "status": "available"})
        place = plan.earlier.places.get(asset["id"])
        if known.is_of_twin(index) and (place is not None or asset["id"] in ledger.claims):
            sheet.warn(index, None, f"This asset has been merged into {quote(asset['tag'])}, so its row is skipped.")
        elif place is not None and asset["id"] not in plan.earlier.listed_as_twins:
            _report_repeat(sheet, source, index, sheet.number_of(place), row, sheet.is_same_as(index, place))
        elif (first := ledger.claim(asset, index)) is not None:
            is_identical = (row, said[index]) == (rows[first], said[first])
            _report_repeat(sheet, source, index, sheet.numbers[first], row, is_identical)
        elif merger.merge(index, asset, row, said[index], told.check_ins[index]):
            listed[index] = asset
            if known.is_of_twin(index):
                plan.earlier.listed_as_twins.add(asset["id"])
    link_components(sheet, plan, listed, holders.parents, stated=not plan.earlier.is_batched)
    return ledger


def _match_locations(sheet: Sheet, plan: ImportPlan, told: AssetRows) -> None:
    register, ids, faults = Register(plan, "locations"), {}, {}
    for name in told.locations:
        try:
            ids[name] = register.find_or_add(name)["id"]
        except AmbiguousName as fault:
            faults[name] = fault.message
    for index, row in enumerate(told.values):
        if row["location"] in faults:
            sheet.error(index, "location", faults[row["location"]])
        row["location_id"] = ids.get(row.pop("location"))


def _match_holders(sheet: Sheet, plan: ImportPlan, holders: Holders, known: AssetIndex) -> list[int | None]:
    directory = Directory.carried_on(plan)
    precedents = partial(_holders_so_far, plan, known) if known.existing else None
    people = directory.resolve(sheet, "custodian", holders.mentions, precedents)
    for person, department in zip(people, holders.departments, strict=True):
        if person and department:
            directory.fill_in(person, "department", department)
    return people


def _holders_so_far(plan: ImportPlan, known: AssetIndex, index: int) -> Iterator[int]:
    """Who has the row's asset, and whom this source last named for it."""
    if asset := known.stored(index):
        current = custody(asset["status"], asset["custodian_id"])
        for each in (current, plan.memory.last_said("assets", asset, CUSTODY, current)):
            if each and (holder := each.partition(" ")[2]):
                yield int(holder)


def _report_repeat(sheet: Sheet, source: SourceSystem, index: int, first: int, row: Row, identical: bool) -> None:
    field = "tag" if row["tag"] else "serial" if identifies(row["serial"]) else "source_id"
    subject = quote(row[field]) if field in row else "This"
    repeat = f"{subject} is the same asset as row {first}"
    if identical:
        sheet.warn(index, field, f"{repeat}, and is skipped.")
    elif source.enrols:
        sheet.warn(index, field, f"{repeat}, which checked in no earlier, and is skipped.")
    else:
        sheet.error(index, field, f"{repeat}, with other values. Keep one row, or give each its own {field}.")
