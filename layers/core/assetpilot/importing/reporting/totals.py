"""Adds up the plans of a table's batches, and the reports of a file's tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

from assetpilot.domain.errors import printable
from assetpilot.domain.records import Bounded
from assetpilot.importing.headers.columns import WITHOUT_EXTRA
from assetpilot.importing.options import FILE_KINDS, ImportOptions, Kind
from assetpilot.importing.plan import Ledger, Plan
from assetpilot.importing.reading.table import Table
from assetpilot.importing.report import (
    MAX_EXAMPLES,
    MAX_LISTED,
    Conflict,
    Examples,
    ImportReport,
    Mapping,
    Problems,
    Tally,
)
from assetpilot.importing.reporting.examples import conflict_of, find_examples, label_of
from assetpilot.importing.reporting.rejects import rejected_csv
from assetpilot.importing.understanding.lookalikes import defaulted, notes_on_defaults, proposals
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.inventory.rules import in_words
from assetpilot.store.inventory import loading

Item = TypeVar("Item")


class Totals:
    def __init__(self, kind: Kind, table: Table) -> None:
        self._kind, self._table, self._listed_table = kind, table, FILE_KINDS[kind].table
        self._rows = self._claimed = self._kept_edits = 0
        self._created: Counter[str] = Counter()
        self._updated: dict[str, set[int]] = defaultdict(set)
        self._first_ids: dict[str, int] = {}
        self._unlisted = 0
        self.followed: Counter[str] = Counter()
        self._examples, self.mapping = Examples(), Mapping()
        self._conflicts = Bounded[Conflict](total=0, items=[])
        self._removed, self._missing = Bounded[str](total=0, items=[]), Bounded[str](total=0, items=[])
        self._unrecognised: list[str] = []
        self._defaulted: list[str] = []

    def add(self, sheet: Sheet, plan: Plan, listed: Ledger, gone: list[int]) -> None:
        """Before the plan is written."""
        self._rows, self._claimed = self._rows + len(sheet), self._claimed + len(listed.claims)
        self._unlisted += len((listed.created.keys() | listed.updated.keys()) - listed.claims.keys())
        self.add_changes(plan)
        for fate, examples in find_examples(sheet, plan, listed):
            setattr(self._examples, fate, [*getattr(self._examples, fate), *examples][:MAX_EXAMPLES])
        for table, ledger in plan.ledgers.items():
            _extend(
                self._removed,
                (printable(label_of(plan, table, row)) for row in ledger.removed.values()),
                len(ledger.removed),
            )
        missing = loading.by_id(plan.tx, "assets", gone[:MAX_LISTED]).values() if gone else ()
        _extend(self._missing, sorted(printable(label_of(plan, "assets", row)) for row in missing), len(gone))
        self._unrecognised = list(sheet.unrecognised)
        if not sheet.system:
            self.mapping.columns = sheet.fields_read()
            if self._kind == "assets":
                self.mapping.proposed, self._defaulted = proposals(sheet), defaulted(sheet)
        for field, labels in sheet.read_as.items():
            self.mapping.values[field] = dict(
                sorted((self.mapping.values.get(field, {}) | labels).items())[:MAX_LISTED]
            )

    def add_changes(self, plan: Plan) -> None:
        for table, ledger in plan.ledgers.items():
            first = self._first_ids.setdefault(table, ledger.first_id)
            self._created[table] += len(ledger.created)
            self._updated[table].update(id for id in ledger.updated if id < first)
        if memory := plan.memory:
            self._kept_edits += memory.kept_edits
            _extend(self._conflicts, (conflict_of(plan, clash) for clash in memory.clashes), len(memory.clashes))

    def report(self, options: ImportOptions, source: str, problems: Problems) -> ImportReport:
        tallies = {
            table: Tally(created=self._created[table], updated=len(ids)) for table, ids in sorted(self._updated.items())
        }
        own = tallies.pop(self._listed_table, Tally(created=0, updated=0))
        has_extra = self._kind not in WITHOUT_EXTRA
        withheld = [self._table.header[at] for at in sorted(self._table.rows.withheld)]
        return ImportReport(
            kind=self._kind,
            dry_run=options.dry_run,
            rows=self._rows + len(problems.faults),
            created=own.created,
            updated=own.updated,
            unchanged=self._claimed + self._unlisted - own.created - own.updated,
            skipped=self._rows - self._claimed,
            related={table: tally for table, tally in tallies.items() if tally.created or tally.updated},
            extra_columns=self._unrecognised if has_extra else [],
            ignored_columns=withheld if has_extra else [*self._unrecognised, *withheld],
            warnings=problems.listed("warning"),
            examples=self._examples,
            rejected=len(problems.faults),
            rejections=problems.listed("error"),
            rejected_csv=rejected_csv(self._table, problems.faults) if problems.faults else None,
            source=source,
            mapping=self.mapping,
            notes=[*notes_on_defaults(self._defaulted, self.mapping.proposed, own.created), *in_words(self.followed)],
            kept_edits=self._kept_edits,
            conflicts=self._conflicts,
            removed=self._removed,
            missing=self._missing,
            sheet=problems.sheet,
        )


def combined(reports: Sequence[ImportReport]) -> ImportReport:
    """It reads as the report of the assets, or else of the last table, with the other tables as related records."""
    if len(reports) == 1:
        return reports[0]
    kind = next((each.kind for each in reports if each.kind == "assets"), reports[-1].kind)
    first, *same = [each for each in reports if each.kind == kind]
    whole = first.model_copy(deep=True, update={"sheet": None, "sheets": list(reports), "related": {}})
    for name in ("rows", "created", "updated", "unchanged", "skipped"):
        setattr(whole, name, sum(getattr(each, name) for each in (first, *same)))
    for each in reports:
        for table, tally in (each.related | ({} if each.kind == kind else {FILE_KINDS[each.kind].table: each})).items():
            if tally.created or tally.updated:
                total = whole.related.setdefault(table, Tally(created=0, updated=0))
                total.created, total.updated = total.created + tally.created, total.updated + tally.updated
        if each is not first:
            whole.rejected, whole.kept_edits = whole.rejected + each.rejected, whole.kept_edits + each.kept_edits
            for name in ("warnings", "rejections", "conflicts", "removed", "missing"):
                _extend(getattr(whole, name), getattr(each, name).items, getattr(each, name).total)
    return whole


def _extend(bounded: Bounded[Item], more: Iterable[Item], total: int) -> None:
    bounded.items += islice(more, MAX_LISTED - len(bounded.items))
    bounded.total += total
