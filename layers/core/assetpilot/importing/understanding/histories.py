"""Tells a list of what has happened to assets from a register. It has their tags, and would pass for their fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal

from assetpilot.domain.keys import fold
from assetpilot.domain.kinds.checkouts import BORROWER_COLUMNS
from assetpilot.importing.headers.columns import field_positions, spelling_key
from assetpilot.importing.headers.words import loan_event, meanings_of
from assetpilot.importing.understanding import money
from assetpilot.importing.understanding.contents import Sample
from assetpilot.importing.understanding.judging import MOST_JUDGED, Judgement, giving, judge
from assetpilot.importing.understanding.periods import periods_in
from assetpilot.store.transaction import Row

FindAssets = Callable[[Iterable[str], Iterable[str]], list[Row]]
"""Gives the inventory's assets that have any of these tags, or of these serials."""

_EVENTS = ("repair", "problem", "service", "completed")
_DESCRIBING = ("name", "model", "category", "purchased_on")
_OF_A_REGISTER = ("purchased_on", "warranty_until", "warranty_months", "depreciation_months")
# These say that the asset came back, whereas a Return Date may be the day that was agreed.
_CHECK_INS = {"inat", "checkin", "checkindate", "datein", "signedin"}


def plain_history(header: Sequence[str], sample: Sample, find_assets: FindAssets) -> str | None:
    """The kind of a list that can only be a history."""
    as_assets, as_tasks, as_loans = (
        judge(header, sample, kind, field_positions(header, kind)).read
        for kind in ("assets", "maintenance", "checkouts")
    )
    if not as_assets.keys().isdisjoint(_OF_A_REGISTER):
        return None
    if "purchase_cost" not in as_assets and _is_of_loans(header, sample, as_loans, as_assets):
        # Until something has come back, the list could as well be a register, whose assets are still to be added.
        has_no_return = "in_at" in as_loans and not sample.values(as_loans["in_at"])
        if has_no_return and header[as_loans["in_at"]] != "in_at":
            names = set(sample.values(as_loans["asset"]))
            is_register = not as_assets.keys().isdisjoint(_DESCRIBING) or len(find_assets(names, names)) * 2 <= len(
                names
            )
            return None if is_register else "checkouts"
        return "checkouts"
    is_bought = "purchase_cost" in as_assets and "purchase" in meanings_of(header[as_assets["purchase_cost"]])
    return "maintenance" if not is_bought and _is_of_work(header, as_tasks, as_assets) else None


def _is_of_loans(header: Sequence[str], sample: Sample, read: Mapping[str, int], as_assets: Mapping[str, int]) -> bool:
    if not ({"asset", "out_at"} <= read.keys() and any(each in read for each in BORROWER_COLUMNS)):
        return False
    # A plain Name is as likely the asset's.
    if "person" in read and meanings_of(header[read["person"]]) == {"name"}:
        return False
    if "action" in read:
        return "item_type" in read or any(map(loan_event, sample.values(read["action"])))
    if "in_at" not in read:
        return header[read["out_at"]] == "out_at"
    title = header[read["in_at"]]
    if "returned" not in meanings_of(title) and spelling_key(title) not in _CHECK_INS:
        return False
    if sample.share(read["in_at"], "date") == 0 or meanings_of(header[read["out_at"]]) == {"date"}:
        return False
    return "status" not in as_assets or "check-in" in map(loan_event, sample.values(as_assets["status"]))


def _is_of_work(header: Sequence[str], read: Mapping[str, int], as_assets: Mapping[str, int]) -> bool:
    if "asset" not in read or read.keys().isdisjoint(("started_on", "completed_on")):
        return False
    meanings = {field: meanings_of(header[at]) for field, at in read.items()}
    if "kind" in read or "problem" in meanings.get("work_done", ()):
        # Beside a register's other columns, these may tell only of each asset's latest repair.
        return "started_on" in read or as_assets.keys().isdisjoint(("category", "custodian", "location"))
    if "started_on" in read:
        return "completed" in meanings.get("completed_on", ()) and "cost" in read
    is_day_of_work = bool(meanings["completed_on"] & {"repair", "completed"})
    return is_day_of_work and "cost" in read and as_assets.keys().isdisjoint(("model", "category", "custodian"))


