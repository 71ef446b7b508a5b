"""What an export says of itself, for an auditor: its question, its time and its asker."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from assetpilot import __version__
from assetpilot.domain.clock import Clock
from assetpilot.domain.secrets import redact
from assetpilot.domain.where import Clause
from assetpilot.importing.options import HEADER_SEARCH_ROWS
from assetpilot.inventory.checks import conditions_of
from assetpilot.inventory.finding import Search
from assetpilot.store.transaction import Transaction

# An import must still find the header below these lines and a blank one.
_MOST_LINES = HEADER_SEARCH_ROWS - 2
# A spreadsheet's cell takes 32,767 characters.
_LONGEST_LINE = 30_000


@dataclass(frozen=True)
class Provenance:
    kind: str
    question: dict[str, Any]
    """Every input, as the search ran it."""
    check_where: str | None
    """The conditions that the question's check had, since somebody may edit it later."""
    matches: int
    notes: list[str]
    exported_at: str
    time_zone: str
    exported_by: str
    version: str = __version__

    def lines(self) -> list[str]:
        """Each is a label and its value in one cell, which neither runs as a formula nor passes for a header."""
        asked = {name: value for name, value in self.question.items() if value and (name, value) != ("min_count", 1)}
        facts = [
            f"Export of {self.kind} from AssetPilot {self.version}",
            f"Exported at: {self.exported_at} ({self.time_zone})",
            f"Exported by: {_quoted(self.exported_by)}",
            *(f"Question, {name}: {value if name == 'where' else _quoted(value)}" for name, value in asked.items()),
        ]
        if not asked:
            facts.append("Question: all records")
        if self.check_where:
            facts.append(f"Conditions of the check: {self.check_where}")
        facts.append(f"Matches: {self.matches}")
        lines = list(_in_cells(facts))
        notes = [" ".join(note.split()) for note in self.notes]
        if len(lines) + len(notes) > _MOST_LINES:
            notes = [" ".join(notes)]
        return lines + list(_in_cells(f"Note: {note}" for note in notes))


def provenance_of(
    tx: Transaction, search: Search, clock: Clock, asker: str, notes_on_totals: Sequence[str]
) -> Provenance:
    """Call it once the search has its columns, since only then does it know which rates it uses."""
    question = {field.name: _plain(getattr(search.question, field.name)) for field in fields(search.question)}
    check = search.question.check
    return Provenance(
        kind=search.kind.name,
        question=question,
        check_where=_conditions(conditions_of(tx, search.kind, check)) if check else None,
        matches=search.total,
        notes=[redact(note) for note in dict.fromkeys([*search.notes(), *notes_on_totals])],
        exported_at=clock.local_now().isoformat(timespec="seconds"),
        time_zone=str(clock.zone),
        exported_by=asker,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, tuple):
        return _conditions(value) if value and isinstance(value[0], Clause) else list(value) or None
    return redact(value) if isinstance(value, str) else value


def _conditions(where: Sequence[Clause]) -> str | None:
    """As a query string gives them. As a list of objects, they would look to an import like more records."""
    return redact(_quoted([clause.as_given() for clause in where])) if where else None


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _in_cells(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield line[:_LONGEST_LINE]
        for start in range(_LONGEST_LINE, len(line), _LONGEST_LINE):
            yield "Continued: " + line[start : start + _LONGEST_LINE]
