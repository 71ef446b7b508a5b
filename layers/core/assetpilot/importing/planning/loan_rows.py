"""Reads the loans of a file, which has a row for each loan, or else a row for each checkout and each check-in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from html import unescape

from assetpilot.domain.fields import MAX_NOTES
from assetpilot.domain.identity.people import Mention
from assetpilot.domain.keys import fold
from assetpilot.domain.kinds.checkouts import HOLDERS_WORD
from assetpilot.domain.sentences import advice, option
from assetpilot.domain.wording import count
from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.headers.words import loan_event
from assetpilot.importing.matching.past_assets import asset_ids
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.event_times import EventTimes
from assetpilot.importing.understanding.mentions import mentions_in
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import checkouts, loading
from assetpilot.store.transaction import Row

# Snipe-IT writes an asset as "Name (TAG) - Model", and either name may have brackets of its own.
_TAG_IN_LABEL = re.compile(r"\(([^()]+)\)(?: - |$)")
_ENDED = {"yes", "y", "true", "closed", "ended", "complete", "completed"}


@dataclass(slots=True)
class LoanRow:
    index: int
    asset_id: int
    person_id: int | None
    out_at: datetime | None
    """None for a check-in whose checkout is not in the file. Only such a row may lack a person."""
    in_at: datetime | None
    due_on: date | None = None
    notes: str | None = None
    implied: bool = False


class LoanRows:
    def __init__(self, sheet: Sheet, plan: ImportPlan, times: EventTimes) -> None:
        self._sheet, self._plan, self._times = sheet, plan, times
        self._directory = Directory(plan)
        self._mentions = mentions_in(sheet, "person")
        self._names, self._notes = sheet.text("asset"), sheet.prose("notes")
        # This tells Snipe-IT's activity report, whose rows are about records of every kind.
        self._is_activity_report = bool(sheet.title("action") and sheet.title("item_type"))
        self._events = self._loan_events() if sheet.title("action") else None
        self._assets = asset_ids(sheet, plan, self._names)
        self.stored = checkouts.loans_of(plan.tx, set(filter(None, self._assets)))
        """All the loans that the file's assets have had."""

    def read(self) -> list[LoanRow]:
        for field in HOLDERS_WORD:
            if self._sheet.title(field) and any(self._sheet.prose(field)):
                self._sheet.warn_of_column(field, "Only a holder can accept or confirm a loan, so this is not read.")
        rows = list(self._rows())
        return rows if self._events is None else list(self._paired(rows, self._events))

    def _loan_events(self) -> dict[int, str]:
        """The rows of a log that lend or take back an asset. The others are blanked, so that they name nobody."""
        sheet, events = self._sheet, {}
        locations = {fold(row["title"]) for row in loading.titles(self._plan.tx, "locations")}
        for index, (action, item_type) in enumerate(zip(sheet.text("action"), sheet.text("item_type"), strict=True)):
            event, holder = loan_event(action or ""), self._mentions[index].name or ""
            if self._is_activity_report:
                is_installed = fold(holder) in locations or _TAG_IN_LABEL.search(holder)
                if spelling_key(item_type or "") != "asset" or (is_installed and not self._is_known(holder)):
                    event = None
                label = unescape(self._names[index] or "")
                self._names[index] = (tag[1] if (tag := _TAG_IN_LABEL.search(label)) else label) or None
                self._notes[index] = unescape(self._notes[index] or "") or None
            if event:
                events[index] = event
            else:
                self._names[index], self._mentions[index] = None, Mention(None)
        others = count(len(sheet) - len(events), "row is", "rows are")
        note = f"A checkout and its check-in make one loan, so the check-in counts as skipped. {others} about no loan."
        sheet.warn_of_column("action", note)
        return events

    def _is_known(self, name: str) -> bool:
        return bool(self._directory.named(name) or self._directory.people.named(name))

    def _rows(self) -> Iterator[LoanRow]:
        sheet, events = self._sheet, self._events
        indexes = range(len(sheet)) if events is None else list(events)
        starts, ends = (self._times.read(sheet, field, indexes) for field in ("out_at", "in_at"))
        people, due_dates, implied = self._people(starts), sheet.dates("due_on"), sheet.flags("implied")
        statuses = sheet.text("loan_status")
        if events is None and not sheet.title("in_at"):
            sheet.warn_of_column(None, "No column gives a return, so each loan is taken to be still open.")
        for index in indexes:
            is_check_in = events is not None and events[index] == "check-in"
            given = {"asset": self._names[index], "out_at": starts.get(index)}
            if not (is_check_in or any(self._mentions[index])):
                given["person"] = None
            for field in [field for field, value in given.items() if value is None and not sheet.is_faulty(index)]:
                sheet.error(index, field, "A value is needed.")
            asset_id, start, end = self._assets[index], starts.get(index), ends.get(index)
            if events is None and not (end or sheet.is_faulty(index)) and _says_returned(statuses[index]):
                sheet.error(index, "loan_status", "The loan has ended, but the row does not say when.")
            if start:
                end = self._checked_end(index, start, end)
            # Somebody who has been erased is not found, and is no fault.
            if asset_id and (people[index] or is_check_in) and not sheet.is_faulty(index):
                details = due_dates[index], self._notes[index], bool(implied[index])
                yield LoanRow(index, asset_id, people[index], start, end, *details)

    def _checked_end(self, index: int, start: datetime, end: datetime | None) -> datetime | None:
        sheet, times, now = self._sheet, self._times, self._plan.now
        if times.is_before(now, start):
            sheet.error(index, "out_at", f"{times.day(start)} is in the future. A loan to come is a reservation.")
        elif end and times.is_before(end, start):
            sheet.error(index, "in_at", f"The return on {times.day(end)} is before the checkout on {times.day(start)}.")
        elif end and times.is_before(now, end):
            fault = f"{times.day(end)} is in the future, so it is no return. It may be the day that is due."
            sheet.error(index, "in_at", fault + advice("map_column", "due_on", column=sheet.title("in_at") or ""))
        return end and max(start, end)

    def _people(self, starts: Mapping[int, datetime]) -> list[int | None]:
        sheet, added = self._sheet, self._directory.ledger.created
        borrowers: defaultdict[object, list[int]] = defaultdict(list)
        for loan in self.stored:
            borrowers[loan["asset_id"], self._times.day(loan["out_at"])].append(loan["person_id"])

        def precedents(index: int) -> list[int]:
            return borrowers.get((self._assets[index], self._times.day(starts[index])), []) if index in starts else []

        known = set(added)
        people = self._directory.resolve(sheet, "person", self._mentions, precedents)
        new: dict[int | None, Row] = {each: added[each] for each in added.keys() - known}
        for index, person_id in enumerate(people):
            if person_id not in new:
                continue
            name = quote(new[person_id]["name"])
            if self._is_activity_report and not sheet.options.create_missing:
                fault = f"Nobody is called {name}, and the report does not say whether that is a person or a place. "
                how = "Import the people and the locations first, or add a person with " + option("create_missing")
                sheet.error(index, "person", fault + how + ".")
            else:
                sheet.warn(index, "person", f"{name} is added as a new person. If they have left, retire them.")
                del new[person_id]
        return people

    def _paired(self, rows: Sequence[LoanRow], events: Mapping[int, str]) -> Iterator[LoanRow]:
        sheet, moments = self._sheet, [row.out_at for row in rows if row.out_at]
        # Where two events have the same time, only the order of the log says which came first.
        in_order = list(reversed(rows)) if moments and moments[0] > moments[-1] else list(rows)
        in_order.sort(key=lambda row: row.out_at or self._plan.now)
        lent: defaultdict[int, dict[int | None, LoanRow]] = defaultdict(dict)
        for row in in_order:
            out = lent[row.asset_id]
            if events[row.index] == "checkout":
                if row.person_id in out:
                    yield out.pop(row.person_id)
                out[row.person_id] = row
            elif loan := out.pop(row.person_id or next(reversed(out), None), None):
                loan.in_at = row.out_at
                loan.notes = "\n".join(filter(None, (loan.notes, row.notes)))[:MAX_NOTES] or None
                yield loan
            else:
                yield LoanRow(row.index, row.asset_id, row.person_id, None, row.out_at)
        unread = {self._assets[at]: at for at in events if events[at] == "check-in" and sheet.is_faulty(at)}
        for loan in (loan for out in lent.values() for loan in out.values()):
            if loan.asset_id in unread:
                fault = f"Its check-in may be row {sheet.numbers[unread[loan.asset_id]]}, which has an error."
                sheet.error(loan.index, None, fault)
            else:
                yield loan


def _says_returned(status: str | None) -> bool:
    """The column is a status, or a yes or no under a header such as Returned."""
    return status is not None and (loan_event(status) == "check-in" or status.lower() in _ENDED)