class History:
    def __init__(self, header: Sequence[str], sample: Sample, as_assets: Judgement, find_assets: FindAssets) -> None:
        self._header, self._sample, self._find_assets = header, sample, find_assets
        self._read = as_assets.read
        self._firm = as_assets.read.keys() - as_assets.vague
        self._meanings = list(map(meanings_of, header[:MOST_JUDGED]))

    def lists_repairs(self) -> bool:
        """A register may have a ticket or a date of service too, so those count only where no asset is described."""
        has_problem = any("problem" in each and each <= {"problem", "description", "type"} for each in self._meanings)
        has_work = any(each - {"asset"} == {"repair", "type"} for each in self._meanings)
        has_cost = {"cost"} in self._meanings
        jobs = sum(each - {"name", "number", "id"} == {"job"} for each in self._meanings)
        days_of_work = self._dated({"completed"}, *({event, "date"} for event in _EVENTS))
        days = self._dated({"date"})
        signs = jobs + bool(days_of_work or days)
        if (has_problem and has_cost) or ((has_problem or has_work) and signs > 0):
            return True
        if not self._firm.isdisjoint(_DESCRIBING):
            return False
        if has_problem and {"repair", "cost"} in self._meanings:
            return True
        if signs + has_cost < 2:
            return False
        # A plain date and a cost are as likely those of the purchase.
        return bool(jobs or days_of_work) or self._reprices_assets(days)

    def lists_sales(self) -> bool:
        """A register has a date of disposal in a few of its rows, and a sale's price under a header of its own."""
        about_sales = [at for at, each in enumerate(self._meanings) if each & {"sale", "buyer"}]
        has_own_price = any(self._meanings[at] & {"cost", "amount"} for at in about_sales)
        price = self._read.get("purchase_cost")
        if not about_sales or has_own_price or price is None or "purchase" in meanings_of(self._header[price]):
            return False
        prices = len(self._sample.values(price))
        telling = [at for at in about_sales if self._tells_of_sales(at, prices)]
        if not (prices and telling):
            return False
        # A buyer may be the company's own, and the cost beside a date of purchase may be that purchase's.
        is_plain = "purchased_on" not in self._read and any("sale" in self._meanings[at] for at in telling)
        return is_plain or self._reprices_assets(telling)

    def lists_ended_loans(self) -> bool:
        """A date of return alone may be the day that is due, and a check-in may be a device's call home."""
        may_name_borrower = "checked_out_on" in self._read and frozenset({"name"}) in self._meanings
        if not (may_name_borrower or any(each in self._read for each in giving("custodian"))):
            return False
        ends = self._ends_of_periods()
        if "checked_out_on" in self._read:
            ends += self._dated({"return"}, {"return", "date"})
        return bool(self._dated({"returned"}, {"returned", "date"})) or any(map(self._sample.has_mostly_passed, ends))

    def _tells_of_sales(self, at: int, prices: int) -> bool:
        if self._sample.share(at, "flag") == 1 or len(self._sample.values(at)) * 2 <= prices:
            return False
        # A disposal that is still to come is a register's plan.
        return not self._sample.share(at, "date") or self._sample.has_mostly_passed(at)

    def _ends_of_periods(self) -> list[int]:
        ends = []
        for starting, ending in periods_in(self._header[:MOST_JUDGED]):
            if "checked_out_on" in self._read or any(self._sample.share(at, "date") for at in starting):
                ends += ending
        return ends

    def _reprices_assets(self, events: list[int]) -> bool:
        """Most of the rows about known assets give another cost, and are not rows of a register that comes again."""
        key = "tag" if "tag" in self._read else "serial"
        if key not in self._read or "purchase_cost" not in self._read:
            return False
        named, price = self._read[key], self._read["purchase_cost"]
        names = self._sample.values(named)
        assets = self._find_assets(names, ()) if key == "tag" else self._find_assets((), names)
        known = {fold(asset[key]): asset for asset in assets}
        mark = money.column_mark(set(self._sample.values(price)))
        changes = []
        for cells in self._sample.rows:
            if cells[price] and (asset := known.get(fold(cells[named]))):
                is_repeat = all(cells[at] == asset["extra"].get(self._header[at], "") for at in events)
                changes.append(not is_repeat and not _is_same_amount(cells[price], mark, asset["purchase_cost"]))
        return sum(changes) * 2 > len(changes)

    def _dated(self, *meanings: set[str]) -> list[int]:
        return [at for at, each in enumerate(self._meanings) if each in meanings and self._sample.share(at, "date")]


def _is_same_amount(text: str, mark: str | None, stored: Decimal | None) -> bool:
    try:
        return money.parse_money(text, "." if money.is_plain(text) else mark) == stored
    except ValueError:
        return False
