"""What an import did, or why it could not."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import Parts, PartsOfEach, joined, parts_of, parts_of_each, with_parts
from assetpilot.domain.wording import count
from assetpilot.importing.options import MAX_BYTES, Kind

MAX_LISTED = 50
MAX_EXAMPLES = 10
Severity = Literal["error", "warning"]


class Problem(BaseModel):
    row: int | None
    """As a spreadsheet numbers it."""
    column: str | None
    """As the file spells it."""
    message: str
    parts: Parts = []
    sheet: str | None = Field(None, exclude_if=lambda name: name is None)
    """Where several tables are loaded at once."""

    def describe(self) -> str:
        place = [quote(self.sheet)] if self.sheet else []
        place += [f"row {self.row}"] if self.row else []
        place += [f"column {quote(self.column)}"] if self.column else []
        message = with_parts(self.message, self.parts)
        return f"{', '.join(place)}: " + message if place else message


class Tally(BaseModel):
    created: int
    updated: int


class FieldChange(BaseModel):
    field: str
    before: str | None
    after: str | None


class Example(BaseModel):
    row: int
    record: str
    """Its tag or name."""
    changes: list[FieldChange]


class Examples(BaseModel):
    """The first few rows of each fate."""

    created: list[Example] = []
    updated: list[Example] = []
    unchanged: list[Example] = []


class Conflict(BaseModel):
    """A person and the source have both changed a field. The person's value stays."""

    record: str
    field: str
    inventory: str | None
    source: str | None
    changed_by: str
    changed_at: str

    def describe(self) -> str:
        ours, theirs = ("blank" if text is None else f'"{text}"' for text in (self.inventory, self.source))
        since = f"{printable(self.changed_by)} on {self.changed_at[:10]}"
        return f"{self.record}, {self.field}: {ours} stays, as set by {since}. The source says {theirs}."


class ColumnMapping(BaseModel):
    """How the file was read. `--map` and `--map-value` correct it."""

    columns: dict[str, str] = Field({}, description="The field that each column is read as.")
    values: dict[str, dict[str, str]] = Field({}, description="For each field, the labels that are read as another.")
    proposed: dict[str, str] = Field({}, description="Columns that are not read, and the field that each looks like.")
    remembered: bool = Field(False, description="It includes corrections from an earlier import.")

    def describe(self) -> list[str]:
        renamed = [(title, field) for title, field in self.columns.items() if title.lower().replace(" ", "_") != field]
        lines = [f"Columns read: {_pairs(renamed)}."] if renamed else []
        return lines + [f"Values of {field}: {_pairs(list(labels.items()))}." for field, labels in self.values.items()]


def _pairs(pairs: list[tuple[str, str]]) -> str:
    return some_of([f"{theirs} as {ours or 'blank'}" for theirs, ours in pairs], 25)


class ColumnOutline(BaseModel):
    title: str
    labels: list[str] = Field(description="Its commonest values, in the first 20,000 rows.")
    distinct: int


class SheetOutline(BaseModel):
    name: str | None
    columns: list[ColumnOutline]


class Outline(BaseModel):
    sheets: list[SheetOutline] = Field(
        description="Empty for a format that has no columns of its own, such as Compose."
    )
    fields: dict[str, list[str]] = Field(description="For each kind, what a column can be mapped to.")


class ImportReport(Tally):
    kind: Kind
    dry_run: bool
    rows: int
    unchanged: int
    skipped: int
    related: dict[str, Tally]
    """Records of other kinds that the rows brought with them."""
    extra_columns: list[str]
    ignored_columns: list[str]
    warnings: Bounded[Problem]
    change_id: UUID | None = None
    """What undo takes."""
    examples: Examples = Examples()
    rejected: int = 0
    rejections: Bounded[Problem] = Bounded[Problem](total=0, items=[])
    """Why rows were rejected."""
    rejected_csv: str | None = None
    """With `skip_invalid`: the rows that were left out, each with its problems, ready to be mended and imported."""
    source: str = "file"
    mapping: ColumnMapping = ColumnMapping()
    notes: list[str] = Field([], description="Where a default stands in for a whole column, and the like.")
    note_parts: PartsOfEach = []
    kept_edits: int = Field(0, description="Values that a person changed and the source did not, which stay.")
    outdated: int = Field(0, description="Values of an old file that have been replaced since, and are not taken.")
    discrepancies: int = Field(0, description="New disagreements between a source and the inventory.")
    conflicts: Bounded[Conflict] = Bounded[Conflict](total=0, items=[])
    removed: Bounded[str] = Field(Bounded[str](total=0, items=[]), description="Dependencies and seats, by a mirror.")
    missing: Bounded[str] = Field(Bounded[str](total=0, items=[]), description="Assets that a mirror has flagged.")
    plan: str | None = Field(None, description="Give a dry run's as `confirm`, to get exactly its changes.")
    sheet: str | None = None
    sheets: list["ImportReport"] = Field([], description="Each table's own report, if there were several.")

    def add_notes(self, notes: Sequence[str]) -> None:
        self.notes += notes
        self.note_parts += parts_of_each(notes)

    def describe(self) -> str:
        lines = ["Dry run: nothing was changed."] if self.dry_run else []
        for report in self.sheets or [self]:
            lines += report._lines()
        if self.kept_edits:
            lines.append(f"Kept {count(self.kept_edits, 'value')} that people changed here, and the source did not.")
        if self.discrepancies:
            found = count(self.discrepancies, "new discrepancy", "new discrepancies")
            lines.append(f"{found} between a source and the inventory. See: assetpilot find discrepancies")
        if self.conflicts.total:
            lines += [f"{count(self.conflicts.total, 'conflict')}:", *_listing(self.conflicts)]
            lines.append(
                "--resolve source takes the source's values. --resolve inventory keeps these, and asks no more."
            )
        return "\n".join(lines)

    def how_to_confirm(self) -> list[str]:
        has_changes = self.created or self.updated or self.related or self.removed.total or self.missing.total
        advice = f"To make exactly these changes, give --confirm {self.plan} in place of --dry-run."
        return [advice] if self.dry_run and has_changes else []

    def _lines(self) -> list[str]:
        counts = f"{self.created} created, {self.updated} updated, {self.unchanged} unchanged"
        rejected = f", {self.rejected} rejected" if self.rejected else ""
        sheet = f" ({printable(self.sheet)})" if self.sheet and self.sheet != self.kind else ""
        lines = [f"{self.kind.replace('_', ' ').capitalize()}{sheet}: {counts}, {self.skipped} skipped{rejected}."]
        for table, tally in self.related.items():
            lines.append(f"{table.replace('_', ' ').capitalize()}: {tally.created} created, {tally.updated} updated.")
        for fate, columns in (("kept as extra", self.extra_columns), ("ignored", self.ignored_columns)):
            if columns:
                lines.append(f"Columns {fate}: {some_of(columns, 60)}.")
        if self.dry_run or self.mapping.remembered:
            lines += self.mapping.describe()
        lines += self.notes
        for fate, gone in (("Removed", self.removed), ("Flagged", self.missing)):
            if gone.total:
                verb = f"Would be {fate.lower()}" if self.dry_run else fate
                lines += [f"{verb}, since the source no longer lists them ({gone.total:,}):", *_listing(gone)]
        if self.dry_run:
            lines += _sampling("Would create", self.examples.created, self.created)
            lines += _sampling("Would update", self.examples.updated, self.updated, with_changes=True)
            lines += _sampling("Would leave alone", self.examples.unchanged, self.unchanged)
        if self.rejected:
            lines += [f"{count(self.rejections.total, 'problem')} in the rejected rows:", *_listing(self.rejections)]
        if self.warnings.total:
            lines += [f"{count(self.warnings.total, 'warning')}:", *_listing(self.warnings)]
        return lines


