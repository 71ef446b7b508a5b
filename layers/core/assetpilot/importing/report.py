"""What an import did, or why it could not."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.records import Bounded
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

    def describe(self) -> str:
        place = [f"row {self.row}"] if self.row else []
        place += [f"column {quote(self.column)}"] if self.column else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class Tally(BaseModel):
    created: int
    updated: int


class Change(BaseModel):
    field: str
    before: str | None
    after: str | None


class Example(BaseModel):
    row: int
    record: str
    """Its tag or name."""
    changes: list[Change]


class Examples(BaseModel):
    """The first few rows of each fate."""

    created: list[Example] = []
    updated: list[Example] = []
    unchanged: list[Example] = []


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

    def describe(self) -> str:
        counts = f"{self.created} created, {self.updated} updated, {self.unchanged} unchanged"
        rejected = f", {self.rejected} rejected" if self.rejected else ""
        lines = ["Dry run: nothing was changed."] if self.dry_run else []
        lines.append(f"{self.kind.capitalize()}: {counts}, {self.skipped} skipped{rejected}.")
        for table, tally in self.related.items():
            lines.append(f"{table.capitalize()}: {tally.created} created, {tally.updated} updated.")
        for fate, columns in (("kept as extra", self.extra_columns), ("ignored", self.ignored_columns)):
            if columns:
                lines.append(f"Columns {fate}: {', '.join(map(printable, columns))}.")
        if self.dry_run:
            lines += _sampling("Would create", self.examples.created, self.created)
            lines += _sampling("Would update", self.examples.updated, self.updated, with_changes=True)
            lines += _sampling("Would leave alone", self.examples.unchanged, self.unchanged)
        if self.rejected:
            lines += [f"{count(self.rejections.total, 'problem')} in the rejected rows:", *_listing(self.rejections)]
        if self.warnings.total:
            lines += [f"{count(self.warnings.total, 'warning')}:", *_listing(self.warnings)]
        return "\n".join(lines)


class Problems:
    """Counts every problem, and keeps those nearest the top of the file."""

    def __init__(self, by_row: bool = False) -> None:
        self._by_row = by_row
        self.faults: dict[int, list[str]] = {}
        """With `by_row`, every error of each row."""
        self._found: dict[Severity, list[tuple[int, str, str]]] = {"error": [], "warning": []}
        self._totals: dict[Severity, int] = {"error": 0, "warning": 0}

    def add(self, severity: Severity, row: int | None, column: str | None, message: str) -> None:
        self._totals[severity] += 1
        if self._by_row and severity == "error" and row:
            self.faults.setdefault(row, []).append(Problem(row=row, column=column, message=message).describe())
        found = self._found[severity]
        found.append((row or 0, column or "", message))
        if len(found) > 10 * MAX_LISTED:
            found[:] = sorted(found)[:MAX_LISTED]

    def absorb(self, other: "Problems", severity: Severity) -> None:
        self._totals[severity] += other._totals[severity]
        self._found[severity] += other._found[severity]
        for row, faults in other.faults.items() if severity == "error" else ():
            self.faults.setdefault(row, []).extend(faults)

    def listed(self, severity: Severity) -> Bounded[Problem]:
        first = sorted(self._found[severity])[:MAX_LISTED]
        items = [Problem(row=row or None, column=column or None, message=text) for row, column, text in first]
        return Bounded[Problem](total=self._totals[severity], items=items)

    def raise_errors(self) -> None:
        if self._totals["error"]:
            raise self.failure()

    def failure(self) -> AssetPilotError:
        errors = self.listed("error")
        summary = f"Nothing was imported: the file has {count(errors.total, 'problem')}."
        return AssetPilotError(
            "invalid_file",
            "\n".join([summary, *_listing(errors)]),
            errors=errors.model_dump(),
            warnings=self.listed("warning").model_dump(),
        )


def refusal(message: str, row: int | None = None) -> AssetPilotError:
    """For a fault past which the file cannot be read."""
    problems = Problems()
    problems.add("error", row, None, message)
    return problems.failure()


def quote(text: str) -> str:
    return f'"{printable(text)}"'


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
        for change in example.changes if with_changes else ():
            before, after = ("blank" if text is None else f'"{text}"' for text in (change.before, change.after))
            lines.append(f"    {change.field}: {before} -> {after}")
    return [*lines, f"  and {total - len(examples):,} more"] if total > len(examples) else lines


def _listing(problems: Bounded[Problem]) -> list[str]:
    lines = [f"  {problem.describe()}" for problem in problems.items]
    rest = problems.total - len(lines)
    return [*lines, f"  and {rest:,} more"] if rest else lines
