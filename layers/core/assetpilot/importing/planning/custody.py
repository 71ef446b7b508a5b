"""An asset's status, custodian and open checkout, which must agree."""

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import NamedTuple

from assetpilot.domain.sentences import choice
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.record_past import custody
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row

_MAY_STAY_OUT = ("maintenance", "lost")
_OUT_OF_USE = ("retired", *_MAY_STAY_OUT)


class Custody(NamedTuple):
    """What one row says."""

    status: str | None
    holder: int | None
    due_on: date | None
    checkout_type: str | None
    since: date | None = None

    def in_short(self) -> str:
        """What it would make of a new asset."""
        return custody(_status({"status": "available", "custodian_id": None}, self), self.holder)


class Custodies:
    def __init__(self, sheet: Sheet, plan: ImportPlan, assets: Iterable[Row]) -> None:
        self._sheet = sheet
        self._now, self._zone = plan.now, plan.zone
        self._assets = plan.ledger("assets")
        self._checkouts = plan.ledger("checkouts")
        held = [asset["id"] for asset in assets if asset["custodian_id"]]
        self._open = {checkout["asset_id"]: checkout for checkout in loading.open_checkouts(plan.tx, held)}
        if sheet.title("due_on"):
            plan.memory.recall("checkouts", (checkout["id"] for checkout in self._open.values()))

    def outcome(self, asset: Row, said: Custody) -> str:
        status = _status(asset, said)
        return custody(status, said.holder or (None if status == "available" else asset["custodian_id"]))

    def apply(self, index: int, asset: Row, said: Custody) -> None:
        if said.status is None and said.holder not in (None, asset["custodian_id"]) and asset["status"] in _OUT_OF_USE:
            note = (
                f"{quote(asset['tag'])} stays "
                + choice(asset["status"])
                + " and is not checked out, since the row gives no status."
            )
            self._sheet.warn(index, "custodian", note)
            return
        status = _status(asset, said)
        holder = said.holder or (None if status == "available" else asset["custodian_id"])
        if status == "checked_out" and holder is None:
            field = "status" if said.status == "checked_out" else "checkout_type"
            self._sheet.error(index, field, "The asset is checked out, but the row does not say to whom.")
            return
        checkout, start = self._open.get(asset["id"]), self._start(index, said)
        stays_out = status in _MAY_STAY_OUT and holder and (checkout or said.due_on)
        is_out = status == "checked_out" or stays_out
        if checkout and not (is_out and checkout["person_id"] == holder):
            start = max(start if is_out else self._now, checkout["out_at"])
            self._checkouts.assign(checkout, {"in_at": start})
            checkout, holder = None, said.holder
        self._assets.assign(asset, {"status": status, "custodian_id": holder})
        if not is_out:
            if said.due_on:
                self._sheet.warn(index, "due_on", "The asset is not checked out, so the date is ignored.")
        elif checkout is None:
            self._checkouts.add({"asset_id": asset["id"], "person_id": holder, "out_at": start, "due_on": said.due_on})
            self._assets.touch(asset)
        else:
            self.extend(asset, said)

    def extend(self, asset: Row, said: Custody) -> None:
        """Gives the open loan the row's due date, if the row is about that loan."""
        checkout = self._open.get(asset["id"])
        if checkout and said.due_on and said.holder in (None, checkout["person_id"]):
            self._checkouts.merge(checkout, {"due_on": said.due_on})
            if checkout["id"] in self._checkouts.updated:
                self._assets.touch(asset)

    def _start(self, index: int, said: Custody) -> datetime:
        if said.since is None or not said.holder:
            return self._now
        if (start := datetime.combine(said.since, time(), self._zone)) > self._now:
            self._sheet.warn(index, "checked_out_on", f"{said.since} is in the future, so the loan starts now.")
        return min(start, self._now)


def _status(asset: Row, said: Custody) -> str:
    current: str = asset["status"]
    if said.status not in (None, "available", "deployed"):
        return str(said.status)
    if said.checkout_type == "location":
        return current if said.status is None and current in _OUT_OF_USE else "in_use"
    if said.status is None and said.holder and said.holder == asset["custodian_id"]:
        return current
    if said.holder or said.checkout_type == "user":
        return "checked_out"
    if said.status == "deployed":
        return "checked_out" if current == "checked_out" else "in_use"
    return said.status or current
