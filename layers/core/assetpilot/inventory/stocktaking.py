"""An open stocktake: what its scans show so far, and what applying it does. Where in doubt, nothing is lost."""

from collections.abc import Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.slips import Slips
from assetpilot.domain.wording import count, listing
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.scanning import read_codes
from assetpilot.store.inventory import editing, stocktakes
from assetpilot.store.transaction import Row, Transaction

NAMED = 10


class Tally:
    def __init__(self, tx: Transaction, stocktake: Row, scanned: Sequence[str], own_address: str | None) -> None:
        """Records the scans. A code that was unknown is read again, since its asset may have been added meanwhile."""
        self._tx, self._stocktake = tx, stocktake
        codes = dict.fromkeys([*scanned, *stocktakes.unknown_codes(tx, stocktake)])
        self.readings = read_codes(tx, codes, own_address) if codes else {}
        self._unknown = {code: each for code, each in self.readings.items() if each.asset is None}
        if codes:
            assets = {each.asset for each in self.readings.values() if each.asset}
            stocktakes.record_scans(tx, stocktake, assets, self._unknown)
        self.items = stocktakes.items(tx, stocktake)
        self._excuse_those_in_doubt()

    def with_result(self, result: str) -> list[Row]:
        return [item for item in self.items if item["result"] == result]

    @property
    def losable(self) -> list[Row]:
        """Those that are missing, with nothing to explain it."""
        return [item for item in self.with_result("missing") if not item["excuse"]]

    @property
    def unknown_sites(self) -> list[str]:
        return sorted({each.unknown_site for each in self._unknown.values() if each.unknown_site})

    def notes(self) -> list[str]:
        notes = []
        if shared := [code for code, each in self._unknown.items() if len(each.candidates) > 1]:
            notes.append(
                f"Not counted, since several assets share each: {listing(shared, shown=NAMED)}. Scan their tags."
            )
        if foreign := sum(each.is_foreign for each in self._unknown.values()):
            notes.append(f"Not counted, since another installation printed them: {count(foreign, 'label')}.")
        if self.unknown_sites:
            notes.append(
                f"Labels that lead to {listing(self.unknown_sites, shown=NAMED)} are not counted, since they may be "
                "another installation's. If this one printed them, add the address to label_addresses, and they count."
            )
        away = stocktakes.with_their_holders(self._tx, self._stocktake)
        if away["lent"]:
            notes.append(f"Not expected, since they are checked out: {count(away['lent'], 'asset')}.")
        if away["held"]:
            notes.append(f"Not expected, since they may be with their holders: {count(away['held'], 'asset')}.")
        return notes

    def apply(self, context: WriteContext, mark_lost: bool) -> list[str]:
        """Returns what it did, in sentences."""
        lost = self.losable if mark_lost else []
        if lost and not (self.with_result("found") or self.with_result("misplaced")):
            message = "No asset has been scanned, so everything would be lost. Scan first, or mark nothing as lost."
            raise AssetPilotError("conflict", message)
        placed = self._placements()
        values = placed | {item["id"]: {"status": "lost"} for item in lost}
        edits = [Edit(row, values[row["id"]], row["tag"]) for row in editing.lock_rows(self._tx, "assets", values)]
        warnings = saving.save(context, edits)
        stocktakes.record_excuses(self._tx, {item["item_id"]: item["excuse"] for item in self.items if item["excuse"]})

        notes = [f"Now recorded here: {count(len(placed), 'asset')}. Now lost: {count(len(lost), 'asset')}."]
        if missed := len(self.with_result("missing")) - len(lost):
            notes.append(f"Recorded as missed in this count, and not as lost: {count(missed, 'asset')}.")
        if left := [item["tag"] for item in self.with_result("misplaced") if item["excuse"]]:
            notes.append(f"Scanned, but left as they are: {listing(left, shown=NAMED)}. Each has its excuse.")
        return notes + warnings

    def _placements(self) -> dict[int, Row]:
        misplaced = [item for item in self.with_result("misplaced") if not item["excuse"]]
        statuses = stocktakes.statuses_when_found(
            self._tx, [item["id"] for item in misplaced if item["status"] == "lost"]
        )
        values: dict[int, Row] = {}
        for item in misplaced:
            values[item["id"]] = {"status": statuses[item["id"]]} if item["id"] in statuses else {}
            if not (item["is_here"] or item["parent_id"]):
                values[item["id"]]["location_id"] = self._stocktake["location_id"]
        return values

    def _excuse_those_in_doubt(self) -> None:
        if not self._unknown:
            return
        slips = Slips(self._unknown)
        candidates = {asset for each in self._unknown.values() for asset in each.candidates}
        for item in self.losable:
            if item["id"] in candidates or slips.may_be(item["tag"]) or slips.may_be(item["serial"]):
                item["excuse"] = "One of the unknown scans may be of it."
