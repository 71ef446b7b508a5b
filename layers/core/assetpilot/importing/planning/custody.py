"""An asset's status, custodian and open checkout, which must agree."""

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import NamedTuple

from assetpilot.domain.caching import read_once
from assetpilot.domain.records import GONE
from assetpilot.domain.sentences import advice, choice
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.record_past import custody
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import checkouts, loading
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

    @property
    def says_lent(self) -> bool:
        """A row that only names a holder may mean an owner."""
        return self.status == "checked_out" or self.checkout_type == "user" or self.due_on is not None

    def in_short(self) -> str:
        """What it would make of a new asset."""
        return custody(_status({"status": "available", "custodian_id": None}, self), self.holder)


class _Outcome(NamedTuple):
    status: str
    holder: int | None
    is_lent: bool


class Custodies:
    def __init__(self, sheet: Sheet, plan: ImportPlan, assets: Iterable[Row]) -> None:
        self._sheet, self._tx = sheet, plan.tx
        self._now, self._zone = plan.now, plan.zone
        self._assets = plan.ledger("assets")
        self._checkouts = plan.ledger("checkouts")
        self._held = [asset["id"] for asset in assets if asset["custodian_id"]]
        self._open = {checkout["asset_id"]: checkout for checkout in loading.open_checkouts(plan.tx, self._held)}
        self._judged: dict[str | None, str] = {}
        self._doubted: set[str | None] = set()
        if sheet.title("due_on"):
            plan.memory.recall("checkouts", (checkout["id"] for checkout in self._open.values()))

    def outcome(self, asset: Row, said: Custody) -> str:
        status, holder, _ = self._outcome(asset, said)
        return custody(status, holder)

    def apply(self, index: int, asset: Row, said: Custody) -> None:
        if said.status is None and said.holder not in (None, asset["custodian_id"]) and asset["status"] in _OUT_OF_USE:
            note = (
                f"{quote(asset['tag'])} stays "
                + choice(asset["status"])
                + " and is not checked out, since the row gives no status."
            )
            self._sheet.warn(index, "custodian", note)
            return
        status, holder, is_lent = self._outcome(asset, said)
        if status == "checked_out" and holder is None:
            field = "status" if said.status == "checked_out" else "checkout_type"
            self._sheet.error(index, field, "The asset is checked out, but the row does not say to whom.")
            return
        checkout, start = self._open.get(asset["id"]), self._start(index, said)
        if checkout and not (is_lent and checkout["person_id"] == holder):
            start = max(start if is_lent else self._now, checkout["out_at"])
            self._checkouts.assign(checkout, {"in_at": start})
            checkout = None
        had_it = holder == asset["custodian_id"] and asset["status"] not in GONE
        self._assets.assign(asset, {"status": status, "custodian_id": holder})
        if not is_lent:
            if said.due_on:
                self._sheet.warn(index, "due_on", "The asset is not checked out, so it has no due date.")
            if said.since and said.holder and not had_it and not self._sheet.is_also_custom("checked_out_on"):
                self._sheet.warn(index, "checked_out_on", "The holder has no loan, so the date is ignored.")
            if holder and status == "in_use" and not had_it:
                self._warn_if_unknown(index, asset)
        elif checkout is None:
            if had_it and said.since is None:
                start = min(start, self._held_since.get(asset["id"]) or start)
            loan = {"asset_id": asset["id"], "person_id": holder, "out_at": start, "due_on": said.due_on}
            self._checkouts.add(loan | {"implied": not said.says_lent})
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

    def _outcome(self, asset: Row, said: Custody) -> _Outcome:
        status = _status(asset, said)
        holder = said.holder or (None if status == "available" else asset["custodian_id"])
        if holder is None:
            return _Outcome(status, None, is_lent=False)
        has_loan = asset["id"] in self._open
        is_lent = self._is_lent(asset, said, status, has_loan)
        if status in ("checked_out", "in_use"):
            status = "checked_out" if is_lent else "in_use"
        # A borrower whose loan has ended does not stay on as the owner.
        return _Outcome(status, said.holder if has_loan and not is_lent else holder, is_lent)

    def _is_lent(self, asset: Row, said: Custody, status: str, has_loan: bool) -> bool:
        """Whether the asset's holder has it on loan, once the row has given it this status."""
        if status == "retired" or (status == "in_use" and said.checkout_type == "location" and not said.holder):
            return False
        held_as = self._held_as(asset)
        if status in _MAY_STAY_OUT:
            return has_loan or said.due_on is not None or (status == "maintenance" and held_as == "personal")
        if held_as == "personal":
            return True
        if said.due_on and (said.status != "in_use" or held_as == "unknown"):
            return True
        if said.holder == asset["custodian_id"] and asset["status"] in ("checked_out", "in_use"):
            return has_loan  # For one holder, the two statuses say the same.
        if status == "in_use":
            return has_loan and not said.holder and held_as == "unknown"
        return said.says_lent or not said.holder or held_as == "unknown"

    def _held_as(self, asset: Row) -> str:
        category = asset["category"]
        if category not in self._judged:
            self._judged[category] = checkouts.held_as(self._tx, category)
        return self._judged[category]

    @read_once
    def _held_since(self) -> dict[int, datetime | None]:
        return checkouts.held_since(self._tx, (each for each in self._held if each not in self._open))

    def _warn_if_unknown(self, index: int, asset: Row) -> None:
        category = asset["category"]
        if category not in self._doubted and self._held_as(asset) == "unknown":
            self._doubted.add(category)
            which = f"of the category {quote(category)}" if category else "without a category"
            note = f"It is not known whether assets {which} are personal devices, so their holders have no loan."
            self._sheet.warn(index, "category", note + advice("settle_category"))

    def _start(self, index: int, said: Custody) -> datetime:
        if said.since is None or not said.holder:
            return self._now
        if (start := datetime.combine(said.since, time(), self._zone)) > self._now:
            self._sheet.warn(index, "checked_out_on", f"{said.since} is in the future, so the loan starts now.")
        return min(start, self._now)


def _status(asset: Row, said: Custody) -> str:
    """As the row's words have it, whatever the category."""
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
