"""Takes from a row of assets what is news, and what its source has the say over."""

from datetime import date
from functools import partial

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds.assets import has_generated_tag
from assetpilot.domain.records import GONE
from assetpilot.domain.serials import identifies
from assetpilot.importing.matching.assets import AssetIndex
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.planning.custody import Custodies, Custody
from assetpilot.importing.record_past import CUSTODY, custody, plain
from assetpilot.importing.report import quote
from assetpilot.importing.three_way_merge import HasSay
from assetpilot.importing.understanding.holders import Holders
from assetpilot.importing.understanding.lookalikes import has_column
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.transaction import Row


class AssetMerger:
    def __init__(self, sheet: Sheet, plan: ImportPlan, known: AssetIndex, holders: Holders) -> None:
        self._sheet, self._known, self._unheld = sheet, known, holders.unheld
        self._ledger, self._provenance = plan.ledger("assets"), known.provenance
        self._custodies = Custodies(sheet, plan, known.existing)
        self._memory = plan.memory
        self._memory.recall("assets", (asset["id"] for asset in known.existing))
        self._has_holders = has_column(sheet, "custodian")

    def merge(self, index: int, asset: Row, row: Row, said: Custody, checked_in_on: date | None) -> bool:
        """False if the row is out of date."""
        ledger, provenance = self._ledger, self._provenance
        if newer := provenance.newer_check_in(asset, checked_in_on):
            provenance.sight(asset, None, None, None)
            note = (
                f"An earlier import had a later check-in of {quote(asset['name'])}, on {newer}, so this row is skipped."
            )
            self._sheet.warn(index, "last_seen_on", note)
            return False
        sighting = provenance.sight(asset, row["tag"], self._known.source_ids[index], checked_in_on)
        is_new = asset["id"] in ledger.created
        if row["tag"] and not is_new and has_generated_tag(asset):
            ledger.fill(asset, {"tag": row["tag"], "name": row["tag"] if asset["name"] == asset["tag"] else None})
        if index in self._unheld and said.status is None and asset["status"] == "checked_out":
            said = said._replace(status="available")
        offered = self._ledger.respelled(asset, _offered(row, asset))
        has_say = partial(provenance.has_say, sighting, asset)
        if disposed_on := offered.pop("disposed_on", None):
            said = self._once_disposed_of(index, asset, said)
        offered = offered if is_new else self._memory.admit("assets", asset, offered, has_say)
        provenance.note_values(sighting, asset, offered)
        ledger.fill(asset, offered)
        self._known.note(index, asset)
        if not is_new and self._sheet.withdrawn:
            self._withdraw(asset)
        if not is_new and self._has_holders and not self._sheet.is_holder_unknown(index):
            self._check_holder(index, asset, sighting, said)
        if any(said[:4]) and not self._sheet.is_faulty(index):
            before = custody(asset["status"], asset["custodian_id"])
            if asset["disposed_on"] and self._custodies.outcome(asset, said).partition(" ")[0] not in GONE:
                self._keep_disposed_of(index, asset, said, before)
            elif is_new or self._takes_custody(asset, said, before, has_say):
                self._custodies.apply(index, asset, said)
                provenance.note_custody(sighting, asset, before)
            else:
                self._custodies.extend(asset, said)
        if disposed_on and not self._sheet.is_faulty(index):
            self._dispose(index, asset, disposed_on, sighting, has_say)
        return True

    def _once_disposed_of(self, index: int, asset: Row, said: Custody) -> Custody:
        """A date of disposal says that the asset is retired. Available is only what nobody has changed."""
        if said.status in GONE:
            return said
        if said.status == "available":
            self._sheet.warn(index, "status", "The row has a date of disposal, so the asset is retired.")
        elif said.status:
            fault = "The row has a date of disposal, and a status that is not retired or lost. Correct one of them."
            self._sheet.error(index, "disposed_on", fault)
        return said._replace(status="lost" if asset["status"] == "lost" else "retired")

    def _dispose(self, index: int, asset: Row, day: date, sighting: Row, has_say: HasSay) -> None:
        """It comes after the status, which a later action here may have kept from changing."""
        if asset["status"] not in GONE:
            note = f"{quote(asset['tag'])} is not retired here, so its disposal is not recorded."
            self._sheet.warn(index, "disposed_on", note)
            return
        offered: Row = {"disposed_on": day, "extra": {}}
        if asset["id"] not in self._ledger.created:
            offered = self._memory.admit("assets", asset, offered, has_say)
        self._provenance.note_values(sighting, asset, offered)
        self._ledger.fill(asset, offered)

    def _keep_disposed_of(self, index: int, asset: Row, said: Custody, current: str) -> None:
        """No source undoes a disposal, which is in the books. What it says is a discrepancy."""
        self._memory.dispute("assets", asset, CUSTODY, current, said.in_short())
        note = f"{quote(asset['tag'])} was disposed of on {asset['disposed_on']}, and stays so until that is emptied."
        self._sheet.warn(index, "status", note)

    def _withdraw(self, asset: Row) -> None:
        """A blank erases nothing, so a text that was never a value would otherwise stay for good."""
        extra = dict(asset["extra"])
        for key, texts in self._sheet.withdrawn.items():
            text = plain(extra.get(key))
            if text in texts and not self._memory.edit_of("assets", asset, EXTRA_PREFIX + key, text):
                del extra[key]
        self._ledger.assign(asset, {"extra": extra})

    def _takes_custody(self, asset: Row, said: Custody, current: str, has_say: HasSay) -> bool:
        if self._custodies.outcome(asset, said) == current:
            self._memory.allows("assets", asset, CUSTODY, said.in_short(), said.in_short())
            return has_say(CUSTODY, current) and not self._memory.arrival.is_repeat
        if said.status is None and asset["status"] in ("maintenance", "lost", "retired") and said.holder:
            return has_say(CUSTODY, current)  # It will be refused, with the reason.
        return self._memory.allows("assets", asset, CUSTODY, current, said.in_short(), has_say)

    def _check_holder(self, index: int, asset: Row, sighting: Row, said: Custody) -> None:
        """A blank erases nothing, but somebody should look."""
        holder, current = asset["custodian_id"], custody(asset["status"], asset["custodian_id"])
        last_said = self._memory.last_said("assets", asset, CUSTODY, current) or ""
        is_dropped = holder and not (said.holder or said.status) and last_said.endswith(f" {holder}")
        if not (said.holder or said.status or self._memory.arrival.is_repeat):
            self._memory.end_dispute("assets", asset, CUSTODY, None)
        self._provenance.note_no_holder(sighting, holder if is_dropped else None)
        if is_dropped:
            note = f"The source no longer names a holder of {quote(asset['name'])}. It stays with its holder here."
            self._sheet.warn(index, None, note)


def _offered(row: Row, asset: Row) -> Row:
    """The row without its tag, and without a placeholder that would replace a real serial."""
    keeps_serial = identifies(asset["serial"]) and not identifies(row["serial"])
    return row | {"tag": None, "serial": None if keeps_serial else row["serial"]}
