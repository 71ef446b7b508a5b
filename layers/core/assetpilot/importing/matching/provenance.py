"""Which source saw an asset and when, and which of the asset's values a source may change."""

from collections.abc import Collection
from datetime import date
from typing import Any

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.keys import grouped
from assetpilot.domain.kinds import assets as assets_kind
from assetpilot.domain.serials import identifies
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.record_past import CUSTODY, Priced, custody, plain
from assetpilot.importing.understanding.systems import SourceSystem
from assetpilot.store.inventory import sightings
from assetpilot.store.transaction import Row

# `supplied` has the columns and the custody that a source wrote, and under this key those of the custom fields.
_EXTRA = "extra"
_MEASURED = {field.column for field in assets_kind.KIND.fields if field.is_measured}


class Provenance:
    """A register's news always counts. Another source fills in blanks, and changes only what it put there.

    For what a device reports of itself, such as its operating system, the two change places.
    """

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
            if self._plan.memory.arrival.is_superseded:
                return sighting  # That it was listed once does not say that it still is.
            self._plan.changed_sightings[asset["id"], self._source.name] = sighting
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

    def has_say(self, sighting: Row, asset: Row, name: str, current: Any) -> bool:
        """Whether this source may replace the value, if it has news of it."""
        is_measured = name in _MEASURED
        if self._source.is_register:
            others = self._others.get(asset["id"], ())
            return not (is_measured and any(self._has_supplied(each, name, current) for each in others))
        if is_measured or self._is_blank(sighting, asset, name, current) or self._has_supplied(sighting, name, current):
            return True
        memory = self._plan.memory
        # A person's edit does not end its say, though it has to agree with the edit before it is heard again.
        if _is_among(sighting["supplied"], name) and memory.edit_of("assets", asset, name, current):
            return True
        return memory.was_accepted("assets", asset, name, current)

    def note_values(self, sighting: Row, asset: Row, values: Row) -> None:
        """Call it before they are written. A value that the asset has already stays whose it is."""
        is_new = asset["id"] in self._created
        if self._source.is_register and asset["id"] not in self._others:
            return
        columns = {
            column: str(value)
            for column, value in values.items()
            if column != _EXTRA and value is not None and (is_new or value != asset[column])
        }
        keys = {key for key, value in values[_EXTRA].items() if value != asset[_EXTRA].get(key)}
        if not self._source.is_register:
            sighting["supplied"] |= columns | {_EXTRA: sorted(keys.union(sighting["supplied"].get(_EXTRA, ())))}
        self._take_over(asset, columns.keys(), keys)

    def note_custody(self, sighting: Row, asset: Row, before: str) -> None:
        """Call it once the row's status and holder are on the asset."""
        now = custody(asset["status"], asset["custodian_id"])
        if now != before:
            self._take_over(asset, (CUSTODY,), ())
        if now != before or self._is_blank(sighting, asset, CUSTODY, now):
            sighting["supplied"][CUSTODY] = now

    def note_no_holder(self, sighting: Row, holder: int | None) -> None:
        """The source named this holder, and now names nobody."""
        sighting["supplied"].pop(sightings.DROPPED_HOLDER, None)
        sighting["supplied"] |= {sightings.DROPPED_HOLDER: holder} if holder else {}

    def _is_blank(self, sighting: Row, asset: Row, name: str, current: Any) -> bool:
        if name == CUSTODY:
            # Available counts as a blank only where an import added the asset and no source has given a status.
            everyone = [sighting, *self._others.get(asset["id"], ())]
            was_imported = any(each["added_asset"] for each in everyone)
            was_told = any(CUSTODY in each["supplied"] for each in everyone)
            return asset["status"] == "available" and was_imported and not was_told
        if name == "name":
            # An asset that came without a name goes by its model or its tag.
            return current in (asset["model"], asset["tag"])
        return current is None or (name == "serial" and not identifies(current))

    def _has_supplied(self, sighting: Row, name: str, current: Any) -> bool:
        supplied = sighting["supplied"]
        if name.startswith(EXTRA_PREFIX):
            return _is_among(supplied, name)
        if isinstance(current, Priced):
            current = current.amount
        written = self._plan.memory.pasts.as_of_today("assets", name, supplied.get(name))
        return written is not None and written in (str(current), plain(current))

    def _take_over(self, asset: Row, names: Collection[str], keys: Collection[str]) -> None:
        """What this source has replaced is no longer another's to change."""
        if not (names or keys):
            return
        for other in self._others.get(asset["id"], ()):
            if other["is_register"]:
                continue
            kept = {name: value for name, value in other["supplied"].items() if name not in names}
            kept[_EXTRA] = [key for key in other["supplied"].get(_EXTRA, ()) if key not in keys]
            if kept != other["supplied"]:
                other["supplied"] = kept
                self._plan.changed_sightings[asset["id"], other["source"]] = other


def _is_among(supplied: Row, name: str) -> bool:
    if name.startswith(EXTRA_PREFIX):
        return name.removeprefix(EXTRA_PREFIX) in supplied.get(_EXTRA, ())
    return name in supplied
