"""Which source saw an asset and when, and which of the asset's values a source may change."""

from datetime import date
from typing import Any

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.keys import grouped
from assetpilot.domain.serials import identifies
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.understanding.systems import SourceSystem
from assetpilot.store.inventory import sightings
from assetpilot.store.transaction import Row

# Keys of `supplied` besides the asset's columns: the status with the custodian, and the keys of `extra`.
_CUSTODY, _EXTRA = "custody", "extra"


class Provenance:
    """A register's values always count. Another source fills in blanks, and changes only what it put there."""

    def __init__(self, plan: ImportPlan, source: SourceSystem, assets: list[Row], has_check_ins: bool) -> None:
        self._plan = plan
        self._source = source
        self._has_check_ins = has_check_ins
        self._now = plan.now.isoformat()
        self._created = plan.ledger("assets").created
        first = {"source": source.name, "first_listed_at": self._now, "has_check_ins": False}
        self._blank: Row = dict.fromkeys(sightings.COLUMNS) | first
        known = sightings.of_assets(plan.tx, (asset["id"] for asset in assets))
        self._own = {each["asset_id"]: each for each in known if each["source"] == source.name}
        self._others = grouped((each for each in known if each["source"] != source.name), lambda each: each["asset_id"])

    def earlier(self, asset: Row) -> Row | None:
        """This source's sighting from an earlier import."""
        return self._own.get(asset["id"])

    def is_listed_elsewhere(self, asset: Row) -> bool:
        return asset["id"] in self._others

    def sight(self, asset: Row, tag: str | None, source_id: str | None, checked_in_on: date | None) -> Row:
        if sighting := self.earlier(asset):
            self._plan.changed_sightings.append(sighting)
        else:
            sighting = self._blank | {
                "asset_id": asset["id"],
                "added_asset": asset["id"] in self._created,
                "supplied": {},
            }
            self._plan.new_sightings.append(sighting)
        sighting.update(last_listed_at=self._now, is_register=self._source.is_register, missing_since=None)
        sighting.update(source_id=source_id or sighting["source_id"], source_tag=tag or sighting["source_tag"])
        if self._has_check_ins:
            # An older export does not turn the date back.
            days = [checked_in_on, sighting["last_seen_on"] if sighting["has_check_ins"] else None]
            sighting.update(has_check_ins=True, last_seen_on=max(filter(None, days), default=None))
        elif not sighting["has_check_ins"]:
            sighting["last_seen_on"] = None
        return sighting

    def newer_check_in(self, asset: Row, checked_in_on: date | None) -> date | None:
        """That of an earlier import, if it shows that this row is out of date."""
        earlier = self.earlier(asset)
        seen: date | None = earlier["last_seen_on"] if earlier and earlier["has_check_ins"] else None
        return seen if seen and checked_in_on and checked_in_on < seen else None

    def admit(self, sighting: Row, asset: Row, values: Row, sets_custody: bool) -> Row:
        """Those of a row's values that the source may write."""
        if self._source.is_register:
            self._take_over(asset, values, sets_custody)
            return values
        supplied, admitted = sighting["supplied"], {}
        for column, value in values.items():
            if column == _EXTRA:
                own = supplied.get(_EXTRA, [])
                admitted[_EXTRA] = {
                    key: value[key]
                    for key in value
                    if key in own
                    or key not in asset[_EXTRA]
                    or self._is_won(asset, EXTRA_PREFIX + key, asset[_EXTRA][key])
                }
                supplied[_EXTRA] = sorted({*own, *admitted[_EXTRA]})
            elif value is not None and self._is_open(asset, column, supplied):
                admitted[column], supplied[column] = value, str(value)
        return admitted

    def may_set_custody(self, sighting: Row, asset: Row) -> bool:
        if self._source.is_register:
            return True
        if self._is_won(asset, _CUSTODY, _custody(asset)):
            return True
        if _CUSTODY in sighting["supplied"]:
            return bool(sighting["supplied"][_CUSTODY] == _custody(asset))
        # Available counts as a blank only where an import added the asset and no source has given a status.
        everyone = [sighting, *self._others.get(asset["id"], ())]
        was_imported = any(each["added_asset"] for each in everyone)
        was_told = any(_CUSTODY in each["supplied"] for each in everyone)
        return asset["status"] == "available" and was_imported and not was_told

    def note_custody(self, sighting: Row, asset: Row) -> None:
        sighting["supplied"][_CUSTODY] = _custody(asset)

    def note_no_holder(self, sighting: Row, holder: int | None) -> None:
        """The source named this holder, and now names nobody."""
        sighting["supplied"].pop(sightings.DROPPED_HOLDER, None)
        sighting["supplied"] |= {sightings.DROPPED_HOLDER: holder} if holder else {}

    def _is_open(self, asset: Row, column: str, supplied: dict[str, Any]) -> bool:
        current = asset[column]
        if current is None or asset["id"] in self._created or supplied.get(column) == str(current):
            return True
        if self._is_won(asset, column, current):
            return True
        if column == "name":
            # An asset that came without a name goes by its model or its tag.
            return current in (asset["model"], asset["tag"])
        return column == "serial" and not identifies(current)

    def _is_won(self, asset: Row, name: str, current: Any) -> bool:
        """A person's edit reaches this class only once the memory has let the source's value replace it."""
        return bool(asset["id"] not in self._created and self._plan.memory.edit_of("assets", asset, name, current))

    def _take_over(self, asset: Row, values: Row, sets_custody: bool) -> None:
        """What a register states is no longer another source's to change, even where the two agree."""
        for other in self._others.get(asset["id"], ()):
            if other["is_register"]:
                continue
            stated = {column for column, value in values.items() if value is not None}
            stated |= {_CUSTODY} if sets_custody else set()
            kept = {key: value for key, value in other["supplied"].items() if key not in stated}
            kept[_EXTRA] = [key for key in other["supplied"].get(_EXTRA, ()) if key not in values[_EXTRA]]
            if kept != other["supplied"]:
                other["supplied"] = kept
                self._plan.changed_sightings.append(other)


def _custody(asset: Row) -> str:
    return f"{asset['status']} {asset['custodian_id'] or ''}"
