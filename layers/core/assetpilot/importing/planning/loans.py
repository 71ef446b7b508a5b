"""A list of loans. It adds to the past freely, and changes who has an asset only if nothing later is known."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby

from assetpilot.domain.caching import read_once
from assetpilot.domain.keys import grouped
from assetpilot.domain.sentences import choice
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.labels import name_of
from assetpilot.importing.planning.loan_rows import LoanRow, LoanRows
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.event_times import EventTimes
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import checkouts, loading
from assetpilot.store.transaction import Row

_NEVER = datetime(9000, 1, 1, tzinfo=UTC)


def plan_loans(sheet: Sheet, plan: ImportPlan) -> Ledger:
    return _Loans(sheet, plan).planned()


class _Loans:
    def __init__(self, sheet: Sheet, plan: ImportPlan) -> None:
        self._sheet, self._plan, self._times = sheet, plan, EventTimes(plan.zone)
        self._ledger = plan.ledger("checkouts")
        reader = LoanRows(sheet, plan, self._times)
        self._rows, self._stored = reader.read(), reader.stored
        self._open = {loan["asset_id"]: loan for loan in self._stored if loan["in_at"] is None}
        self._names: dict[int, str] = {}

    def planned(self) -> Ledger:
        # Returns come first, since each may make way for the asset's next loan.
        self._take_returns([row for row in self._rows if row.out_at is None])
        new = self._without_repeats(self._unmatched([row for row in self._rows if row.out_at]))
        self._add_ended([row for row in new if row.in_at])
        self._open_latest([row for row in new if not row.in_at])
        return self._ledger

    def _unmatched(self, rows: list[LoanRow]) -> list[LoanRow]:
        """A loan is its asset, its borrower and its start. Of two that start on one day, the return tells which."""
        if not self._stored:
            return rows
        times, claims = self._times, self._ledger.claims
        stored = grouped(self._stored, lambda loan: (loan["asset_id"], loan["person_id"], times.day(loan["out_at"])))
        for must_end_alike in (True, False):
            left = []
            for row in rows:
                start = row.out_at or _NEVER
                for loan in stored.get((row.asset_id, row.person_id, times.day(start)), ()):
                    if loan["id"] in claims or not times.is_same(start, loan["out_at"]):
                        continue
                    if self._ends_alike(row, loan) or not (must_end_alike or self._ends_too_soon(row, loan)):
                        self._update(row, loan)
                        break
                else:
                    left.append(row)
            rows = left
        return rows

    def _ends_alike(self, row: LoanRow, loan: Row) -> bool:
        return self._times.is_same(row.in_at or _NEVER, loan["in_at"] or _NEVER)

    def _ends_too_soon(self, row: LoanRow, loan: Row) -> bool:
        """A row that gives only days may be about an earlier loan of that same day."""
        return bool(row.in_at and row.in_at < loan["out_at"])

    def _update(self, row: LoanRow, loan: Row) -> None:
        self._ledger.claim(loan, row.index)
        values: Row = {"due_on": row.due_on, "notes": row.notes}
        if row.in_at and not loan["in_at"]:
            if not self._end(row, loan, row.in_at):
                return
        elif loan["in_at"] and not row.in_at:
            self._sheet.warn(row.index, "in_at", f"It was returned on {self._times.day(loan['in_at'])}, which stands.")
        elif not self._ends_alike(row, loan):
            values["in_at"] = row.in_at
        elif loan["implied"] and not (row.implied or row.in_at or self._plan.memory.arrival.is_repeat):
            self._ledger.assign(loan, {"implied": False})
        if any(value not in (None, loan[column]) for column, value in values.items()):
            self._ledger.merge(loan, values)

    def _take_returns(self, rows: list[LoanRow]) -> None:
        """Check-ins of a log, whose checkouts an earlier file may have had."""
        ended = grouped(
            (loan for loan in self._stored if rows and loan["in_at"]),
            lambda loan: (loan["asset_id"], self._times.day(loan["in_at"])),
        )
        for row in rows:
            end = row.in_at or _NEVER
            candidates = [each for each in ended[row.asset_id, self._times.day(end)] if self._ends_alike(row, each)]
            if (current := self._open.get(row.asset_id)) and current["out_at"] <= end:
                candidates.append(current)
            if loan := next((each for each in candidates if row.person_id in (None, each["person_id"])), None):
                self._update(row, loan)
            else:
                self._sheet.warn(row.index, None, "No checkout is known for this check-in, so it is skipped.")

    def _end(self, row: LoanRow, loan: Row, end: datetime) -> bool:
        asset = self._assets[row.asset_id]
        edits = self._plan.memory.pasts.of("checkouts", loan["id"]).edits.values()
        if loan["implied"]:
            obstacle = "The inventory has this person as its holder"
        elif asset["status"] == "lost":
            obstacle = "It has been reported lost"
        elif any(self._times.is_before(end, datetime.fromisoformat(edit.at)) for edit in edits):
            obstacle = "The loan was changed here after that return"
        else:
            self._ledger.assign(loan, {"in_at": end})
            status = "maintenance" if asset["status"] == "maintenance" else "available"
            self._plan.ledger("assets").assign(asset, {"status": status, "custodian_id": None})
            del self._open[row.asset_id]
            return True
        self._sheet.warn(row.index, "in_at", f"{obstacle}, so the loan stays open. If the asset is back, check it in.")
        return False

    def _without_repeats(self, rows: list[LoanRow]) -> list[LoanRow]:
        first: dict[object, LoanRow] = {}
        for row in self._rows:
            first.setdefault(_slot(row), row)
        for row in rows:
            if (earlier := first[_slot(row)]) is not row:
                note = f"This loan repeats row {self._sheet.numbers[earlier.index]}, and is skipped."
                self._sheet.warn(row.index, None, note)
        return [row for row in rows if first[_slot(row)] is row]

    def _add_ended(self, rows: list[LoanRow]) -> None:
        if not rows:
            return
        new = {row.index: _values(row) | {"index": row.index} for row in rows}
        for loan, other in self._overlaps(new.values(), lambda each: (each["asset_id"], each["person_id"])):
            if new.pop(loan["index"], None):
                note = f"It overlaps {self._told(other)}, so it is taken for the same loan, and is skipped."
                self._sheet.warn(loan["index"], None, note)
        for loan, other in self._overlaps(new.values(), lambda each: each["asset_id"]):
            self._sheet.warn(loan["index"], None, f"It overlaps {self._told(other)}. Both are kept.")
        for index, values in new.items():
            self._ledger.claim(self._ledger.add(values), index)

    def _overlaps(self, new: Iterable[Row], key: Callable[[Row], object]) -> Iterator[tuple[Row, Row]]:
        """Each of the new loans that overlaps another of the same key, with that other."""
        for loans in grouped([*self._stored, *new], key).values():
            longest, *later = sorted(loans, key=lambda loan: (loan["out_at"], _end_of(loan)))
            for loan in later:
                if self._times.is_before(loan["out_at"], _end_of(longest)):
                    if "index" in loan:
                        yield loan, longest
                    elif "index" in longest:
                        yield longest, loan
                longest = max(longest, loan, key=_end_of)

    def _open_latest(self, rows: list[LoanRow]) -> None:
        if not rows:
            return
        ended = grouped(
            (loan for loan in (*self._stored, *self._ledger.created.values()) if loan["in_at"]),
            lambda loan: loan["asset_id"],
        )
        in_order = sorted(rows, key=lambda row: (row.asset_id, row.out_at))
        for asset_id, own in groupby(in_order, key=lambda row: row.asset_id):
            *earlier, latest = own
            for row in earlier:
                self._skip(row, f"row {self._sheet.numbers[latest.index]} lends the asset later")
            last = max(ended[asset_id], key=_end_of, default=None)
            if last and self._times.is_before(latest.out_at or _NEVER, last["in_at"]):
                self._skip(latest, f"{self._told(last)} ended later")
            elif current := self._open.get(asset_id):
                self._join(latest, current)
            else:
                self._lend(latest, self._assets[asset_id])

    def _join(self, row: LoanRow, loan: Row) -> None:
        """A register says who has an asset, and often not since when. The row may be about that same loan."""
        has_no_start = loan["implied"] or loan["id"] in self._undated
        if loan["person_id"] != row.person_id or loan["id"] in self._ledger.claims or not has_no_start:
            self._skip(row, f"{self._told(loan)} is open")
            return
        self._ledger.claim(loan, row.index)
        self._ledger.assign(loan, {"out_at": min(loan["out_at"], row.out_at or _NEVER), "implied": row.implied})
        self._ledger.merge(loan, {"due_on": row.due_on, "notes": row.notes})

    def _lend(self, row: LoanRow, asset: Row) -> None:
        status, holder, freed_at = asset["status"], asset["custodian_id"], self._freed_at.get(asset["id"])
        if holder not in (None, row.person_id) and status != "retired":
            self._skip(row, f"{self._name(holder)} holds the asset")
        elif status == "retired" or (holder is None and status in ("in_use", "lost")):
            self._skip(row, "the asset is " + choice(status))
        elif holder is None and freed_at and freed_at > (row.out_at or _NEVER):
            self._skip(row, f"the asset became available later, on {self._times.day(freed_at)}")
        elif row.implied and status in ("available", "in_use"):
            self._skip(row, "it is an implied loan, which the asset's holder and category do not call for")
        else:
            self._ledger.claim(self._ledger.add(_values(row)), row.index)
            status = status if status in ("maintenance", "lost") else "checked_out"
            self._plan.ledger("assets").assign(asset, {"status": status, "custodian_id": row.person_id})

    def _skip(self, row: LoanRow, reason: str) -> None:
        self._sheet.warn(row.index, None, "This loan has no return, but " + reason + ", so it is skipped.")

    def _told(self, loan: Row) -> str:
        until = f" to {self._times.day(loan['in_at'])}" if loan["in_at"] else ""
        return f"the loan to {self._name(loan['person_id'])} from {self._times.day(loan['out_at'])}{until}"

    def _name(self, person_id: int) -> str:
        if person_id not in self._names:
            self._names[person_id] = quote(name_of(self._plan, "people", person_id))
        return self._names[person_id]

    @read_once
    def _assets(self) -> dict[int, Row]:
        """Those whose holder a row may change."""
        ids = {row.asset_id for row in self._rows if not row.in_at or row.asset_id in self._open}
        return loading.by_id(self._plan.tx, "assets", ids) | self._plan.ledger("assets").created

    @read_once
    def _undated(self) -> set[int]:
        return checkouts.started_by_import(self._plan.tx, (loan["id"] for loan in self._open.values()))

    @read_once
    def _freed_at(self) -> dict[int, datetime]:
        return checkouts.freed_at(self._plan.tx, self._assets)


def _values(row: LoanRow) -> Row:
    columns = ("asset_id", "person_id", "out_at", "in_at", "due_on", "notes", "implied")
    return {column: getattr(row, column) for column in columns}


def _slot(row: LoanRow) -> object:
    return row.asset_id, row.person_id, row.out_at, row.in_at


def _end_of(loan: Row) -> datetime:
    return loan["in_at"] or _NEVER
