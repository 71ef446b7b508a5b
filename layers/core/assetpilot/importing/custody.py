"""An asset's status, custodian and open checkout, which must agree."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from assetpilot.importing.plan import Plan
from assetpilot.importing.sheet import Sheet
from assetpilot.store import loading
from assetpilot.store.transaction import Row

_MAY_STAY_OUT = ("maintenance", "lost")


class Custody(NamedTuple):
    """What one row says."""

    status: str | None
    holder: int | None
    due_on: date | None
    checkout_type: str | None


class Custodies:
    def __init__(self, sheet: Sheet, plan: Plan, assets: Iterable[Row]) -> None:
        self._sheet = sheet
        self._now = plan.now
        self._assets = plan.ledger("assets")
        self._checkouts = plan.ledger("checkouts")
        held = [asset["id"] for asset in assets if asset["custodian_id"]]
        self._open = {checkout["asset_id"]: checkout for checkout in loading.open_checkouts(plan.tx, held)}

    def apply(self, index: int, asset: Row, said: Custody) -> None:
        status = _status(asset, said)
        holder = said.holder or (None if status == "available" else asset["custodian_id"])
        if status == "checked_out" and holder is None:
            field = "status" if said.status == "checked_out" else "checkout_type"
            self._sheet.error(index, field, "The asset is checked out, but the row does not say to whom.")
            return
        checkout = self._open.get(asset["id"])
        stays_out = status in _MAY_STAY_OUT and holder and (checkout or said.due_on)
        is_out = status == "checked_out" or stays_out
        if checkout and not (is_out and checkout["person_id"] == holder):
            self._checkouts.assign(checkout, {"in_at": max(self._now, checkout["out_at"])})
            checkout, holder = None, said.holder
        self._assets.assign(asset, {"status": status, "custodian_id": holder})
        if not is_out:
            if said.due_on:
                self._sheet.warn(index, "due_on", "The asset is not checked out, so the date is ignored.")
        elif checkout is None:
            opened = {
                "asset_id": asset["id"],
                "person_id": holder,
                "out_at": self._now,
                "due_on": said.due_on,
            }
            self._checkouts.add(opened)
            self._assets.touch(asset)
        elif said.due_on and said.due_on != checkout["due_on"]:
            self._checkouts.assign(checkout, {"due_on": said.due_on})
            self._assets.touch(asset)


def _status(asset: Row, said: Custody) -> str:
    current: str = asset["status"]
    if said.status not in (None, "available", "deployed"):
        return str(said.status)
    if said.checkout_type == "location":
        return current if said.status is None and current in ("retired", *_MAY_STAY_OUT) else "in_use"
    if said.status is None and said.holder and said.holder == asset["custodian_id"]:
        return current
    if said.holder or said.checkout_type == "user":
        return "checked_out"
    if said.status == "deployed":
        return "checked_out" if current == "checked_out" else "in_use"
    return said.status or current
