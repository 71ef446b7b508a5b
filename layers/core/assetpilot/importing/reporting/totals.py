"""Adds up the plans of a table's batches, and the reports of a file's tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import advice, parts_of_each
from assetpilot.domain.wording import count
from assetpilot.importing.arrival import Arrival
from assetpilot.importing.options import FILE_KINDS
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.batches import Batch
from assetpilot.importing.planning.labels import label_of
from assetpilot.importing.reading.table import TRACES
from assetpilot.importing.report import (
    MAX_EXAMPLES,
    MAX_LISTED,
    ColumnMapping,
    Conflict,
    Examples,
    ImportReport,
    Problems,
    Tally,
    some_of,
)
from assetpilot.importing.reporting.examples import conflict_of, find_examples
from assetpilot.importing.reporting.rejects import rejected_csv
from assetpilot.importing.understanding.lookalikes import defaulted, notes_on_reading
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.tables import KnownTable
from assetpilot.inventory.rules import Effects, in_words
from assetpilot.store.inventory import loading, source_values

# A mirror needs consent to drop more than a few records, if they are also a large share of its own.
FEW, LARGE_SHARE = 5, 0.25

Item = TypeVar("Item")


class Totals:
    def __init__(self, table: KnownTable, arrival: Arrival, problems: Problems) -> None:
        self._known, self._table, self._arrival, self._problems = table, table.part.table, arrival, problems
        self.large_drops: list[str] = []
        self._rows = self._claimed = self._kept_edits = self._outdated = self._discrepancies = 0
        self._created: Counter[str] = Counter()
        self._updated: dict[str, set[int]] = defaultdict(set)
        self._first_ids: dict[str, int] = {}
        self._unlisted = 0
        self._followed: Counter[str] = Counter()
        self._examples, self._mapping = Examples(), ColumnMapping(remembered=table.is_remembered)
        self._conflicts = Bounded[Conflict](total=0, items=[])
        self._removed, self._missing = Bounded[str](total=0, items=[]), Bounded[str](total=0, items=[])
        self._unrecognised: list[str] = []
        self._defaulted: list[str] = []
        self._new_services: list[str] = []

    def add_plan(self, batch: Batch) -> None:
        """Call it before the plan is written, while the database has the old values."""
        self._add_changes(batch.plan)
        if batch.listed:
            self._add_rows(batch.sheet, batch.plan, batch.listed)
        self._add_drops(batch.plan)

    def add_effects(self, batch: Batch, effects: Effects) -> None:
        self._followed += effects.followed
        if objections := batch.plan.memory.objections:
            self._discrepancies += source_values.discrepancies_among_latest(batch.plan.tx, len(objections))
        claims = batch.listed.claims if batch.listed else {}
        for breach in effects.breaches:
            records = ((breach.kind.table, breach.id), breach.about)
            indexes = [claims[id] for table, id in records if table == self._known.kind.table and id in claims]
            row = batch.sheet.numbers[indexes[0]] if indexes else None
            self._problems.add("warning", row, None, "Stored as reported, though against the rules: " + breach.message)

    def _add_rows(self, sheet: Sheet, plan: ImportPlan, listed: Ledger) -> None:
        self._rows, self._claimed = self._rows + len(sheet), self._claimed + len(listed.claims)
        self._unlisted += len((listed.created.keys() | listed.updated.keys()) - listed.claims.keys())
        for fate, examples in find_examples(sheet, plan, listed):
            setattr(self._examples, fate, [*getattr(self._examples, fate), *examples][:MAX_EXAMPLES])
        self._unrecognised = list(sheet.unrecognised)
        if not sheet.system:
            self._mapping.columns = sheet.fields_read()
            self._mapping.proposed, self._defaulted = sheet.proposed, defaulted(sheet)
        for field, labels in sheet.read_as.items():
            self._mapping.values[field] = dict(
                sorted((self._mapping.values.get(field, {}) | labels).items())[:MAX_LISTED]
            )

    def _add_drops(self, plan: ImportPlan) -> None:
        for table, ledger in plan.ledgers.items():
            _extend(
                self._removed,
                (printable(label_of(plan, table, row)) for row in ledger.removed.values()),
                len(ledger.removed),
            )
        missing = loading.by_id(plan.tx, plan.mirrored, plan.missing[:MAX_LISTED]).values() if plan.missing else []
        _extend(
            self._missing, sorted(printable(label_of(plan, plan.mirrored, row)) for row in missing), len(plan.missing)
        )
        is_empty = self._known.kind.is_sighted and not self._table.rows
        if plan.dropped > max(0 if is_empty else FEW, plan.droppable * LARGE_SHARE):
            kind = BY_TABLE[plan.mirrored]
            known = count(plan.droppable, kind.noun, kind.plural)
            self.large_drops.append(f"{plan.dropped:,} of the {known} of {self._known.source.name}")

    def _add_changes(self, plan: ImportPlan) -> None:
        for table, ledger in plan.ledgers.items():
            first = self._first_ids.setdefault(table, ledger.first_id)
            self._created[table] += len(ledger.created)
            self._updated[table].update(id for id in ledger.updated if id < first)
        if self._known.kind.name == "dependencies" and "services" in plan.ledgers:
            self._new_services += [row["name"] for row in plan.ledgers["services"].created.values()]
        self._kept_edits += plan.memory.kept_edits
        self._outdated += plan.memory.outdated
        clashes = plan.memory.clashes
        _extend(self._conflicts, (conflict_of(plan, clash) for clash in clashes), len(clashes))

    def _notes_on_graph(self) -> list[str]:
        notes = []
        if self._table.system == TRACES:
            notes.append("The file is read as traces: each service needs those whose answers it waits for.")
        if self._new_services:
            notes.append(f"New services: {some_of(sorted(self._new_services), MAX_LISTED)}.")
        return notes

    def _notes_on_age(self) -> list[str]:
        notes, arrival = [], self._arrival
        if self._outdated:
            values = count(self._outdated, "value in it has", "values in it have")
            if arrival.first_imported_at:
                age = f"This very file was imported on {arrival.first_imported_at:%Y-%m-%d}, and {values}"
            else:
                age = f"This looks like an earlier export of the inventory: {values}"
            notes.append(f"{age} been replaced since. The later ones stay." + advice("take_old_file"))
        if arrival.is_superseded and self._known.options.mirror:
            notes.append("A later file of this source has been imported since this one, so nothing counts as gone.")
        return notes

    def report(self) -> ImportReport:
        kind, problems = self._known.kind, self._problems
        tallies = {
            table: Tally(created=self._created[table], updated=len(ids)) for table, ids in sorted(self._updated.items())
        }
        own = tallies.pop(kind.table, Tally(created=0, updated=0))
        withheld = [self._table.header[at] for at in sorted(self._table.rows.withheld)]
        notes = [
            *notes_on_reading(self._known, self._defaulted, self._mapping.proposed, own.created),
            *in_words(self._followed),
        ]
        notes += self._notes_on_graph() + self._notes_on_age()
        return ImportReport(
            kind=kind.name,
            dry_run=self._known.options.dry_run,
            rows=self._rows + len(problems.faults),
            created=own.created,
            updated=own.updated,
            unchanged=self._claimed + self._unlisted - own.created - own.updated,
            skipped=self._rows - self._claimed,
            related={table: tally for table, tally in tallies.items() if tally.created or tally.updated},
            extra_columns=self._unrecognised if kind.has_extra else [],
            ignored_columns=withheld if kind.has_extra else [*self._unrecognised, *withheld],
            warnings=problems.listed("warning"),
            examples=self._examples,
            rejected=len(problems.faults),
            rejections=problems.listed("error"),
            rejected_csv=rejected_csv(self._table, problems.faults) if problems.faults else None,
            source=self._known.source.name,
            mapping=self._mapping,
            notes=notes,
            note_parts=parts_of_each(notes),
            kept_edits=self._kept_edits,
            outdated=self._outdated,
            discrepancies=self._discrepancies,
            conflicts=self._conflicts,
            removed=self._removed,
            missing=self._missing,
            sheet=problems.sheet,
        )


def combined(reports: Sequence[ImportReport]) -> ImportReport:
    """It reads as the report of the assets, or else of the last table, with the other tables as related records."""
    if len(reports) == 1:
        return reports[0]
    kind = next((each.kind for each in reports if FILE_KINDS[each.kind].is_sighted), reports[-1].kind)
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
            whole.outdated += each.outdated
            whole.discrepancies += each.discrepancies
            for name in ("warnings", "rejections", "conflicts", "removed", "missing"):
                _extend(getattr(whole, name), getattr(each, name).items, getattr(each, name).total)
    return whole


def _extend(bounded: Bounded[Item], more: Iterable[Item], total: int) -> None:
    bounded.items += islice(more, MAX_LISTED - len(bounded.items))
    bounded.total += total
