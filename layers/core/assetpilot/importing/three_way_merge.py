"""Changes a field only when its source has changed its mind, and never over a later action. The rest is disputed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from assetpilot.domain.disagreeing import disagree
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.secrets import REDACTED, redact
from assetpilot.importing.amount_merge import Remark, admit_amounts
from assetpilot.importing.arrival import Arrival
from assetpilot.importing.record_past import AMOUNTS, LINKS, Dispute, Edit, Past, Pasts, parts_of_amount, plain
from assetpilot.store.inventory.source_values import Objection
from assetpilot.store.transaction import Row, Transaction

WITH_DISCREPANCIES = {link.to for link in BY_NAME["discrepancies"].links}

HasSay = Callable[[str, Any], bool]
"""Given a field and its current value, whether the source ranks high enough to replace it."""


class Clash(NamedTuple):
    table: str
    row: Row
    field: str
    edit: Edit
    theirs: str | None


class _Offer(NamedTuple):
    """A value that differs from the inventory's."""

    table: str
    row: Row
    name: str
    ours: str | None
    theirs: str | None
    past: Past


def _always(name: str, current: Any) -> bool:
    return True


class Memory:
    def __init__(self, tx: Transaction, arrival: Arrival, home_currency: str | None = None) -> None:
        self._home_currency = home_currency
        self.arrival, self.source, self.pasts = arrival, arrival.source, Pasts(tx, arrival)
        self.news: dict[tuple[str, int], Row] = defaultdict(dict)
        """What the source says that it has not said before."""
        self.objections: list[Objection] = []
        """The disputes that begin or end."""
        self.clashes: list[Clash] = []
        self.remarks: list[Remark] = []
        self.kept_edits = self.outdated = 0

    def recall(self, table: str, ids: Iterable[int]) -> None:
        self.pasts.recall(table, ids)

    def admit(self, table: str, row: Row, values: Mapping[str, Any], has_say: HasSay = _always) -> Row:
        """Those of the values that the source may write, with those that it agrees on."""
        admitted: Row = {}
        if AMOUNTS[table] and (row["currency"] or values.get("currency")):
            admitted = self._admit_amounts(table, row, values, has_say)
            values = {column: value for column, value in values.items() if column not in admitted}
        for column, value in values.items():
            if column == "extra":
                own = row["extra"]
                admitted[column] = {
                    key: each
                    for key, each in value.items()
                    if self.allows(table, row, EXTRA_PREFIX + key, own.get(key), each, has_say)
                }
            else:
                is_allowed = value is not None and self.allows(table, row, column, row[column], value, has_say)
                admitted[column] = value if is_allowed else None
        return admitted

    def _admit_amounts(self, table: str, row: Row, values: Mapping[str, Any], has_say: HasSay) -> Row:
        past, allows = self.pasts.of(table, row["id"]), partial(self.allows, table, row, has_say=has_say)
        admitted, remark = admit_amounts(table, row, values, past, self._home_currency, allows)
        if remark:
            self.remarks.append(remark)
        return dict.fromkeys((*AMOUNTS[table], "currency")) | admitted

    def allows(self, table: str, row: Row, name: str, current: Any, offered: Any, has_say: HasSay = _always) -> bool:
        past = self.pasts.of(table, row["id"])
        if offered == current and past.is_as_added and name not in past.said:
            return True
        ours, theirs = plain(current), plain(offered)
        if ours == theirs:
            # A copy that agrees with its original is no evidence, and an old file is not the source's latest word.
            if not (self.arrival.is_export or self.arrival.is_repeat):
                self._hear(table, row, name, theirs, past)
                if past.disputes:
                    self.end_dispute(table, row, name, theirs)
            return True
        if ours and theirs and REDACTED in theirs and redact(ours) == theirs:
            return False  # It is the stored value, as an export shows it.
        if name in AMOUNTS[table]:
            past.complete_amounts(name, ours, theirs)
        return self._judge(_Offer(table, row, name, ours, theirs, past), has_say(name, current))

    def dispute(self, table: str, row: Row, name: str, current: str, offered: str) -> None:
        """For a value that no source may write. An export or an old file is no evidence against the inventory."""
        if not (self.arrival.is_export or self.arrival.is_repeat):
            self._dispute(
                _Offer(table, row, name, current, offered, self.pasts.of(table, row["id"])), self.source, "open"
            )

    def edit_of(self, table: str, row: Row, name: str, current: Any) -> Edit | None:
        """The person's change that gave the field its current value."""
        edit = self.pasts.of(table, row["id"]).edits.get(name)
        return edit if edit and edit.value == plain(current) else None

    def last_said(self, table: str, row: Row, name: str, current: Any) -> str | None:
        past = self.pasts.of(table, row["id"])
        return past.said.get(name, plain(current) if past.is_as_added else None)

    def was_accepted(self, table: str, row: Row, name: str, current: Any) -> bool:
        """Somebody settled a discrepancy by taking this value from the source."""
        dispute = self.pasts.of(table, row["id"]).disputes.get((self.source, name))
        return bool(dispute and dispute.winner == "source" and dispute.said == plain(current))

    def end_dispute(self, table: str, row: Row, name: str, theirs: str | None) -> None:
        """One that is settled stays so until the source changes its mind."""
        disputes = self.pasts.of(table, row["id"]).disputes
        dispute = disputes.get((self.source, name))
        if dispute and not (dispute.winner and dispute.said == theirs):
            del disputes[self.source, name]
            self.objections.append(Objection(self.source, table, row["id"], name, None, "over"))

    def _judge(self, offer: _Offer, has_say: bool) -> bool:
        table, row, name, ours, theirs, past = offer
        arrival, edit = self.arrival, self.edit_of(table, row, name, ours)
        said = self.last_said(table, row, name, ours)
        replaced_by = past.replaced.get((name, theirs), 0)
        is_news = theirs != said and (name, theirs) not in past.said_of_twins and bool(said or not replaced_by)

        if arrival.resolve == "source" and (edit or has_say):
            return self._take(offer)
        # A file that comes again can only fill a blank link, as when a manager that it names has become known.
        fills_blank = is_news and ours is None and said is None and name in LINKS[table]
        if (arrival.is_export and replaced_by) or (arrival.is_repeat and not fills_blank):
            if edit and not is_news:
                self._keep_edit(offer, edit, is_conflict=False)
            if is_news or arrival.is_export:
                self.outdated += 1
            return False
        # A source that has not spoken since a value was replaced may only now be catching up with that value.
        is_behind = replaced_by > past.said_after.get(name, 0)
        if is_news and has_say and not is_behind and (said == ours or not edit):
            return self._take(offer)

        if is_news or not said:
            self._hear(table, row, name, theirs, past)
        if edit:
            self._keep_edit(offer, edit, is_conflict=is_news and (said != ours or is_behind))
        if not (edit and self._is_disputed(offer, self.source)):
            self._dispute(offer, self.source, "open")
        return False

    def _take(self, offer: _Offer) -> bool:
        table, row, name, ours, theirs, past = offer
        self._hear(table, row, name, theirs, past)
        self.end_dispute(table, row, name, None)
        if ours is not None and table in WITH_DISCREPANCIES:
            agreeing = (ours, parts_of_amount(ours)[0]) if name in AMOUNTS[table] else (ours,)
            for source, words in self.pasts.said_by_others(table, row).items():
                if words.get(name) in agreeing:
                    self._dispute(offer._replace(ours=theirs, theirs=ours), source, "open")
        return True

    def _keep_edit(self, offer: _Offer, edit: Edit, is_conflict: bool) -> None:
        """A conflict is reported by every import until somebody settles it."""
        known = offer.past.disputes.get((self.source, offer.name))
        if known and known.said == offer.theirs:
            is_conflict = known.is_conflict and not known.winner
        if self.arrival.resolve == "inventory":
            self._dispute(offer, self.source, "kept")
        elif is_conflict:
            self._dispute(offer, self.source, "conflict")
            self.clashes.append(Clash(offer.table, offer.row, offer.name, edit, offer.theirs))
            return
        self.kept_edits += 1

    def _is_disputed(self, offer: _Offer, source: str) -> bool:
        known = offer.past.disputes.get((source, offer.name))
        return bool(known and known.said == offer.theirs)

    def _dispute(self, offer: _Offer, source: str, state: str) -> None:
        table, row, name, ours, theirs, past = offer
        if self._is_disputed(offer, source) and (state != "kept" or past.disputes[source, name].winner):
            return
        is_discrepancy = table in WITH_DISCREPANCIES and disagree(BY_TABLE[table][name], ours, theirs)
        if state == "open" and not is_discrepancy:
            if source == self.source:
                self.end_dispute(table, row, name, theirs)
            return
        past.disputes[source, name] = Dispute(theirs, state == "conflict", "inventory" if state == "kept" else None)
        self.objections.append(Objection(source, table, row["id"], name, theirs, state))

    def _hear(self, table: str, row: Row, name: str, theirs: str | None, past: Past) -> None:
        if past.said.get(name) != theirs:
            self.news[table, row["id"]][name] = past.said[name] = theirs
