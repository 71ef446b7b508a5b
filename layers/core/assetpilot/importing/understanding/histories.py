"""Tells a list of what has happened to assets from a register. It has their tags, and would pass for their fields."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from assetpilot.domain.keys import fold
from assetpilot.importing.headers.words import meanings_of, words_of
from assetpilot.importing.understanding import money
from assetpilot.importing.understanding.contents import Sample
from assetpilot.importing.understanding.judging import MOST_JUDGED, Judgement, giving
from assetpilot.store.transaction import Row

FindAssets = Callable[[Iterable[str], Iterable[str]], list[Row]]
"""Gives the inventory's assets that have any of these tags, or of these serials."""

_EVENTS = ("repair", "problem", "service", "completed")
_DESCRIBING = ("name", "model", "category", "purchased_on")
# Alone, most of these mean nothing, so they are not in the vocabulary.
_PERIODS = (
    ({"from", "start", "out"}, {"to", "until", "till", "end", "in"}),
    ({"du", "debut"}, {"au", "fin"}),
    ({"von", "beginn"}, {"bis", "ende"}),
    ({"desde", "inicio"}, {"hasta", "fin"}),
)
_BESIDE_A_PERIOD = {"date", "loan", "de", "datum", "fecha"}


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
        if not self._firm.isdisjoint(_DESCRIBING) or signs + has_cost < 2:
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
        if not any(each in self._read for each in giving("custodian")):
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
        titles = map(words_of, self._header[:MOST_JUDGED])
        words = [" ".join(word for word in title if word not in _BESIDE_A_PERIOD) for title in titles]
        ends = []
        for starting, ending in _PERIODS:
            has_start = any(word in starting and self._sample.share(at, "date") for at, word in enumerate(words))
            if has_start or "checked_out_on" in self._read:
                ends += [at for at, word in enumerate(words) if word in ending]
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
