"""The notes on a search of the audit trail, which is too large to look through for what else might have been meant."""

from collections.abc import Sequence

from assetpilot.domain.errors import printable
from assetpilot.inventory.search_notes import SearchNotes
from assetpilot.store.audit.history import recorded_since
from assetpilot.store.searching.selection import Selection


class TrailNotes(SearchNotes):
    def on_total(self, total: int, ended: bool) -> list[str]:
        notes = super().on_total(total, ended)
        asked = {test.column.name.partition(".")[0] for clause in self.selection.clauses for test in clause}
        if (total == 0 or "at" in asked) and (began := recorded_since(self.columns.tx)):
            day = began.astimezone(self.columns.clock.zone).date()
            notes.append(f"The audit trail begins on {day}, and nothing is known of earlier changes.")
        return notes

    def _why_none(self) -> list[str]:
        for at, clause in enumerate(self.selection.clauses):
            if not Selection(self.columns, self._where[: at + 1]).exists():
                wanted = " or ".join(str(test.condition) for test in clause)
                among = " together with the conditions before it" if at else ""
                instead = filter(None, self._instead(at)) if self._is_worth_listing(at) else []
                return [f"No change meets the condition {printable(wanted)}{among}.", *instead]
        if self.selection.query:
            return ["No change has all of these words" + (" and meets the conditions." if self._where else ".")]
        return ["No change is recorded."]

    def _is_worth_listing(self, at: int) -> bool:
        """Names and values are looked up one by one, and there may be a million."""
        looked_up = ("record", "before", "after")
        if self.selection.query or any(test.column.name in looked_up for test in self.selection.clauses[at]):
            return False
        return Selection(self.columns, self._where[:at]).exists()

    def _elsewhere(self, text: str, tried: Sequence[str]) -> str:
        return ""
