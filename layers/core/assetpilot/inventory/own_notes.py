"""The notes on an employee's search. The usual ones would speak of the whole inventory, which it has not seen."""

from assetpilot.inventory.search_notes import SearchNotes


class OwnNotes(SearchNotes):
    def on_total(self, total: int, ended: bool) -> list[str]:
        notes = self.blind_spots()
        if total and ended and (those := self._ended()):
            notes.append(f"The total includes {those}.")
        return notes

    def blind_spots(self) -> list[str]:
        return [*self._left_out(), "Only what is yours was searched. Of any other record, only the name is shown."]
