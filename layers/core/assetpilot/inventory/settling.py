"""Settling discrepancies: the inventory's value stays, or the source's is taken as a person's own edit would be."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.kinds.declaration import Field
from assetpilot.inventory import rules, saving
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.shapes import change_shape
from assetpilot.store.inventory import disputes, editing, loading
from assetpilot.store.transaction import Row

Winner = Literal["source", "inventory"]
_LINKS = BY_NAME["discrepancies"].links
_MAY_STAY_OUT = ("maintenance", "lost")


def settle(context: WriteContext, ids: Collection[int], winner: Winner) -> list[str]:
    """All or none. Returns what looks wrong or was done besides."""
    chosen = _locked(context, ids)
    settlements = [
        {link.column: each[link.column] for link in _LINKS}
        | {"field": _field_name(each), "source": each["source"], "winner": winner, "discrepancy": each["id"]}
        for each in chosen
    ]
    editing.insert_all(context.tx, BY_NAME["settlements"], settlements)
    if winner == "inventory":
        return []
    warnings = _take_custody(context, [each for each in chosen if each["said_status"]])
    for link in _LINKS:
        warnings += _take_values(
            context, link, [each for each in chosen if each[link.column] and not each["said_status"]]
        )
    return warnings


def _locked(context: WriteContext, ids: Collection[int]) -> list[Row]:
    """As they are once other writers have finished with their records."""
    seen = disputes.unsettled(context.tx, ids)
    # People come first, as they do in a loan and in an offboarding.
    for link in reversed(_LINKS):
        editing.lock_rows(context.tx, link.to, filter(None, (each[link.column] for each in seen)), linkable=True)
    chosen = disputes.unsettled(context.tx, ids)
    if gone := set(ids) - {each["id"] for each in chosen}:
        message = f"Nothing was changed: there is no discrepancy {min(gone)}. It may have been settled, or have ended."
        raise AssetPilotError("not_found", message)
    return chosen


def _take_values(context: WriteContext, link: Field, chosen: Sequence[Row]) -> list[str]:
    kind = BY_TABLE[link.to]
    records = {row["id"]: row for row in editing.lock_rows(context.tx, kind.table, (d[link.column] for d in chosen))}
    given: dict[int, Row] = {record_id: {} for record_id in records}
    for each in _agreed(chosen, link.column, records):
        field = kind[each["field"]]
        value = int(each["said"]) if field.type in ("link", "whole") else each["said"]
        given[each[link.column]][field.edit_name] = value == "true" if field.type == "flag" else value
    edits = [
        Edit(records[id], change_shape(kind.name).model_validate(values).given(), _title(records[id]))
        for id, values in given.items()
    ]
    return saving.save(replace(context, kind=kind), edits) if edits else []


def _take_custody(context: WriteContext, chosen: Sequence[Row]) -> list[str]:
    tx, now = context.tx, context.clock.now()
    assets = {row["id"]: row for row in editing.lock_rows(tx, "assets", (each["asset_id"] for each in chosen))}
    loans = {loan["asset_id"]: loan for loan in loading.open_checkouts(tx, assets)}
    changes, ended, begun = {}, {}, []
    for each in _agreed(chosen, "asset_id", assets):
        asset, loan = assets[each["asset_id"]], loans.get(each["asset_id"])
        status, holder = _custody_after(asset, each)
        stays_out = loan and loan["person_id"] == holder and status in ("checked_out", *_MAY_STAY_OUT)
        if loan and not stays_out:
            ended[loan["id"]] = {"in_at": max(loan["out_at"], now)}
        if status == "checked_out" and not stays_out:
            begun.append({"asset_id": asset["id"], "person_id": holder, "out_at": now})
        changes[asset["id"]] = {"status": status, "custodian_id": holder}
    editing.update_all(tx, "checkouts", ended)
    editing.update_all(tx, "assets", changes)
    if begun:
        editing.insert_all(tx, BY_NAME["checkouts"], begun)
    return rules.in_words(rules.enforce(tx, context.clock.local_now()))


def _custody_after(asset: Row, dispute: Row) -> tuple[str, int | None]:
    status, holder = dispute["said_status"], dispute["said_holder"]
    if status in _MAY_STAY_OUT:
        return status, holder or asset["custodian_id"]
    if status == "checked_out" and holder is None:
        message = f"Nothing was changed: {dispute['source']} does not say to whom {asset['tag']} is checked out."
        raise AssetPilotError("conflict", message)
    if status == "checked_out" and dispute["held_as"] == "installed" and asset["status"] != "checked_out":
        return "in_use", holder
    return status, holder


def _agreed(chosen: Sequence[Row], link: str, records: dict[int, Row]) -> list[Row]:
    """One for each record and field."""
    firsts: dict[tuple[int, str], Row] = {}
    for each in chosen:
        first = firsts.setdefault((each[link], each["name"]), each)
        if any(first[key] != each[key] for key in ("said", "said_status", "said_holder")):
            message = (
                f"Nothing was changed: {first['source']} and {each['source']} say different things of the "
                f"{_field_name(each)} of {_title(records[each[link]])}. Take one source at a time."
            )
            raise AssetPilotError("ambiguous", message)
    return list(firsts.values())


def _field_name(dispute: Row) -> str:
    name: str = dispute["field"]
    return name if name.startswith(EXTRA_PREFIX) else name.removesuffix("_id")


def _title(record: Row) -> str:
    return str(record.get("tag") or record["name"])