class Problems:
    """Counts every problem, and keeps those nearest the top of the file."""

    def __init__(self, by_row: bool = False) -> None:
        self._by_row = by_row
        self.sheet: str | None = None
        self.faults: dict[int, list[str]] = {}
        """With `by_row`, every error of each row."""
        self._found: dict[Severity, list[tuple[int, str, str]]] = {"error": [], "warning": []}
        self._totals: dict[Severity, int] = {"error": 0, "warning": 0}
        self._unplaced: set[str] = set()

    def add(self, severity: Severity, row: int | None, column: str | None, message: str, in_file: bool = True) -> None:
        """A row that is not `in_file` is one that we made, so its problem is listed once and without a place."""
        if self._by_row and severity == "error" and row:
            self.faults.setdefault(row, []).append(Problem(row=row, column=column, message=message).describe())
        if not in_file:
            if message in self._unplaced:
                return
            self._unplaced.add(message)
            row = column = None
        self._totals[severity] += 1
        found = self._found[severity]
        found.append((row or 0, column or "", message))
        if len(found) > 10 * MAX_LISTED:
            found[:] = sorted(found)[:MAX_LISTED]

    def absorb(self, other: "Problems", severity: Severity) -> None:
        self._totals[severity] += other._totals[severity]
        self._found[severity] += other._found[severity]
        if severity == "error":
            for row, faults in other.faults.items():
                self.faults.setdefault(row, []).extend(faults)

    def listed(self, severity: Severity) -> Bounded[Problem]:
        first = sorted(self._found[severity])[:MAX_LISTED]
        items = [
            Problem(row=row or None, column=column or None, message=text, parts=parts_of(text), sheet=self.sheet)
            for row, column, text in first
        ]
        return Bounded[Problem](total=self._totals[severity], items=items)

    @property
    def has_errors(self) -> bool:
        return self._totals["error"] > 0

    def raise_errors(self) -> None:
        if self.has_errors:
            raise self.failure()

    def failure(self) -> AssetPilotError:
        errors = self.listed("error")
        summary = f"Nothing was imported: the file has {count(errors.total, 'problem')}."
        return AssetPilotError(
            "invalid_file",
            joined("\n", [summary, *_listing(errors)]),
            errors=errors.model_dump(),
            warnings=self.listed("warning").model_dump(),
        )


def refusal(message: str, row: int | None = None) -> AssetPilotError:
    """For a fault past which the file cannot be read."""
    problems = Problems()
    problems.add("error", row, None, message)
    return problems.failure()


def quote(text: str) -> str:
    return f'"{printable(redact(text))}"'


def check_file_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise refusal(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it.")


def some_of(names: Sequence[str], shown: int = 5) -> str:
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(map(printable, names[:shown])) + rest


def _sampling(fate: str, examples: list[Example], total: int, with_changes: bool = False) -> list[str]:
    lines = [f"{fate}:"] if total else []
    for example in examples:
        lines.append(f"  row {example.row}: {example.record}")
        if not with_changes:
            continue
        for change in example.changes:
            before, after = ("blank" if text is None else f'"{text}"' for text in (change.before, change.after))
            lines.append(f"    {change.field}: {before} -> {after}")
    return [*lines, f"  and {total - len(examples):,} more"] if total > len(examples) else lines


def _listing(problems: Bounded[Problem] | Bounded[Conflict] | Bounded[str]) -> list[str]:
    lines = ["  " + (each if isinstance(each, str) else each.describe()) for each in problems.items]
    rest = problems.total - len(lines)
    return [*lines, f"  and {rest:,} more"] if rest else lines
